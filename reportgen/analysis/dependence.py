"""The ways in which rows hang together."""

from typing import NamedTuple

from reportgen.stats.difference import Source
from reportgen.stats.persistence import Steps


class Grouping(NamedTuple):
    """A way in which rows hang together."""

    source: Source
    blocks: int = 0
    """Of time."""
    by_case: bool = False
    """Whether the repeats of a case are one unit."""


class Dependence(NamedTuple):
    """Of dated rows: into how many blocks their steps fall, if they hang together in time, and whether series do."""

    steps: Steps | None = None
    blocks: int = 0
    by_series: bool = False

    def or_that_of(self, other: Dependence) -> Dependence:
        """The longer blocks of the two."""
        blocks = min(filter(None, (self.blocks, other.blocks)), default=0)
        return Dependence(self.steps, blocks, self.by_series or other.by_series)

    @property
    def groupings(self) -> list[Grouping]:
        return [*[Grouping("time", self.blocks)] * bool(self.blocks), *[Grouping("series")] * self.by_series]

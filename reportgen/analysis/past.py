"""What earlier runs say of this run's models. They are told one by one, and only what is needed is kept."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reportgen.analysis.levels import RUNS_IN_A_LEVEL, Reading, Track
from reportgen.analysis.rules import ROWS
from reportgen.results import Estimate, Run, Settings, StoredModel
from reportgen.stats.weighting import critical_value

RUNS_DRAWN = 120


class Key(NamedTuple):
    """A number that is followed: a metric of all rows, or of one `column=level`."""

    metric: str
    part: str | None = None

    def of(self, model: StoredModel) -> Estimate | None:
        if self.metric == ROWS and self.part is None:
            return Estimate(model.n)
        return (model.metrics if self.part is None else model.parts.get(self.part, {})).get(self.metric)


class Night(NamedTuple):
    """One model in one run."""

    created: str
    settings: Settings
    positive_label: str | None
    model: StoredModel
    dropped: frozenset[str] = frozenset()
    """What the run before held against history, and this one did not."""

    @property
    def rows(self) -> tuple[int, str | None]:
        return self.model.n, self.model.ids_sha256 or self.model.truth_sha256

    def has_rows_of(self, other: Night) -> bool:
        if self.model.ids_sha256 and other.model.ids_sha256:
            return self.rows == other.rows
        return (self.model.n, self.model.truth_sha256) == (other.model.n, other.model.truth_sha256)

    def reading(self, key: Key, tonight: Night) -> Reading | None:
        estimate = key.of(self.model)
        if estimate is None or estimate.value is None or math.isinf(estimate.value):
            return None
        width = (estimate.high or 0) - (estimate.low or 0)
        error = width / 2 / critical_value(self.settings.confidence) if math.isfinite(width) else 0.0
        return Reading(
            estimate.value, error, max(self.model.n, 1), (tonight if self.has_rows_of(tonight) else self).rows
        )


def follow(track: Track, night: Night, key: Key, tonight: Night) -> None:
    if reading := night.reading(key, tonight):
        track.add(reading, night.model.passed, accepted=key.metric in night.dropped or "baseline" in night.dropped)


@dataclass
class Series:
    """One model's earlier runs."""

    runs: int = 0
    recent: deque[Night] = field(default_factory=lambda: deque(maxlen=RUNS_DRAWN + RUNS_IN_A_LEVEL))
    usual: deque[Night] = field(default_factory=lambda: deque(maxlen=RUNS_IN_A_LEVEL))
    """The last that passed, since a new level was accepted."""
    tracks: dict[Key, Track] = field(default_factory=dict)
    """Of the numbers that gates hold against all earlier runs."""

    def add(self, night: Night, tonight: Night) -> None:
        self.runs += 1
        self.recent.append(night)
        if night.model.passed:
            if night.dropped:
                self.usual.clear()
            self.usual.append(night)
        for key, track in self.tracks.items():
            follow(track, night, key, tonight)

    def usual_track(self, key: Key, tonight: Night) -> Track:
        track = Track(1, tonight.rows)
        for night in self.usual:
            follow(track, night, key, tonight)
        return track


@dataclass(frozen=True)
class Past:
    series: Mapping[str, Series] = field(default_factory=dict)
    """By the name of a model in this run."""
    runs: int = 0
    unreadable: Sequence[str] = ()
    lone_series: str | None = None
    """The name of the only series, if this run's only model continues it."""

    @property
    def empty(self) -> bool:
        return not self.runs and not self.unreadable


def nights_of(run: Run, dropped: frozenset[str] = frozenset()) -> dict[str, Night]:
    return {model.series: Night(run.created, run.settings, run.positive_label, model, dropped) for model in run.models}


def recall(entries: Iterable[Run | str], tonight: Run, gated: Mapping[Key, int]) -> Past:
    """`entries` are oldest first, with a file's name where it cannot be read. `gated` has each number's sign."""
    nights, unreadable, runs = nights_of(tonight), [], 0
    series = {
        name: Series(tracks={key: Track(sign, own.rows) for key, sign in gated.items()}) for name, own in nights.items()
    }
    # A lone model continues a lone series, whatever it is called. That is known only at the end.
    alone = next(iter(nights)) if len(nights) == 1 else None
    lone = Series(tracks={key: Track(sign, nights[alone].rows) for key, sign in gated.items()}) if alone else None
    names: set[str] = set()
    watched: set[str] = set()
    for run in entries:
        if isinstance(run, str):
            unreadable.append(run)
            continue
        runs, dropped = runs + 1, frozenset(watched - set(run.watched or ()))
        # A run that fails accepts nothing, and an entry that does not say what it watched may have watched anything.
        if all(model.passed for model in run.models) or not dropped:
            watched = {key.metric for key in gated} if run.watched is None else set(run.watched)
        for name, night in nights_of(run, frozenset() if run.watched is None else dropped).items():
            names.add(name)
            if name in series:
                series[name].add(night, nights[name])
            elif lone and alone and len(names) == 1:
                lone.add(night, nights[alone])
    if lone and alone and len(names) == 1 and alone not in names:
        return Past({alone: lone}, runs, unreadable, names.pop())
    return Past(series, runs, unreadable)

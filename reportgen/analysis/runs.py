"""What training again would add to the variance of a model's mean over its runs."""

from typing import NamedTuple

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.difference import Component, of_mean


class Runs(NamedTuple):
    values: Array
    """Of a metric, in each run."""
    noise: float = 0.0
    """How much of their variance the items' own noise explains."""

    @property
    def df(self) -> int:
        return max(len(self.values) - 1, 0) if np.isfinite(self.values).all() else 0

    @property
    def deterministic(self) -> bool:
        return self.df > 0 and not of_mean("runs", self.values).variance

    @property
    def variance(self) -> float:
        """Of one run."""
        return max(of_mean("runs", self.values).variance * (self.df + 1) - self.noise, 0) if self.df else 0.0

    @property
    def component(self) -> Component:
        return Component("runs", self.variance / (self.df + 1), self.df)


def between_runs(*models: Runs) -> list[Component]:
    """A lone run, or a few, can hide their spread. So the model with fewer is held to the pooled variance too."""
    varying = [own for own in models if not own.deterministic]
    if not (df := sum(own.df for own in varying)):
        return []
    pooled, most = sum(own.df * own.variance for own in varying) / df, max(own.df for own in varying)
    parts = (
        Component("runs", pooled / (own.df + 1), df) if own.df < most and own.variance < pooled else own.component
        for own in varying
    )
    found = [own for own in parts if own.variance > 0]
    # The two parts then rest on the same runs, which must not count twice as evidence.
    return [Component("runs", sum(own.variance for own in found), df)] if sum(own.df for own in found) > df else found

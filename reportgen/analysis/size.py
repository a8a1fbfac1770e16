"""How large a difference must be to matter. On enough rows any difference is significant."""

import math
from typing import NamedTuple

from reportgen.metrics.record import Metric
from reportgen.results import Model


class Notable(NamedTuple):
    """A difference matters once it reaches either share."""

    of_way: float
    """Of the distance from the trivial model's value to a perfect one."""
    of_shortfall: float
    """Of what the model lacks of a perfect value, so that 0.999 against 0.998 counts."""

    def least(self, metric: Metric | None, model: Model, margin: float | None = None) -> float:
        """Nothing is too small for a metric that has no scale."""
        if margin is not None or metric is None or math.isinf(metric.best):
            return margin or 0.0
        value = model.metrics[metric.id].value if metric.id in model.metrics else None
        trivial = model.trivial.get(metric.id)
        way = metric.range[1] - metric.range[0] if trivial in (None, metric.best) else abs(metric.best - (trivial or 0))
        # A benchmark may give accuracies in percent.
        if value is None or metric.within_range(value) != value:
            return 0.0
        # With no trivial model to start from, 0.03 against 0.02 counts as 0.98 against 0.97 does.
        ends = metric.range if trivial is None else [metric.best]
        return min(self.of_way * way, self.of_shortfall * min(abs(end - value) for end in ends))


BETWEEN_MODELS = Notable(0.01, 0.02)
FOR_A_FINDING = Notable(0.05, 0.2)

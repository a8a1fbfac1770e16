"""What the figures draw. Curves are thinned; no number in the report is read off them."""

from reportgen.results.base import Estimate, Record


class ThresholdCurve(Record, frozen=True):
    """One entry per threshold, from flagging nothing to flagging everything."""

    threshold: list[float]
    tp: list[float]
    fp: list[float]
    recall: list[float]
    fpr: list[float]
    precision: list[float | None]
    f1: list[float]
    accuracy: list[float]
    cost: list[float]
    flagged: list[float]


class CostCurve(Record, frozen=True):
    """The lower envelope of the cost lines, and the ROC points whose lines form it."""

    probability_cost: list[float]
    expected_cost: list[float]
    fpr: list[float]
    fnr: list[float]


class Histogram(Record, frozen=True):
    """The share of each class's scores in each bin."""

    edges: list[float]
    negative: list[float]
    positive: list[float]


class DecisionCurve(Record, frozen=True):
    """Net benefit by threshold probability."""

    threshold: list[float]
    model: list[float]
    flag_all: list[float]


class Curves(Record, frozen=True):
    thresholds: ThresholdCurve
    cost: CostCurve
    prevalence: float
    scores: Histogram | None = None
    decision: DecisionCurve | None = None


class CalibrationBin(Record, frozen=True):
    low: float
    high: float
    share: float
    predicted: float
    observed: Estimate


class RiskCurve(Record, frozen=True):
    """Outcomes by predicted probability: in groups that each expect enough of them, and as a smooth curve."""

    groups: list[CalibrationBin]
    predicted: list[float] = []
    observed: list[float] = []
    low: list[float] = []
    high: list[float] = []


class Calibration(Record, frozen=True):
    """The reliability diagram. The Brier score is reliability - resolution + uncertainty + within_bins."""

    top_label: bool
    bins: list[CalibrationBin]
    brier: float
    reliability: float
    resolution: float
    uncertainty: float
    within_bins: float
    curve: RiskCurve | None = None


class Cloud(Record, frozen=True):
    """Points, or for many rows the centres of a grid's occupied cells with their mass."""

    x: list[float]
    y: list[float]
    mass: list[float] | None = None
    cell: tuple[float, float] | None = None


class TargetRange(Record, frozen=True):
    low: float
    high: float
    n: int
    metrics: dict[str, Estimate]


class Residuals(Record, frozen=True):
    """A residual is the prediction minus the truth."""

    predicted_by_actual: Cloud
    residual_by_predicted: Cloud
    edges: list[float]
    density: list[float]
    mean: float
    sd: float
    normal_quantiles: list[float]
    quantiles: list[float]
    by_target: list[TargetRange]

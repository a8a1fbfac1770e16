"""All that the report says about one model."""

from typing import Literal

from reportgen.results.base import Contrast, Estimate, Metrics, Record
from reportgen.results.curves import Calibration, Curves, Residuals
from reportgen.results.inputs import ScoreKind

ThresholdRule = Literal["labels", "option", "probability", "margin", "youden", "tuned", "validation", "largest"]
Diagnosis = Literal["overfitting", "underfitting", "gap_unclear", "no_gap"]


class OperatingPoint(Record, frozen=True):
    """A way to choose the threshold. `metrics` are those of the threshold shown, on these rows."""

    rule: str
    threshold: float | None
    cross_fitted: bool
    metrics: Metrics
    held_out: Metrics = {}
    """For a tuned threshold: each row judged at one that was chosen without it."""


class Skill(Record, frozen=True):
    """A model against chance. `estimate` is the metric itself or, where `paired`, its gap from the trivial model's."""

    outcome: Literal["better", "worse", "undecided"]
    metric: str
    estimate: Estimate
    paired: bool = False


class TopShare(Record, frozen=True):
    """The best-scored share of the rows."""

    share: float
    precision: Estimate
    recall: Estimate
    lift: Estimate


class Odds(Record, frozen=True):
    """The chance of the positive class in one kind of row, in three forms."""

    probability: float
    odds: float
    log_odds: float


class OddsTable(Record, frozen=True):
    expected: list[list[float]]
    flagged: Odds
    cleared: Odds


class Posterior(Record, frozen=True):
    """The Beta posterior of the error rate, from a flat prior."""

    alpha: float
    beta: float
    map: float
    target: float
    p_below_target: float


class Confused(Record, frozen=True):
    truth: str
    predicted: str
    count: float
    share: float


class Fold(Record, frozen=True):
    repeat: str | None
    fold: str | None
    n: int
    metrics: Metrics
    roc: list[tuple[float, float]] | None = None


class Training(Record, frozen=True):
    """Performance on the rows that the model was fitted to. The gap is training minus test, in `metric`."""

    n: int
    metrics: Metrics
    metric: str
    gap: Estimate
    diagnosis: Diagnosis | None


class Example(Record, frozen=True):
    id: str
    truth: str | float
    predicted: str | float
    score: float | None = None
    before: str | float | None = None
    """What the reference predicted."""
    shown: dict[str, str] = {}


class Relabelling(Record, frozen=True):
    """Rows of one class that the reference calls `before`, and this model `after`."""

    truth: str
    before: str
    after: str
    count: int | float


class Changes(Record, frozen=True):
    """Rows that this model gets right and the reference wrong, and the reverse."""

    fixed: int | float
    broken: int | float
    commonest: list[Relabelling] = []
    quantiles: list[float] = []
    """Of the differences item by item, at even steps from the lowest to the highest."""


class Matched(Record, frozen=True):
    """A model's `metric` at the threshold where its `held` equals the reference's, and its gap from the reference."""

    held: str
    at: float
    metric: str
    value: float
    difference: Estimate
    p: float | None


class NetBenefit(Record, frozen=True):
    """True positives per row, less the false ones at the odds of the threshold."""

    threshold: float
    estimate: Estimate
    flag_all: float


class Part(Record, frozen=True):
    """The rows of one horizon or one series."""

    name: str
    n: int
    metrics: Metrics


class LastValue(Record, frozen=True):
    """The model that repeats the last known truth, on the rows that have one. `difference` is ours minus its."""

    n: int
    metric: str
    value: float
    difference: Estimate
    from_cutoff: bool


class Forecast(Record, frozen=True):
    """`times` and the lists after it are means of several rows each."""

    times: list[float]
    truth: list[float]
    predicted: list[float]
    lower: list[float] = []
    upper: list[float] = []
    horizons: list[Part] = []
    weakest_series: list[Part] = []
    last_value: LastValue | None = None


class ByCutoff(Record, frozen=True):
    """Metrics at other values of k."""

    k: list[int]
    metrics: dict[str, list[Estimate]]


class Model(Record, frozen=True):
    name: str
    n: int
    metrics: Metrics
    trivial: dict[str, float | None] = {}
    trivial_prediction: str | float | None = None
    terms: dict[str, dict[str, float]] = {}
    columns: dict[str, list[str]] = {}
    rows_without_truth: int = 0
    rows_without_prediction: int = 0
    groups: int | None = None
    effective_n: float | None = None
    support: dict[str, int | float] = {}
    score_kind: ScoreKind | None = None
    threshold: float | None = None
    threshold_rule: ThresholdRule | None = None
    confusion: list[list[int | float]] | None = None
    per_class: dict[str, Metrics] = {}
    weakest_classes: list[str] = []
    most_confused: list[Confused] = []
    curves: Curves | None = None
    class_curves: dict[str, Curves] = {}
    micro_curves: Curves | None = None
    operating_points: list[OperatingPoint] = []
    top_shares: list[TopShare] = []
    at_prevalence: Metrics = {}
    calibration: Calibration | None = None
    odds: OddsTable | None = None
    posterior: Posterior | None = None
    residuals: Residuals | None = None
    folds: list[Fold] = []
    training: Training | None = None
    examples: list[Example] = []
    skill: Skill | None = None
    held_out: Metrics = {}
    """For a tuned threshold: each row judged at one that was chosen without it."""
    threshold_aim: str | None = None
    changes: Changes | None = None
    class_changes: dict[str, Contrast] = {}
    matched: list[Matched] = []
    broken_examples: list[Example] = []
    net_benefit: list[NetBenefit] = []
    time_blocks: int | None = None
    """The independent units that dated rows were put into, where their errors persist."""
    interval_level: float | None = None
    forecast: Forecast | None = None
    by_cutoff: ByCutoff | None = None
    confusion_cells: list[tuple[int, int, int | float]] = []
    """In the place of `confusion` where the classes are very many: truth, prediction and count of each cell in use."""

    def confusion_row(self, truth: int) -> list[int | float]:
        if self.confusion is not None:
            return self.confusion[truth]
        cells = {predicted: count for own, predicted, count in self.confusion_cells if own == truth}
        return [cells.get(predicted, 0) for predicted in range(len(self.support))]

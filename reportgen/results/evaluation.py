"""The whole report as data. Every format is rendered from this alone."""

from typing import Literal

from reportgen.errors import did_you_mean
from reportgen.options import Direction, Language, TaskName
from reportgen.results.base import Contrast, Estimate, Finding, Metrics, Record, Test, TestId, deciding_test
from reportgen.results.curves import RiskCurve
from reportgen.results.inputs import Design, InputFile, Measure, Note, PositiveReason
from reportgen.results.models import Model

SCHEMA_VERSION = 1

Outcome = Literal["better", "worse", "undecided", "untested"]
LevelKind = Literal["value", "missing", "other"]


class Settings(Record, frozen=True):
    confidence: float = 0.95
    seed: int = 0
    threshold: float | None = None
    beta: float = 2.0
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    costs: list[list[float]] | None = None
    prevalence: float | None = None
    target_error: float | None = None
    baseline: str | None = None
    weighted: bool = False
    margin: float | None = None
    thresholds: list[str] = []
    """What `--threshold` said, where that was not one number."""
    find_slices: bool = False
    k: int | None = None


class Presentation(Record, frozen=True):
    title: str | None = None
    meta: dict[str, str] = {}
    lang: Language = "en"
    paper: str = "a4"


class Standing(Record, frozen=True):
    """How one model compares with the verdict's reference, by the test that fits the design."""

    model: str
    outcome: Outcome
    test: TestId | None = None
    slight: bool = False
    """Whether a significant difference is too small to matter."""
    no_worse: bool | None = None
    """With a margin: whether the worse end of the difference's interval lies within it."""


class Verdict(Record, frozen=True):
    """The leader comes first in `order`. The reference is the baseline if there is one, else the leader."""

    leader: str
    reference: str
    direction: Direction | None
    standings: list[Standing] = []
    contenders: list[str] = []
    """The leader, and the models that these rows do not separate from it."""
    leader_estimate: Estimate | None = None
    """The leader's primary metric, with an interval that allows for its having been picked."""
    recommended: str | None = None
    """The best model that passed every gate, shows skill, and is shown to be fit to replace the baseline."""

    ranks: dict[str, tuple[int, int]] = {}
    """For items and queries: the best and the worst rank that the tests leave open for each model."""
    order: list[str] = []
    """All models, best first, as the deciding tests put them."""

    def standing(self, model: str) -> Standing | None:
        return next((standing for standing in self.standings if standing.model == model), None)


class CheapestRange(Record, frozen=True):
    """Ratios of a false negative's cost to a false positive's. No model means that none beats the trivial ones."""

    models: list[str]
    low: float
    high: float


class Slice(Record, frozen=True):
    """One level of a `--by` column, against all other rows."""

    model: str
    column: str
    level: str
    kind: LevelKind
    n: int
    metrics: Metrics
    error_odds_ratio: Estimate | None = None
    loss_difference: Estimate | None = None
    p: float | None = None
    p_adjusted: float | None = None
    against_others: Contrast | None = None
    """This level minus the other levels, in a metric that does not move with the mix of classes."""
    difference: Estimate | None = None
    """This model minus the reference, in the primary metric."""
    changes: list[Contrast] = []
    """The same with its test, and that of accuracy."""
    calibration: RiskCurve | None = None


class FoundSlice(Record, frozen=True):
    """Rows that meet one or two conditions, where a model is weak or, with a `rival`, worse than that one."""

    model: str
    where: dict[str, str]
    n: int
    metrics: Metrics
    p_adjusted: float
    metric: str
    difference: Estimate
    rival: str | None = None


class Stretch(Record, frozen=True):
    """One model in one period. `psi` is the shift of its predictions from those of all its rows."""

    model: str
    period: str
    n: int
    metrics: Metrics
    prevalence: float | None = None
    psi: float | None = None


class Gap(Record, frozen=True):
    """The widest difference in a metric between two levels of a column."""

    model: str
    column: str
    metric: str
    highest: str
    lowest: str
    difference: Estimate


class FactorEffect(Record, frozen=True):
    """The odds of the positive class at one level, against the column's most frequent level."""

    column: str
    level: str
    reference: str
    n: int
    odds_ratio: Estimate
    adjusted_odds_ratio: Estimate
    p: float | None
    p_chi_square: float | None
    p_wald: float | None
    p_adjusted_wald: float | None


class Tally(Record, frozen=True):
    """The first model's record against the second, over the data sets."""

    models: list[str]
    wins: int
    ties: int
    losses: int


class Ranking(Record, frozen=True):
    mean_ranks: dict[str, float]
    critical_difference: float
    datasets: list[str]
    scores: dict[str, list[float]]
    tallies: list[Tally]


class Gate(Record, frozen=True):
    """A `--require` rule applied to one model: `value` is compared with `bound`."""

    rule: str
    model: str
    metric: str
    value: float | None
    passed: bool
    bound: float | None = None
    skipped: bool = False
    reason: str | None = None
    reference: float | None = None
    """The value of the baseline, or of the earlier runs, that the rule speaks of."""
    of_difference: bool = False
    """Whether `value` and `bound` are differences from the reference."""
    column: str | None = None
    level: str | None = None
    noise: float | None = None
    """The change that chance allows on these rows, where that is more than the rule's margin."""


class Trend(Record, frozen=True):
    """One model's runs, oldest first and ending with this one, and the change since the run before."""

    model: str
    runs: int
    created: list[str]
    passed: list[bool]
    metrics: dict[str, list[Estimate]]
    changes: Metrics
    data_changed: bool
    changed_settings: list[str]
    levels: dict[str, list[Estimate]] = {}
    """The level that each run met, between the values that chance would give on its rows."""
    rows: list[int] = []
    prevalence: list[float | None] = []
    psi: float | None = None
    rows_were_fixed: bool = False
    """Whether the two runs before this one had the same test rows."""


class History(Record, frozen=True):
    earlier_runs: int
    trends: list[Trend]
    unreadable: list[str]


def by_merit(models: list[Model], metric: str, direction: Direction | None, ranking: Ranking | None) -> list[str]:
    """The names, best first by their own values or, with a ranking, their mean ranks."""

    def merit(model: Model) -> float:
        if ranking:
            return -ranking.mean_ranks[model.name]
        value = model.metrics[metric].value
        return float("-inf") if value is None else value if direction == "higher" else -value

    return [model.name for model in sorted(models, key=merit, reverse=True)]


class Evaluation(Record, frozen=True, kw_only=True):
    schema_version: int
    created: str
    task: TaskName
    classes: list[str] = []
    positive_label: str | None = None
    positive_reason: PositiveReason | None = None
    measures: list[Measure] = []
    primary_metric: str
    headline_metrics: list[str]
    design: Design = "single"
    paired_by: Literal["id", "order"] | None = None
    inputs: list[InputFile]
    notes: list[Note] = []
    settings: Settings
    presentation: Presentation
    versions: dict[str, str]
    verdict: Verdict
    findings: list[Finding] = []
    models: list[Model]
    tests: list[Test] = []
    cheapest: list[CheapestRange] = []
    slices: list[Slice] = []
    found_slices: list[FoundSlice] = []
    timeline: list[Stretch] = []
    gaps: list[Gap] = []
    factors: list[FactorEffect] = []
    ranking: Ranking | None = None
    gates: list[Gate] = []
    history: History | None = None

    def model(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        raise KeyError(f"There is no model {name!r}.{did_you_mean(name, (model.name for model in self.models))}")

    @property
    def leader(self) -> Model:
        return self.model(self.verdict.leader)

    @property
    def best_first(self) -> list[Model]:
        by_name = {model.name: model for model in self.models}
        order = self.verdict.order or by_merit(self.models, self.primary_metric, self.verdict.direction, self.ranking)
        return [by_name[name] for name in order]

    @property
    def subject(self) -> Model:
        """The model that page one tells of."""
        return self.model(self.verdict.recommended or self.verdict.leader)

    @property
    def choices(self) -> list[Model]:
        """The subject, the model that it is set against, and then the others from best to worst."""
        order = [self.subject.name, self.verdict.reference, *(standing.model for standing in self.verdict.standings)]
        by_name = {model.name: model for model in self.models}
        if self.settings.baseline and self.verdict.recommended is None and self.verdict.standings:
            order.insert(0, self.verdict.standings[0].model)
        return [by_name[name] for name in dict.fromkeys(order)]

    @property
    def focus(self) -> Model:
        """The model whose numbers the sections explain."""
        return self.choices[0]

    @property
    def pair(self) -> list[Model]:
        """The two that the decision is between, or the only one."""
        return self.choices[:2]

    def deciding_test(self, first: str, second: str, metric: str) -> Test | None:
        """With its difference as `first` minus `second`."""
        test = deciding_test(self.tests, {first, second}, metric, len(self.models))
        return test and test.led_by(first)

    def against_reference(self, model: str) -> tuple[str, str]:
        """The order in which the report subtracts: a model minus the baseline, or else the leader minus a model."""
        return (model, self.verdict.reference) if self.settings.baseline else (self.verdict.reference, model)

    def probability_cost(self, prevalence: float) -> float:
        """Where the settings put the user on the cost curve's axis, given the test rows' share of positives."""
        share = self.settings.prevalence or prevalence
        return share * self.settings.cost_fn / (share * self.settings.cost_fn + (1 - share) * self.settings.cost_fp)

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)

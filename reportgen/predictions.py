"""Validated input: what reading hands to analysis. Nothing here is missing, infinite or of unequal length."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.options import TaskName
from reportgen.results import Design, InputFile, Measure, Note, PositiveReason, ScoreKind

type Array = NDArray[Any]


@dataclass(frozen=True)
class Factor:
    """A column of categories. `codes` index `levels`, and -1 stands for a missing value."""

    codes: Array
    levels: tuple[str, ...]

    def __getitem__(self, index: Array | slice) -> Factor:
        return Factor(self.codes[index], self.levels)


class Buckets(NamedTuple):
    """Sums over the rows of each stratum in each bucket, with an entry for each pair that has rows."""

    strata: Array
    buckets: Array
    mass: Array
    terms: Array
    """(entries, terms): the sum of mass times each of `Summary.terms`."""
    groups: float | None = None
    """Where each bucket holds whole groups or a stretch of time: how many of those there are."""
    one_in: int = 1
    """Of very many independent rows, a share tells the variance well enough."""


@dataclass(frozen=True)
class Summary:
    """What else is known of rows that an engine has reduced, each of which stands for a cell of like rows."""

    strata: Array
    """Coarser cells, within which any metric's influence is close to linear in `terms`."""
    terms: Array
    low: Array
    high: Array
    """The lowest and highest score, or absolute error, in the cell's bin."""
    losses: dict[str, Array] = field(default_factory=dict)
    """The exact mean in each cell, by metric."""
    buckets: Buckets | None = None
    """The same for all models, so that they pair the rows."""
    steps: Buckets | None = None
    """With a bucket for each step of time."""

    def __getitem__(self, index: Array | slice) -> Summary:
        losses = {id: values[index] for id, values in self.losses.items()}
        return Summary(
            self.strata[index], self.terms[index], self.low[index], self.high[index], losses, self.buckets, self.steps
        )


TIME_VIEW, PAIRED_VIEW, JOINT_VIEW = "\0time", "\0paired", "\0joint"
"""Reduced rows by period; by which models are right, in one order for all; and by all `--by` columns at once."""
OTHER_LEVELS = "(other)"


@dataclass(frozen=True)
class Rows:
    """One model's rows.

    | task       | truth and predicted       | scores                                  |
    |------------|---------------------------|-----------------------------------------|
    | binary     | bool (n,), True: positive | (n,), higher: more likely positive      |
    | multiclass | class codes (n,)          | probabilities (n, classes) that sum to 1|
    | multilabel | bool (n, labels)          | (n, labels)                             |
    | regression | float64 (n,)              | None                                    |
    | items      | zeros, and `values[:, 0]` | None                                    |

    At least one of `predicted` and `scores` is there. Score matrices may be float32; lone scores are float64.
    """

    truth: Array
    predicted: Array | None = None
    scores: Array | None = None
    confidence: Array | None = None
    """The probability of the predicted class, where a multiclass file gives no more than that."""
    weights: Array | None = None
    """Sample weights, float64 and above zero."""
    counts: Array | None = None
    """How many identical rows each row stands for, float64 and above zero."""
    groups: Array | None = None
    """Small non-negative codes of the patient or user."""
    cases: Array | None = None
    """Codes that are equal, across repeats and the models of one test set, for the same case. None: the position."""
    positions: Array | None = None
    """Each row's place in its table."""
    folds: Factor | None = None
    repeats: Factor | None = None
    datasets: Factor | None = None
    times: Array | None = None
    """Seconds since 1970, with NaN for unknown."""
    series: Factor | None = None
    cutoffs: Array | None = None
    """The last time that each forecast could know of."""
    bounds: Array | None = None
    """(n, k): predicted quantiles or the ends of intervals, in rising order."""
    values: Array | None = None
    """(n, measures): how well each graded item or each query was answered."""
    by_chance: Array | None = None
    """The same for a query's results in random order."""
    by_run: Array | None = None
    """(n, runs, measures): the same in each run of the model, with NaN for unknown."""
    by_cutoff: Array | None = None
    """(n, metrics, cut-offs), as `Predictions.cutoffs` names them."""
    summary: Summary | None = None
    by: dict[str, Factor | Array] = field(default_factory=dict)
    """The `--by` columns: float64 with NaN for missing where the column is numeric, else a factor."""

    def __len__(self) -> int:
        return len(self.truth)

    def predicting(self, values: Array) -> Rows:
        """The same truth with another model's predictions."""
        summary = self.summary and replace(self.summary, losses={})
        return replace(self, predicted=values, bounds=None, summary=summary)

    def __getitem__(self, index: Array | slice) -> Rows:
        columns = {column.name: getattr(self, column.name) for column in fields(self) if column.name != "by"}
        taken = {name: values[index] for name, values in columns.items() if values is not None}
        return replace(self, by={name: values[index] for name, values in self.by.items()}, **taken)


class RowNames(Protocol):
    def __call__(self, positions: Array, /) -> list[str]:
        """The ids of some rows, or their row numbers where the file has no ids."""


@dataclass(frozen=True)
class ModelPredictions:
    name: str
    rows: Rows
    """The rows to judge the model on: held out, out of fold or out of bag."""
    score_kind: ScoreKind | None = None
    test_set: int = 0
    """Models are paired only within one test set. Those whose rows are the same have them in the same order."""
    training: Rows | None = None
    """Predictions on the rows that the model was fitted to: a train split, or a bootstrap's `Apparent` fit."""
    rows_without_truth: int = 0
    rows_without_prediction: int = 0
    row_names: RowNames | None = None
    """There, with `rows.positions`, when `--examples` asks."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The columns that this model's predictions came from, by role."""
    validation: Rows | None = None
    """Rows that are neither fitted to nor judged on, where a threshold can be tuned."""
    ids_sha256: str | None = None
    """For a history: equal where the ids and their truths are, in any order."""
    quantiles: tuple[float | None, ...] = ()
    """The share of the truths that should lie under each of `rows.bounds`, where that is known."""
    shown: dict[str, RowNames] = field(default_factory=dict)
    """The `--show` columns."""
    features: dict[str, Factor | Array] = field(default_factory=dict)
    """The columns for `--find-slices`, encoded as `Rows.by` is, for `rows.positions` to index."""
    file: str = ""
    """The table that it was read from."""
    threshold: float | None = None
    """The one that reduced rows were cut at."""
    views: dict[str, Rows] = field(default_factory=dict)
    """Reduced rows again, cut by one `--by` column or as the names above say."""

    @property
    def sliced_by(self) -> list[str]:
        return list(self.views.get(JOINT_VIEW, self.rows).by)


@dataclass(frozen=True)
class ScoreTable:
    """A benchmark: one finished score per model and block. A block is a data set, a fold, or both."""

    models: tuple[str, ...]
    scores: NDArray[np.float64]
    """(blocks, models), complete."""
    metric_name: str | None = None
    """The header of the score column of a long table, as written."""
    datasets: Factor | None = None
    folds: Factor | None = None
    repeats: Factor | None = None


@dataclass(frozen=True)
class Cutoffs:
    """The k in use, and the metrics that are also known at others."""

    k: int
    others: tuple[int, ...]
    metrics: tuple[str, ...]


@dataclass(frozen=True)
class Predictions:
    task: TaskName
    inputs: tuple[InputFile, ...]
    models: tuple[ModelPredictions, ...] = ()
    table: ScoreTable | None = None
    """There, in place of `models`, for a benchmark."""
    classes: tuple[str, ...] = ()
    """For two classes: the negative, then the positive."""
    no_answer: bool = False
    """Whether the last class only stands for missing predictions that count as wrong."""
    positive_reason: PositiveReason | None = None
    design: Design = "single"
    paired_by: Literal["id", "order"] | None = None
    costs: NDArray[np.float64] | None = None
    """The `--costs` matrix in the order of `classes`, with true classes as rows."""
    notes: tuple[Note, ...] = ()
    """Whatever else the reader decided that the user should hear of."""
    measures: tuple[Measure, ...] = ()
    """What `Rows.values` holds, with the primary metric first."""
    cutoffs: Cutoffs | None = None

"""Validated input: what reading hands to analysis. Nothing here is missing, infinite or of unequal length."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.options import TaskName
from reportgen.results import Design, InputFile, Measure, Note, PositiveReason, ScoreKind

Array = NDArray[Any]


@dataclass(frozen=True)
class Factor:
    """A column of categories. `codes` index `levels`, and -1 stands for a missing value."""

    codes: Array
    levels: tuple[str, ...]

    def __getitem__(self, index: Array | slice) -> "Factor":
        return Factor(self.codes[index], self.levels)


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
    by_cutoff: Array | None = None
    """(n, metrics, cut-offs), as `Predictions.cutoffs` names them."""
    by: dict[str, "Factor | Array"] = field(default_factory=dict)
    """The `--by` columns: float64 with NaN for missing where the column is numeric, else a factor."""

    def __len__(self) -> int:
        return len(self.truth)

    def __getitem__(self, index: Array | slice) -> "Rows":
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
    features: dict[str, "Factor | Array"] = field(default_factory=dict)
    """The columns for `--find-slices`, encoded as `Rows.by` is, for `rows.positions` to index."""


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

"""How the input was read."""

from typing import Literal

from reportgen.options import Direction
from reportgen.results.base import Record

ScoreKind = Literal["probability", "margin", "other"]
PositiveReason = Literal["option", "history", "conventional", "score_name", "predicted_labels", "rarer", "tie"]
UnusedReason = Literal["no_role", "like_prediction", "derived", "other_truth", "other_id", "not_borne_out", "declined"]
Design = Literal["single", "holdout", "k_fold", "repeated_k_fold", "repeated_holdout", "leave_one_out", "bootstrap"]


class InputFile(Record, frozen=True):
    name: str
    """Never an absolute path."""
    sha256: str | None
    """None for data that was given in memory."""
    rows: int
    roles: dict[str, list[str]]
    """Column names by role. A role is called as its option is: truth, pred, score, id, fold..."""
    unused: dict[str, UnusedReason] = {}
    """Why each other column has none."""


class Note(Record, frozen=True):
    """A decision of the reader's. The locale's `notes.<code>` puts `values` into a sentence."""

    code: str
    values: dict[str, str | int | float] = {}


class Measure(Record, frozen=True):
    """A value that each item or query has. Its mean is the metric `id`."""

    id: str
    column: str = ""
    """The grade's own name."""
    low: float = 0.0
    high: float = 1.0
    direction: Direction = "higher"
    right_or_wrong: bool = False
    """Whether every value is 0 or 1."""

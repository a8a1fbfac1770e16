"""What a history folder keeps of one run."""

from reportgen.options import TaskName
from reportgen.results.base import Metrics, Record
from reportgen.results.evaluation import Settings


class Spread(Record, frozen=True):
    """The share of the predictions in each bin between `edges` or, with no edges, of each label."""

    edges: list[float]
    shares: dict[str, float]


class StoredModel(Record, frozen=True):
    series: str
    """The name under which the model is followed from run to run."""
    name: str
    n: int
    truth_sha256: str | None
    passed: bool
    metrics: Metrics
    ids_sha256: str | None = None
    rows_without_truth: int | None = None
    class_shares: dict[str, float] = {}
    spread: Spread | None = None
    parts: dict[str, Metrics] = {}
    """Of slices and classes, by `column=level`."""


class Run(Record, frozen=True):
    schema_version: int
    created: str
    task: TaskName
    positive_label: str | None
    settings: Settings
    meta: dict[str, str]
    models: list[StoredModel]
    watched: list[str] | None = None
    """What this run's rules held against earlier runs. A run that drops one of them accepts a new level."""

"""What a history folder keeps of one run."""

from reportgen.options import TaskName
from reportgen.results.base import Metrics, Record
from reportgen.results.evaluation import Settings


class StoredModel(Record, frozen=True):
    series: str
    """The name under which the model is followed from run to run."""
    name: str
    n: int
    truth_sha256: str | None
    passed: bool
    metrics: Metrics


class Run(Record, frozen=True):
    schema_version: int
    created: str
    task: TaskName
    positive_label: str | None
    settings: Settings
    meta: dict[str, str]
    models: list[StoredModel]

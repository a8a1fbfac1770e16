"""What a section of the report is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import get_args

from reportgen.analysis.study import OfModel, Study
from reportgen.results import Estimate, Evaluation, Finding, FindingCode, Model
from reportgen.tasks.record import Task


def _nothing(*_: object) -> tuple[()]:
    return ()


@dataclass(frozen=True)
class Section:
    """Its page is `templates/sections/<name>.html`, and its figures are `FIGURES` in its own `figures.py`, if any."""

    name: str
    shown: Callable[[Evaluation], object]
    """Whether there is anything to show."""
    of_model: OfModel = lambda _, __, model: model
    """A model with the results that need only its own rows."""
    compute: Callable[[Study, Evaluation], Evaluation] = lambda _, evaluation: evaluation
    """The evaluation with the results that need all models, or the verdict."""
    findings: Callable[[Study, Evaluation], Iterable[Finding]] = _nothing
    """What a reviewer should hear of them on page one."""
    wanting: Callable[[Task, Evaluation], dict[str, bool]] = lambda *_: {}
    """Input that would add to the section, as keys under `unlocks` in the locales, and whether it is absent."""


def finding_about(
    code: FindingCode, model: Model, metric: str, estimate: Estimate, reference: float | None = None
) -> Finding:
    return Finding(
        code, model.name, metric, value=estimate.value, low=estimate.low, high=estimate.high, reference=reference
    )


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(FindingCode).index(finding.code))

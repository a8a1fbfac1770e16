"""Slices where a model does worse than elsewhere."""

from collections.abc import Iterator, Sequence

from reportgen.analysis.estimates import outside, p_of, unpaired_difference, weighted_mean
from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.study import Study
from reportgen.metrics.labels import ERROR_RATE
from reportgen.results import Estimate, Evaluation, Finding, FindingCode, Model, Slice
from reportgen.stats.paired import holm

_TOLERATED_RATIO = (0.9, 1.1)


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        pieces = [piece for piece in evaluation.slices if piece.model == model.name]
        found = _weak(study, model, pieces)
        for metric in study.task.slice_checks:
            told = {(finding.column, finding.level) for finding in found}
            checked = _miscalibrated(pieces, metric.id, study.settings.confidence, len(study.task.slice_checks))
            found += [finding for finding in checked if (finding.column, finding.level) not in told]
        yield from found


def about_slice(code: FindingCode, piece: Slice, metric: str, estimate: Estimate, p: float | None) -> Finding:
    value, low, high = estimate.value, estimate.low, estimate.high
    return Finding(code, piece.model, metric, piece.column, piece.level, piece.n, value=value, low=low, high=high, p=p)


def _weak(study: Study, model: Model, pieces: Sequence[Slice]) -> list[Finding]:
    """The surest first."""
    weak, loss, settings = [], study.task.row_loss, study.settings
    code: FindingCode = "weak_slice" if loss and loss.yes_or_no else "weak_slice_loss"
    for piece in pieces:
        contrast = piece.against_others
        if contrast is None or contrast.p_adjusted is None or contrast.p_adjusted >= 1 - settings.confidence:
            continue
        metric = study.task.metrics.get(contrast.metric, ERROR_RATE)
        shortfall = contrast.difference.negated() if metric.sign > 0 else contrast.difference
        # Every task that has an error rate has an accuracy, on the same scale.
        scale = study.task.metrics["accuracy"] if metric.id == ERROR_RATE.id else metric
        least = FOR_A_FINDING.least(scale, model, settings.margin if scale is study.key[0] else None)
        if (shortfall.value or 0) > least:
            weak.append(about_slice(code, piece, metric.id, shortfall, contrast.p_adjusted))
    return sorted(weak, key=lambda finding: -(finding.low or 0))


def _miscalibrated(pieces: Sequence[Slice], id: str, confidence: float, checks: int) -> Iterator[Finding]:
    """Levels whose probabilities are off, and not just as far off as those of the other levels."""
    known = [piece for piece in pieces if id in piece.metrics and piece.metrics[id].low is not None]

    def p_against_others(own: Slice) -> float | None:
        others = [piece for piece in known if piece.column == own.column and piece is not own]
        if not others:
            return None
        mean = weighted_mean([piece.metrics[id] for piece in others], [max(piece.n, 1) for piece in others])
        return p_of(unpaired_difference(own.metrics[id], mean), confidence)

    for piece, p in zip(known, holm(list(map(p_against_others, known))), strict=True):
        if p is not None and p * checks < 1 - confidence and outside(piece.metrics[id], *_TOLERATED_RATIO):
            yield about_slice("miscalibrated", piece, id, piece.metrics[id], p)

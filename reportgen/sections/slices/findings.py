"""Slices where a model does worse than elsewhere."""

from collections.abc import Iterator, Sequence

from reportgen.analysis.estimates import outside, p_of, unpaired_difference, weighted_mean
from reportgen.analysis.study import Study
from reportgen.results import Estimate, Evaluation, Finding, FindingCode, FoundSlice, Model, Slice
from reportgen.sections.slices.weakness import weakness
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
    yield from (_of_search(study, piece) for piece in evaluation.found_slices)


def about_slice(code: FindingCode, piece: Slice, metric: str, estimate: Estimate, p: float | None) -> Finding:
    value, low, high = estimate.value, estimate.low, estimate.high
    return Finding(code, piece.model, metric, piece.column, piece.level, piece.n, value=value, low=low, high=high, p=p)


def _weak(study: Study, model: Model, pieces: Sequence[Slice]) -> list[Finding]:
    """The surest first."""
    # One benchmark is harder than another for every model.
    benchmarks = [
        name for file in study.predictions.inputs if study.task.of_items for name in file.roles.get("dataset", ())
    ]
    weak = [
        about_slice(_weak_code(study), piece, contrast.metric, loss, contrast.p_adjusted)
        for piece in pieces
        if piece.column not in benchmarks
        and (contrast := piece.against_others)
        and (loss := weakness(study, model, contrast))
    ]
    return sorted(weak, key=lambda finding: -(finding.low or 0))


def _weak_code(study: Study) -> FindingCode:
    return "weak_slice" if study.task.labels or study.task.of_items else "weak_slice_loss"


def _of_search(study: Study, found: FoundSlice) -> Finding:
    loss = found.difference if (found.difference.value or 0) > 0 else found.difference.negated()
    return Finding(
        "slice_regressed" if found.rival else _weak_code(study),
        found.model,
        found.metric,
        " & ".join(found.where),
        " & ".join(found.where.values()),
        found.n,
        value=loss.value,
        low=loss.low,
        high=loss.high,
        p=found.p_adjusted,
        rival=found.rival,
        where=found.where,
    )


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

"""What is not as it usually is. Each is asked every night, so each needs more than the usual proof."""

import math
from collections.abc import Iterator
from statistics import median, pstdev

import scipy

from reportgen.analysis.levels import NEW_LEVEL
from reportgen.analysis.past import Key, Night, Series
from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.spread import Shift
from reportgen.results import Evaluation, Finding, FindingCode, Model, replace
from reportgen.tasks import task_of

_FEWEST_ROWS = 0.5
_NOTABLE_PSI = 0.1
_NOTABLE_LOSS_OF_LABELS = 0.05
_NOTABLE_SHIFT = 0.1
"""Of the rarer of a share and the rest."""
_CHANCE = 2 * float(scipy.special.ndtr(-NEW_LEVEL))
_RUNS_FOR_A_SPREAD = 4


def findings(e: Evaluation, model: Model, series: Series, tonight: Night, shift: Shift | None) -> Iterator[Finding]:
    if not (usual := series.usual or series.recent):
        return
    rows = median(night.model.n for night in usual)
    if model.n < _FEWEST_ROWS * rows:
        yield Finding("rows_fell", model.name, count=model.n, total=rows)
    yield from _falls(e, model, series, tonight)
    lost = [_lost(night) for night in series.usual if night.model.rows_without_truth is not None]
    if (
        lost
        and _lost(tonight) > median(lost) + _NOTABLE_LOSS_OF_LABELS
        and _stands_out(_lost(tonight), lost, model.n, 1)
    ):
        yield Finding("labels_lost", model.name, value=_lost(tonight), reference=median(lost))
    yield from _prevalence(model, series, tonight)
    if shift and shift.psi > _NOTABLE_PSI and shift.p < _CHANCE:
        yield Finding("score_shift", model.name, value=shift.psi, p=shift.p)


def _lost(night: Night) -> float:
    without = night.model.rows_without_truth or 0
    return without / max(without + night.model.n, 1)


def _limit(tries: int) -> float:
    return -float(scipy.special.ndtri(_CHANCE / 2 / max(tries, 1)))


def _stands_out(share: float, usual: list[float], rows: float, tries: int) -> bool:
    """By the larger of the rows' own noise and the spread between runs. The arcsine evens that out for rare shares."""
    now, *before = (math.asin(math.sqrt(min(own, 1))) for own in (share, *usual))
    between_runs = pstdev(before) if len(before) >= _RUNS_FOR_A_SPREAD else 0.0
    error = max(0.5 / math.sqrt(rows), between_runs) * math.sqrt(1 + 1 / len(before))
    return abs(now - sum(before) / len(before)) > _limit(tries) * error


def _prevalence(model: Model, series: Series, tonight: Night) -> Iterator[Finding]:
    """Of the class that moved most."""
    earlier, now, moved = (
        [shares for night in series.usual if (shares := night.model.class_shares)],
        tonight.model.class_shares,
        {},
    )
    rows = min(model.groups or model.n, model.effective_n or model.n, *(night.model.n for night in series.usual))
    for label, share in now.items() if earlier else ():
        usual = [shares.get(label, 0.0) for shares in earlier]
        mean = sum(usual) / len(usual)
        if abs(share - mean) > _NOTABLE_SHIFT * min(mean, 1 - mean) and _stands_out(share, usual, rows, len(now)):
            moved[abs(share - mean)] = Finding("prevalence_shift", model.name, level=label, value=share, reference=mean)
    yield from [moved[max(moved)]] if moved else []


def _falls(e: Evaluation, model: Model, series: Series, tonight: Night) -> Iterator[Finding]:
    metric, record = e.primary_metric, task_of(e).metrics.get(e.primary_metric)
    sign, least = 1 if e.verdict.direction == "higher" else -1, FOR_A_FINDING.least(record, model, e.settings.margin)

    def fall(code: FindingCode, key: Key, tries: int) -> Finding | None:
        level, now = series.usual_track(key, tonight).previous, tonight.reading(key, tonight)
        if (
            level is None
            or now is None
            or sign * (level.value - now.value) <= max(least, _limit(tries) * level.noise(now))
        ):
            return None
        return Finding(code, model.name, metric, value=now.value, reference=level.value)

    if found := fall("baseline_fell" if model.name == e.settings.baseline else "metric_fell", Key(metric), 1):
        yield found
    pieces = [piece for piece in e.slices if piece.model == model.name]
    fallen = [
        replace(found, column=piece.column, level=piece.level, count=piece.n)
        for piece in pieces
        if (found := fall("slice_fell", Key(metric, f"{piece.column}={piece.level}"), len(pieces)))
    ]
    yield from sorted(fallen, key=lambda finding: -abs((finding.value or 0) - (finding.reference or 0)))

"""Which of an evaluation's metrics and tests the sections print."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.results import Contrast, Estimate, Evaluation, Model, Slice, Test
from reportgen.tasks import task_of

_ALL_PAIRS_UP_TO = 4
_BY_FOLD = ("fold_t", "fold_t_uncorrected", "t_5x2", "f_5x2")


def metrics_of(e: Evaluation, section: str) -> list[str]:
    """Without those that this kind of input cannot have."""

    def locked(id: str) -> bool:
        return all((model.metrics[id].reason or "").startswith("needs_") for model in e.models)

    task = task_of(e)
    printed = [metric.id for metric in task.suite if metric.section == section] if task.has_rows else []
    return [id for id in printed if id in e.leader.metrics and not locked(id)]


def target_tests(e: Evaluation) -> list[Test]:
    return [test for test in e.tests if "target" in test.terms]


def tests_by_fold(e: Evaluation) -> list[Test]:
    return _shown(e, [test for test in e.tests if test.test in _BY_FOLD])


def joint_tests(e: Evaluation) -> list[Test]:
    """Those between models, on the rows or over the data sets."""
    return _shown(e, [test for test in e.tests if len(test.models) > 1 and test.test not in _BY_FOLD])


def _shown(e: Evaluation, tests: Sequence[Test]) -> list[Test]:
    """For two models, all. For more, the primary metric and McNemar's; for many, only against the reference."""
    if len(e.models) > 2:
        tests = [test for test in tests if test.metric == e.primary_metric or test.test in ("mcnemar", "cochran_q")]
    if len(e.models) > _ALL_PAIRS_UP_TO:
        tests = [test for test in tests if e.verdict.reference in test.models]
    tests = [_oriented(e, test) for test in tests]
    kinds = list(dict.fromkeys((test.metric, test.test) for test in tests))
    return sorted(tests, key=lambda test: kinds.index((test.metric, test.test)))


def _oriented(e: Evaluation, test: Test) -> Test:
    others = [name for name in test.models if name != e.verdict.reference]
    return test.led_by(e.against_reference(others[0])[0]) if len(others) == 1 else test


class ChangedPart(NamedTuple):
    """A slice or, with no column, a class."""

    column: str | None
    level: str
    change: Contrast
    before: Estimate | None
    now: Estimate | None


def challenger(e: Evaluation) -> Model:
    """The model that the decision sets against the reference."""
    standing = e.verdict.standing(e.verdict.recommended or "") or e.verdict.standings[0]
    return e.model(standing.model)


def changed_parts(e: Evaluation) -> list[ChangedPart]:
    """The challenger's, with the significant falls first and then from the worst change to the best."""
    model, reference, records = challenger(e), e.model(e.verdict.reference), task_of(e).metrics
    theirs = {(piece.column, piece.level): piece.metrics for piece in e.slices if piece.model == reference.name}
    parts = [
        ChangedPart(
            piece.column,
            piece.level,
            own,
            theirs.get((piece.column, piece.level), {}).get(own.metric),
            piece.metrics.get(own.metric),
        )
        for piece in e.slices
        if piece.model == model.name
        for at, own in enumerate(piece.changes)
        if not at or _is_significant(e, own)
    ]
    for label, own in model.class_changes.items():
        # Of two classes, the negative one's recall is the specificity.
        id = "specificity" if e.positive_label not in (None, label) else own.metric
        before, now = (m.per_class.get(label, m.metrics).get(id) for m in (reference, model))
        parts.append(ChangedPart(None, label, own, before, now))

    def gain(part: ChangedPart) -> float:
        sign = records[part.change.metric].sign if part.change.metric in records else 1
        return sign * (part.change.difference.value or 0)

    return sorted(parts, key=lambda part: (not (gain(part) < 0 and _is_significant(e, part.change)), gain(part)))


def _is_significant(e: Evaluation, contrast: Contrast) -> bool:
    return contrast.p_adjusted is not None and contrast.p_adjusted < 1 - e.settings.confidence


def worst_first(e: Evaluation) -> list[Slice]:
    """The slices of the first model that the report shows, by their primary metric. Those that have none come last."""
    name, sign = e.focus.name, 1 if e.verdict.direction == "higher" else -1

    def merit(piece: Slice) -> float:
        value = piece.metrics[e.primary_metric].value if e.primary_metric in piece.metrics else None
        return float("inf") if value is None else sign * value

    return sorted((piece for piece in e.slices if piece.model == name), key=merit)

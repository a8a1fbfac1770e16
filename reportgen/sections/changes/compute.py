"""Each model against the reference: rows fixed and broken, and class by class."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.changes import change, reference_of, with_holm
from reportgen.analysis.design import counted_pair
from reportgen.analysis.estimates import rounded, whole
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import row_for_row
from reportgen.analysis.study import Study
from reportgen.metrics.labels import F1
from reportgen.metrics.samples import Sample
from reportgen.predictions import PAIRED_VIEW, Array
from reportgen.results import Changes, Contrast, Evaluation, Model, Relabelling, replace
from reportgen.sections.changes.matched import fine_curve, matched_points
from reportgen.stats.codes import densify, rows_by_code
from reportgen.stats.ranks import Distribution

_MOST_RELABELLINGS = 8
_MOST_QUANTILES = 200


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    """The reference is not yet known, so this only takes what will be needed of the ranking."""
    if len(study.models) > 1:
        judged.as_given.sample.once(fine_curve)
    return model


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    reference, classes = reference_of(study, evaluation), evaluation.classes

    def add(judged: Judged, _: Sample, model: Model) -> Model:
        if judged is reference or (pair := row_for_row(judged, reference)) is None:
            return model
        labelled = counted_pair(*pair)
        by_row = [own.view(PAIRED_VIEW) for own in labelled]
        if not study.task.labels:
            known = study.task.of_items and not by_row[0].rows.summary
            return replace(model, changes=item_changes(by_row[0], by_row[1], study.key[0].sign)) if known else model
        return replace(
            model,
            changes=changes(by_row[0], by_row[1], classes),
            class_changes=class_changes(*labelled, classes),
            matched=matched_points(*pair) if evaluation.design != "leave_one_out" else [],
        )

    return study.each(evaluation, Sample, add)


def changes(model: Judged, reference: Judged, classes: Sequence[str]) -> Changes:
    """In rows, whatever their weights. Under repeats, those of an average repeat."""
    now, before, counts = model.sample, reference.sample, model.sample.weighting.counts

    def count(rows: Array) -> int | float:
        return whole(float(np.count_nonzero(rows) if counts is None else counts[rows].sum()))

    wrong, was_wrong = now.wrong, before.wrong
    # Of reduced rows it is known only whether each model is right.
    known = model.task.positive_class or (model.task.one_label and not model.source.views)
    commonest = _relabellings(now, before, classes) if known else []
    return Changes(count(was_wrong & ~wrong), count(wrong & ~was_wrong), commonest)


def item_changes(model: Judged, reference: Judged, sign: int) -> Changes:
    """The items that got better and worse, and the spread of their differences."""
    weighting, differences = model.sample.weighting, model.sample.predicted - reference.sample.predicted
    worse, _, better = np.bincount(1 + sign * np.sign(differences.round(12)).astype(np.intp), weighting.counts, 3)
    steps = min(round(weighting.n), _MOST_QUANTILES)
    quantiles = Distribution(differences, weighting.counts).quantiles((np.arange(steps) + 0.5) / steps)
    return Changes(whole(float(better)), whole(float(worse)), quantiles=rounded(quantiles))


def _relabellings(now: Sample, before: Sample, classes: Sequence[str]) -> list[Relabelling]:
    moved, counts, shape = np.flatnonzero(now.predicted != before.predicted), now.weighting.counts, (len(classes),) * 3
    labels = [column[moved].astype(np.intp) for column in (now.truth, before.predicted, now.predicted)]
    codes, kinds = densify(np.ravel_multi_index(labels, shape))
    sizes = np.bincount(codes, None if counts is None else counts[moved])
    top = np.argsort(-sizes, kind="stable")[:_MOST_RELABELLINGS]
    return [
        Relabelling(classes[truth], classes[was], classes[is_now], whole(size))
        for truth, was, is_now, size in zip(*np.unravel_index(kinds[top], shape), sizes[top].tolist(), strict=True)
    ]


def class_changes(model: Judged, reference: Judged, classes: Sequence[str]) -> dict[str, Contrast]:
    """In recall, or for labels that do not exclude each other in F1. Classes where nothing changed are left out."""
    now, before = model.sample, reference.sample
    if model.task.one_label:
        accuracy, (own, theirs) = (
            model.task.metrics["accuracy"],
            (m.view(PAIRED_VIEW).sample for m in (model, reference)),
        )
        touched = np.unique(own.truth[own.wrong != theirs.wrong]).astype(int).tolist()
        rows = rows_by_code(now.truth.astype(np.intp))
        their_rows = rows_by_code(before.truth.astype(np.intp)) if now.rows.summary else rows
        pairs = {k: (model.on(rows[k], scores=False), reference.on(their_rows[k], scores=False)) for k in touched}
        found = {classes[k]: replace(change(*pair, accuracy), metric="recall") for k, pair in pairs.items()}
    else:
        moved = np.flatnonzero((now.predicted != before.predicted).any(axis=0)).tolist()
        found = {classes[k]: change(model.of_class(k), reference.of_class(k), F1) for k in moved}
    return dict(zip(found, with_holm(list(found.values())), strict=True))

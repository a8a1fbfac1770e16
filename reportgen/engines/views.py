"""Each model's reduced rows, and the other cuts of them that slices, the timeline and exact pairs need."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.labelling import judge_all
from reportgen.analysis.settings import context_of, settings_of
from reportgen.engines.cells import Cells, Grades, ManyClasses, Quantities, TwoClasses
from reportgen.engines.layout import Layout
from reportgen.engines.reduction import Reducer
from reportgen.engines.tables import Expression, nw, refuse
from reportgen.options import Options
from reportgen.predictions import JOINT_VIEW, PAIRED_VIEW, TIME_VIEW, Array, Factor, ModelPredictions, Predictions, Rows
from reportgen.reading.sources.arrow import to_numpy
from reportgen.tasks import task_of

_MOST_JOINT_LEVELS = 2000


def reduced_models(read: Predictions, layout: Layout, options: Options) -> list[ModelPredictions]:
    rarest = np.bincount(read.models[0].rows.truth, minlength=2).min() if task_of(read).positive_class else 0
    reducer = Reducer(layout, len(read.models) > 1, options.period, layout.rows * rarest / len(read.models[0].rows))
    all_cells = _cells(read, layout)
    if task_of(read).positive_class:
        _set_thresholds(all_cells, read, layout, options)
    shared = _joint(read, layout)
    paired = _paired(all_cells, read, reducer)
    models = []
    for at, (cells, model) in enumerate(zip(all_cells, read.models, strict=True)):
        rows, views = reducer.rows(cells, at, {}, 1, "")[0], shared | ({PAIRED_VIEW: paired[at]} if paired else {})
        for position, (name, slicer) in enumerate(layout.slicers.items()):
            own, found = reducer.rows(cells, at, {"level": nw.col(f"by{position}")}, slicer.size, f" by {name}")
            views[name] = replace(own, by={name: slicer.levels(found["level"])})
        if layout.dated:
            dated, periods = reducer.periods
            own, found = dated.rows(cells, at, {"period": nw.col("period")}, periods, " by period")
            views[TIME_VIEW] = replace(own, times=to_numpy(found["time_max"]))
        models.append(
            replace(
                model,
                rows=rows,
                views=views,
                threshold=cells.threshold,
                row_names=None,
                rows_without_truth=layout.without_truth,
                rows_without_prediction=layout.without_prediction,
            )
        )
    _check_pairing([model.rows for model in models])
    return models


def _cells(read: Predictions, layout: Layout) -> list[Cells]:
    task, found = task_of(read), list[Cells]()
    for at, model in enumerate(read.models):
        if task.positive_class:
            found.append(TwoClasses(model, at))
        elif task.labels:
            found.append(ManyClasses(model, at, _right(layout, at), len(read.classes)))
        else:
            found.append(Grades(model, at, read.measures[0].right_or_wrong) if task.of_items else Quantities(model, at))
    return found


def _right(layout: Layout, position: int) -> Expression:
    truths, labels, types = layout.codes["truth"], layout.codes[f"label{position}"], layout.frame.collect_schema()
    both = truths | labels
    if (
        types["truth"] == types[f"label{position}"]
        and len(set(both.values())) == len(both)
        and truths.items() <= both.items()
    ):
        return nw.col("truth") == nw.col(f"label{position}")
    first, second = (
        nw.col(name).replace_strict(list(own), list(own.values()), default=-1, return_dtype=nw.Int64)
        for name, own in (("truth", truths), (f"label{position}", labels))
    )
    return first == second


def _set_thresholds(all_cells: Sequence[Cells], read: Predictions, layout: Layout, options: Options) -> None:
    """A threshold in use must be an edge of the bins. One that is tuned needs a pass of its own first."""
    context = context_of(read, settings_of(read, options))
    tuned = any(not isinstance(own, float) for own in options.thresholds) or any(
        m.score_kind == "other" and m.rows.predicted is None for m in read.models
    )
    if tuned:
        plain = Reducer(replace(layout, group=None, dated=False), False, None)
        read = replace(
            read,
            models=tuple(
                replace(m, rows=plain.rows(all_cells[at], at, {}, 1, " to tune on")[0])
                for at, m in enumerate(read.models)
            ),
        )
    for cells, judged in zip(all_cells, judge_all(read, options, context), strict=True):
        cells.threshold = judged.threshold


def _paired(all_cells: Sequence[Cells], read: Predictions, reducer: Reducer) -> list[Rows]:
    """Rows by their truth and by how each model did, so that McNemar's counts are exact."""
    outcomes = {f"outcome{at}": cells.outcome for at, cells in enumerate(all_cells)}
    if len(outcomes) < 2 or any(own is None for own in outcomes.values()):
        return []
    found, task = (
        reducer.tally({"truth": nw.col("truth"), **outcomes}, "Counting where the models differ"),
        task_of(read),
    )
    truth, counts = reducer.classes("truth", found["truth"]), to_numpy(found["n"]).astype(float)
    rows = []
    for outcome in (to_numpy(found[name]) for name in outcomes):
        if task.of_items:
            rows.append(Rows(truth * 0.0, outcome * 1.0, counts=counts, values=outcome[:, None] * 1.0))
        elif task.positive_class:
            rows.append(Rows(truth == 1, outcome == 1, counts=counts))
        else:
            rows.append(Rows(truth, np.where(outcome, truth, (truth + 1) % len(read.classes)), counts=counts))
    return rows


def _joint(read: Predictions, layout: Layout) -> dict[str, Rows]:
    """For the odds ratios of the `--by` columns. Where there are none to give, one row only names the columns."""
    if not layout.slicers:
        return {}
    model, levels = read.models[0], math.prod(slicer.size for slicer in layout.slicers.values())
    if not task_of(read).positive_class or levels > _MOST_JOINT_LEVELS * (1 if layout.group else 100):
        by: dict[str, Factor | Array] = {name: Factor(np.zeros(1, int), ("",)) for name in layout.slicers}
        return {JOINT_VIEW: replace(model.rows[:1], by=by, groups=None, times=None)}
    truth = replace(layout, frame=layout.frame.with_columns(label0=nw.col("truth")), dated=False)
    cells = TwoClasses(replace(model, name="the truth", rows=Rows(model.rows.truth, model.rows.truth)), 0)
    cut = {f"level{at}": nw.col(f"by{at}") for at in range(len(layout.slicers))}
    rows, found = Reducer(truth, False, None).rows(cells, 0, cut, 1, " by all columns")
    by = {name: slicer.levels(found[key]) for key, (name, slicer) in zip(cut, layout.slicers.items(), strict=True)}
    return {JOINT_VIEW: replace(rows, by=by)}


def _check_pairing(models: Sequence[Rows]) -> None:
    """Each model's query must have put the same rows into each bucket."""
    masses = [np.bincount(own.buckets, own.mass) for rows in models if rows.summary and (own := rows.summary.buckets)]
    if any(own.shape != masses[0].shape or not np.allclose(own, masses[0], rtol=1e-9) for own in masses):
        refuse("a frame that gives its rows in another order each time. Write it to a file first, or cache it")

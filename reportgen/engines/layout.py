"""All models' rows as one frame with known columns, and without the rows that cannot be judged.

truth; label0, score0 for each model; weight; bucket; by0 for each `--by` column; seconds.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

import numpy as np

from reportgen.engines import recipes
from reportgen.engines.sampling import Sample, id_column
from reportgen.engines.slicing import Slicer, slicer
from reportgen.engines.tables import Expression, Frame, among, fetch, nw, refuse
from reportgen.errors import InputError
from reportgen.options import NONE, Options
from reportgen.predictions import Array, ModelPredictions, Predictions
from reportgen.reading.vocabulary import names_a_group
from reportgen.reading.wording import quoted
from reportgen.tasks import task_of


@dataclass
class Layout:
    frame: Frame = None
    codes: dict[str, dict[object, float]] = field(default_factory=dict)
    """For columns of many classes, which stay as they are in the engine: each label's class."""
    slicers: dict[str, Slicer] = field(default_factory=dict)
    group: str | None = None
    weighted: bool = False
    dated: bool = False
    rows: int = 0
    without_truth: int = 0
    without_prediction: int = 0
    weightless: int = 0
    unlabelled: bool = False
    """Whether some label stands for no value."""
    uneven: bool = False
    """Whether one model lacks a row that another has."""


@dataclass(frozen=True)
class _Part:
    """The models that share the rows of one table."""

    sample: Sample
    roles: dict[str, list[str]]
    models: dict[int, ModelPredictions]
    chosen: Expression | None
    """Their rows, in a table that has a column of models."""


def lay_out(
    samples: Sequence[Sample], read: Predictions, options: Options, read_strictly: Callable[[], object]
) -> Layout:
    """`read_strictly` reads the samples again, and refuses missing predictions as the usual reader does."""
    parts, layout = _parts(samples, read), Layout()
    frames = [_columns(part, read, options, layout, first=part is parts[0], joined=len(parts) > 1) for part in parts]
    frame, layout.rows = (frames[0], samples[0].table.rows) if len(parts) == 1 else _joined(frames)
    complete = [nw.col(f"has{at}") for at in range(len(read.models))]
    if any(_may_lack(part, layout) for part in parts):
        _count_gaps(frame, complete, layout)
        if layout.without_prediction and not options.drop_missing:
            _refuse_missing(parts, read, layout.without_prediction, read_strictly)
        if layout.uneven:
            refuse("models that lack predictions for different rows. Filter those out first")
        frame = frame.filter(reduce(and_, complete, nw.col("judged") & nw.col("weighs")))
    layout.frame = frame
    return layout


def _parts(samples: Sequence[Sample], read: Predictions) -> list[_Part]:
    parts: dict[object, _Part] = {}
    for at, model in enumerate(read.models):
        sample, file = next(own for own in zip(samples, read.inputs, strict=True) if own[0].table.file == model.file)
        column, level, chosen = next(iter(file.roles.get("model_column", ())), None), None, None
        if column is not None and len(sample.census[column].labels or ()) != 1:
            level = tuple(sample.raw(column).take(model.rows.positions).unique().to_pylist())
            chosen = among(sample.table.raw(column), level)
        parts.setdefault((model.file, level), _Part(sample, file.roles, {}, chosen)).models[at] = model
    return list(parts.values())


def _expressions(part: _Part, read: Predictions, layout: Layout) -> dict[str, Expression]:
    sample, task, found = part.sample, task_of(read), dict[str, Expression]()

    def labels(key: str, name: str, model: ModelPredictions, values: Array) -> tuple[Expression, Expression]:
        assert model.rows.positions is not None
        meanings = recipes.meanings(sample, name, model.rows.positions, values, read.classes)
        raw, absent = sample.table.raw(name), [own for own in sample.census[name].labels or () if own not in meanings]
        layout.unlabelled |= bool(absent)
        if task.labels and not task.positive_class:
            layout.codes[key] = meanings
        return raw if key in layout.codes else recipes.looked_up(raw, meanings), ~among(raw, absent)

    def numbers(names: Sequence[str], model: ModelPredictions, values: Array) -> tuple[Expression, Expression]:
        assert model.rows.positions is not None
        own = recipes.number(sample, names, model.rows.positions, values)
        return own, own.is_finite().fill_null(False)

    first = next(iter(part.models.values()))
    if task.of_items:
        found["truth"], found["judged"] = nw.lit(0), nw.lit(True)
    elif task.labels:
        found["truth"], found["judged"] = labels("truth", part.roles["truth"][0], first, first.rows.truth)
    else:
        found["truth"], found["judged"] = numbers(part.roles["truth"], first, first.rows.truth)
    for at, model in part.models.items():
        predicted, scores, known = model.rows.predicted, model.rows.scores, []
        names = model.columns.get("grade") or model.columns.get("pred", [])
        if predicted is not None:
            coded = task.labels or (
                task.of_items and sample.census[names[0]].labels is not None and len(set(predicted.tolist())) < 50
            )
            found[f"label{at}"], has = (
                labels(f"label{at}", names[0], model, predicted) if coded else numbers(names[:1], model, predicted)
            )
            known.append(has)
        if scores is not None:
            found[f"score{at}"], has = numbers(model.columns["score"], model, scores)
            known.append(has)
        found[f"has{at}"] = reduce(and_, known)
    return found


def _columns(part: _Part, read: Predictions, options: Options, layout: Layout, *, first: bool, joined: bool) -> Frame:
    table, found = part.sample.table, _expressions(part, read, layout)
    id = id_column(table, options)
    if joined:
        if id is None:
            refuse("models in several files or rows without an id. Name that with --id, or give each model a column")
        found["id"] = table.raw(id)
    if first:
        found |= _design(part, options, layout, id if joined else None)
    frame = table.frame if part.chosen is None else table.frame.filter(part.chosen)
    return frame.with_columns(**found).select(*found)


def _design(part: _Part, options: Options, layout: Layout, id: str | None) -> dict[str, Expression]:
    sample, table, roles = part.sample, part.sample.table, part.roles
    # People may come twice in all rows and never in the sample.
    people = [n for n in sample.names if names_a_group(n) and sample.column(n).distinct > sample.drawn / 2]
    layout.group = next(iter(roles.get("group") or (people if options.group != NONE else ())), None)
    found = {"bucket": nw.col(table.hashed(id)), "weighs": nw.lit(True)}
    if layout.group is not None:
        found["bucket"] = (
            nw.when(table.raw(layout.group).is_null())
            .then(found["bucket"])
            .otherwise(nw.col(table.hashed(layout.group)))
        )
        found["group"] = table.raw(layout.group)
    if "weight" in roles:
        census = sample.census[roles["weight"][0]]
        layout.weighted = census.low != census.high
        found["weight"] = table.number(roles["weight"][0])
        found["weighs"] = found["weight"] > 0
    if "time" in roles:
        layout.dated, found["seconds"] = True, _seconds(sample, roles["time"][0], next(iter(part.models.values())))
    for at, name in enumerate(roles.get("by", ())):
        layout.slicers[name] = slicer(sample, name, options)
        found[f"by{at}"] = layout.slicers[name].key
    return found


def _seconds(sample: Sample, name: str, model: ModelPredictions) -> Expression:
    column, times = sample.column(name), np.asarray(model.rows.times)
    if column.numeric:
        scale = np.nanmedian(column.loose_numbers[model.rows.positions] / times)
        if np.isclose(np.log10(scale) % 3, 0):
            return sample.table.number(name) / round(scale)
    elif all(re.match(r"\d{4}-\d\d-\d\d|$", text) for text in column.texts(np.arange(min(len(column), 1000)))):
        return sample.table.seconds(name)
    return refuse(f"dates written as in {quoted(name)}: they must be dates, ISO 8601 or Unix times")


def _joined(frames: Sequence[Frame]) -> tuple[Frame, int]:
    frame, sizes = (
        frames[0],
        [fetch(own.select(nw.len()), "Counting each model's rows")["len"][0].as_py() for own in frames],
    )
    for at, other in enumerate(frames[1:], 1):
        frame = frame.join(other.rename({"truth": f"truth{at}"}).drop("judged"), on="id")
    differ = reduce(lambda a, b: a | b, (nw.col("truth") != nw.col(f"truth{at}") for at in range(1, len(frames))))
    counts = frame.with_columns(differ=(differ & nw.col("judged")).cast(nw.Int64)).select(
        nw.len(), nw.col("differ").sum()
    )
    (found,) = fetch(counts, "Pairing the models' rows").to_pylist()
    if set(sizes) != {found["len"]}:
        refuse("models that were tested on different rows, or ids that come twice")
    if found["differ"]:
        raise InputError(f"The truth differs between the models' rows for {int(found['differ']):,} ids. Mend it.")
    return frame, found["len"]


def _may_lack(part: _Part, layout: Layout) -> bool:
    used = [n for role in ("truth", "pred", "score", "grade", "weight") for n in part.roles.get(role, ())]
    censuses = [part.sample.census.get(name) for name in used]
    weightless = "weight" in part.roles and part.sample.census[part.roles["weight"][0]].low == 0
    return layout.unlabelled or weightless or any(census is None or census.odd for census in censuses)


def _count_gaps(frame: Frame, complete: Sequence[Expression], layout: Layout) -> None:
    keys = {"judged": nw.col("judged"), "weighs": nw.col("weighs")} | {
        f"has{at}": own for at, own in enumerate(complete)
    }
    for kind in fetch(frame.select(**keys).group_by(*keys).agg(nw.len()), "Counting missing values").to_pylist():
        has = {kind[f"has{at}"] for at in range(len(complete))}
        if not kind["judged"]:
            layout.without_truth += kind["len"]
        elif not kind["weighs"]:
            layout.weightless += kind["len"]
        elif False in has:
            layout.without_prediction += kind["len"]
            layout.uneven |= True in has
    layout.rows -= layout.without_truth + layout.weightless + layout.without_prediction


def _refuse_missing(parts: Sequence[_Part], read: Predictions, count: int, read_strictly: Callable[[], object]) -> None:
    for part in parts:
        own = _expressions(part, read, Layout())
        lacking = own["judged"] & ~reduce(and_, (own[f"has{at}"] for at in part.models))
        part.sample.add(lacking if part.chosen is None else lacking & part.chosen)
    try:
        read_strictly()
    except InputError as error:
        # The reader could count only the sample's.
        raise InputError(re.sub(r"(such rows(?: out)?) \([\d,]+\)", rf"\1 ({count:,})", str(error))) from None
    raise InputError(f"{count:,} rows have no prediction. To leave them out, give --drop-missing.")

"""Which columns are predictions, and which of them belong to one model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Rows
from reportgen.reading.roles.candidates import Candidate, Inspector, Slot, alike, is_code_of
from reportgen.reading.roles.label_sets import holds_flags, label_sets
from reportgen.reading.roles.likeness import agreement, as_numbers, hits, is_same_score
from reportgen.reading.sources.files import Declared
from reportgen.reading.sources.raw import NUMBERED
from reportgen.reading.table.column import Column, is_discrete, stack
from reportgen.reading.vocabulary import (
    LOG_PROBABILITY,
    MARGIN,
    PROBABILITY,
    SIDELINES,
    TARGET,
    TRUTH,
    parse_name,
    squash,
)
from reportgen.reading.wording import listed, quoted
from reportgen.stats.arrays import parted, sample

_MANY_TEXTS = 10
_ROWS_TO_JUDGE = 50
type Models = dict[str, list[Candidate]]
"""By what their names say beside the role. The key is empty for plain names such as `y_pred`."""


class Bound(NamedTuple):
    column: Column
    share: float | None
    """Of the truths that should lie under it, if that is known."""


@dataclass(frozen=True)
class Output:
    """One model's columns."""

    name: str
    pred: Column | None = None
    score: Column | None = None
    about: str | None = None
    """The class that a lone score's name speaks of."""
    bounds: tuple[Bound, ...] = ()
    measured: Rows | None = None
    """For graded items and queries: the values of all rows of the table, of which `pred` is the first."""
    role: str = "pred"
    """What provenance calls `pred`."""

    @property
    def columns(self) -> dict[str, list[str]]:
        columns = {role: c.sources for role, c in ((self.role, self.pred), ("score", self.score)) if c is not None}
        for at, (column, share) in enumerate(self.bounds):
            if column is not self.pred:
                columns.setdefault("lower" if (at == 0 if share is None else share < 0.5) else "upper", []).append(
                    column.name
                )
        return columns


def find_outputs(
    inspector: Inspector,
    free: Sequence[str],
    options: Options,
    declared: Sequence[Declared],
    truth_apart: bool,
    forecasts: bool = False,
) -> list[Output]:
    """`free`: the columns that have no role yet. `truth_apart`: whether the truth is in a file of its own.

    `forecasts`: whether the layout is a forecasting tool's, which calls its columns after the models.
    """
    if declared:
        outputs = [_declared(inspector, *model) for model in declared]
    elif options.pred or options.score:
        outputs = _named_by_options(inspector, options)
    else:
        free = [name for name in free if name not in options.by or not parse_name(name).vague]
        outputs = _named_by_themselves(inspector, free) or _unnamed(inspector, free, truth_apart, forecasts)
        if len(outputs) <= 1:
            lone = _with_plain_label(inspector, outputs[0] if outputs else Output(""), free)
            outputs = [lone] if lone.columns else []
        _check_not_ranked_guesses(inspector, outputs)
    if not outputs:
        raise InputError(
            f"{inspector.table.file}: no column's name says that it is a prediction. Name it with --pred (labels or "
            f"values) or --score. {inspector.table.contents}"
        )
    outputs = [_filled(output) for output in outputs]
    return [_as_sets(output, inspector.truth) for output in outputs] if inspector.multilabel else outputs


def _check_not_ranked_guesses(inspector: Inspector, outputs: Sequence[Output]) -> None:
    """Two models agree now and then. A model's first and second guesses never do."""
    guesses = [output.pred for output in outputs[:2] if output.pred is not None and not output.pred.bracketed]
    if len(guesses) < 2 or len(guesses[0]) < _ROWS_TO_JUDGE or not inspector.labels or inspector.multilabel:
        return
    if all(map(inspector.meets, guesses)) and len(inspector.keys) > 2 and not hits(*guesses).any():
        first, second = (quoted(column.name) for column in guesses)
        raise InputError(
            f"{inspector.table.file}: {first} and {second} differ in every row, as one model's first and second "
            f"guesses do. Give --pred {first} or, if they are models, each with a --pred of its own."
        )


def _filled(output: Output) -> Output:
    columns = [column for column in (output.pred, output.score) if column is not None]
    if all(column.empty for column in columns):
        raise InputError(f"{columns[0].title} is empty in every row. Check the step that wrote the predictions.")
    pred, score = (None if column is None or column.empty else column for column in (output.pred, output.score))
    return replace(output, pred=pred, score=score)


def _declared(inspector: Inspector, name: str, pred: str | None, score: str | None) -> Output:
    given = {slot: inspector.table[column] for slot, column in (("pred", pred), ("score", score)) if column is not None}
    # The caller chose these names for models, so they speak of no class.
    return _output(inspector, [replace(inspector.candidate(c, slot), about=None) for slot, c in given.items()], name)


def _named_by_options(inspector: Inspector, options: Options) -> list[Output]:
    def given(names: Sequence[str], slot: Slot) -> list[Candidate]:
        return inspector.candidates([inspector.table.require(name, f"--{slot}") for name in dict.fromkeys(names)], slot)

    preds, scores = given(options.pred, "pred"), given(options.score, "score")
    if len(preds) != len(scores) or any(p.slot == s.slot for p, s in zip(preds, scores, strict=True)):
        return [_output(inspector, [member]) for member in preds + scores]
    order = [pred.name.qualifier for pred in preds]
    if sorted(order) == sorted(score.name.qualifier for score in scores):
        scores.sort(key=lambda score: order.index(score.name.qualifier))
    return [_output(inspector, pair) for pair in zip(preds, scores, strict=True)]


def _named_by_themselves(inspector: Inspector, free: Sequence[str]) -> list[Output]:
    found = inspector.candidates(free)
    found = [member for member in found if not inspector.is_about_a_prediction(member)] or found
    labels = [member.column for member in found if member.slot == "pred"]
    honest = [member for member in found if not _is_of_true_class(inspector, member, labels)]
    models = _believable(inspector, _by_model(inspector, honest))
    if len(models) == 2 and "" in models:
        first, second = ({member.slot for member in members} for members in models.values())
        if first.isdisjoint(second):
            models = {"": [member for members in models.values() for member in members]}
    return [_output(inspector, members) for members in models.values()]


def _is_of_true_class(inspector: Inspector, member: Candidate, labels: Sequence[Column]) -> bool:
    """`prob_true` and `target_prob` may be the true class's probability, which does not give the predicted labels."""
    score, name = member.column, parse_name(member.column.name)
    if member.slot != "score" or score.bracketed or inspector.multilabel or not name.has(TRUTH | TARGET - {"y"}):
        return False
    if not labels or any(_gives(score, [label]) for label in labels):
        return False
    right = hits(labels[0], inspector.truth)
    return name.has(TRUTH) or (not right.all() and np.array_equal(score.loose_numbers >= 0.5, right))


def _by_model(inspector: Inspector, found: Sequence[Candidate]) -> Models:
    subject = parse_name(inspector.truth.name).qualifier
    # Beside `pred_price`, `pred_size` predicts another column, and so does `y_pred_log` beside `y_true_log`.
    names = map(parse_name, inspector.table.names)
    other_subjects = {name.qualifier for name in names if name.role == "truth" or (subject and not name.predictive)}
    on_subject = any(member.name.qualifier == subject for member in found)
    models: Models = {}
    for member in found:
        model = "" if member.name.qualifier == subject else member.name.qualifier
        if not (on_subject and model and model in other_subjects):
            models.setdefault(model, []).append(member)
    return models


def _believable(inspector: Inspector, models: Models) -> Models:
    """Without the likes of `credit_score`, where there are surer predictions."""
    plain = models.get("", [])
    labels = [member.column for member in plain if member.slot == "pred"]

    def vague(members: Sequence[Candidate]) -> bool:
        return all(member.name.vague and not member.column.parts for member in members)

    def wanted(score: Column) -> bool:
        return len(labels) == len(plain) and not inspector.quantity and (score.within_one or _gives(score, labels))

    def sideline(model: str) -> bool:
        words = {word for word in model.split("_") if not word.isdigit()}
        return bool(words) and words <= SIDELINES and any(member.slot == "pred" for member in models[model])

    if not models.keys().isdisjoint(("", "mean", "median")):
        models = {model: members for model, members in models.items() if not sideline(model)}
    surer = any(not vague(members) for members in models.values())
    if plain and surer and vague(plain) and all(_is_unrelated(member.column, inspector.truth) for member in plain):
        # As a `score` or a `margin` is, that has nothing to do with the task.
        models, plain = {model: members for model, members in models.items() if model}, []
    if not plain and all(map(vague, models.values())):
        return models
    return {
        model: members
        for model, members in models.items()
        if not model or not vague(members) or all(wanted(member.column) for member in members)
    }


def _is_unrelated(column: Column, truth: Column) -> bool:
    comparable = not column.bracketed and len(column) >= _ROWS_TO_JUDGE and as_numbers(truth) is not None
    return comparable and agreement(column, truth) < 3 / math.sqrt(min(len(truth), 20_000))


def _gives(score: Column, labels: Sequence[Column]) -> bool:
    """Whether a threshold on the score gives the predicted labels."""
    if len(labels) != 1 or not score.numeric or not is_discrete(labels[0]) or len(labels[0].factor.levels) != 2:
        return False
    return parted(*(score.loose_numbers[labels[0].factor.codes == code] for code in (0, 1)))


def _unnamed(inspector: Inspector, free: Sequence[str], truth_apart: bool, forecasts: bool) -> list[Output]:
    """Where no name says so, the other columns are predictions only if all of them look it."""
    if not (truth_apart or forecasts) and parse_name(inspector.truth.name).role != "truth":
        return []
    names = [name for name in free if parse_name(name).role in (None, "target")]
    # A submission's column is called as the truth is, but so is a copy of the truth.
    same = [name for name in free if squash(name) == squash(inspector.truth.name)]
    if same and set(names) - set(same) and inspector.is_truth_again(inspector.table[same[0]]):
        same, names = [], [name for name in names if name not in same]
    columns = inspector.table.columns(same or names[:200])
    if truth_apart and len(names) > 1 and names[0] == NUMBERED.format(1):
        columns = [stack(inspector.table.columns(names), None)]
    prose = [c for c in columns if not (c.numeric or c.bracketed or inspector.meets(c)) and c.distinct > _MANY_TEXTS]
    columns = [column for column in columns if column not in prose and not _counts_rows(column)] or columns
    if not (truth_apart and len(columns) == 1) and not all(map(inspector.looks_predicted, columns)):
        return []
    return [_output(inspector, [inspector.candidate(column, "pred", names)]) for column in columns]


def _counts_rows(column: Column) -> bool:
    return column.numeric and len(column) > _MANY_TEXTS and bool((np.diff(column.loose_numbers) == 1).all())


def _with_plain_label(inspector: Inspector, output: Output, free: Sequence[str]) -> Output:
    """Beside the truth, `response` is the prediction. So is `Label`, if the score is of no use without one."""
    if output.pred is not None:
        return output
    score, namesake = output.score, squash(inspector.truth.name)
    needed = score is None or (score.numeric and (len(inspector.keys) > 2 or not (score.loose_numbers < 0.5).any()))
    names = {"response", namesake, "label"} if needed else {"response", namesake}
    columns = inspector.table.columns([name for name in free if squash(name) in names])
    labels = [
        column for column in columns if inspector.slot(column, "pred") == "pred" and inspector.looks_predicted(column)
    ]
    if len(labels) != 1 or (
        inspector.is_truth_again(labels[0]) and (score is None or squash(labels[0].name) == namesake)
    ):
        return output
    if score is not None and score.numeric and not needed and not _gives(score, labels):
        return output
    return replace(output, pred=labels[0])


def _output(inspector: Inspector, members: Sequence[Candidate], name: str | None = None) -> Output:
    """The best column of labels and the best of scores, among those of one model."""
    preds = [member.column for member in members if member.slot == "pred"]
    scores = [member for member in members if member.slot == "score"]
    if len(preds) > 1 and any(map(inspector.meets, preds)):
        # Weka's `prediction` stands beside its `predicted`, and is a confidence.
        scores += [inspector.candidate(pred, "score") for pred in preds if pred.numeric and not inspector.meets(pred)]
        preds = [pred for pred in preds if inspector.meets(pred)]
    if any(not alike(preds[0], other) for other in preds[1:]):
        names = listed(pred.name for pred in preds)
        raise InputError(f"{inspector.table.file}: any of {names} could be the prediction. Name them with --pred.")
    output = Output(name or _title(members), preds[0] if preds else None)
    scores = [score for score in scores if not (preds and is_code_of(preds[0], score.column))]
    best = min(scores, key=_preference, default=None)
    if best and (rivals := [score for score in scores if score is not best and _are_rivals(best, score)]):
        names = listed(score.column.name for score in (best, *rivals))
        raise InputError(f"{inspector.table.file}: any of {names} could be the score. Name one or more with --score.")
    return output if best is None else replace(output, score=best.column, about=best.about)


def _are_rivals(best: Candidate, other: Candidate) -> bool:
    """Whether two scores that are named as one model's say different things."""
    first, second = best.column, other.column
    if first.bracketed and second.bracketed and first.vectors is not None and second.vectors is not None:
        tops = [sample(vectors).argmax(axis=1) for vectors in (first.vectors, second.vectors)]
        return _preference(best) == _preference(other) and bool(np.mean(tops[0] == tops[1]) < 0.9)
    if first.bracketed or not (first.numeric and second.numeric) or first.empty or second.empty:
        return False
    return not (other.name.vague and first.within_one and not second.within_one) and not is_same_score(first, second)


def _title(members: Sequence[Candidate]) -> str:
    shared = {member.name.qualifier for member in members}
    return members[0].title if len(members) == 1 or len(shared) > 1 or shared == {""} else shared.pop()


def _preference(member: Candidate) -> tuple[bool, ...]:
    """A score for each class before a confidence, and probabilities before logits."""
    column, name = member.column, member.name
    kind = not name.has(PROBABILITY), name.has(MARGIN | LOG_PROBABILITY), not column.within_one
    return column.empty, not column.bracketed, not column.numeric, *kind, not column.headers


def _as_sets(output: Output, truth: Column) -> Output:
    if output.pred is None or output.pred.parts or (holds_flags(output.pred) and not truth.open_ended):
        return output
    return replace(output, pred=label_sets(output.pred))


type Answer = tuple[Column, Output]
"""A truth, and one model's predictions of it."""


def columns_of(outputs: Iterable[Output]) -> list[Column]:
    return [column for output in outputs for column in (output.pred, output.score) if column is not None]

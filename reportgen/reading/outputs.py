"""Which columns are predictions, and which of them belong to one model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import msgspec
import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.arrays import has_fraction, parted
from reportgen.reading.column import Column, stack
from reportgen.reading.families import Family, class_families, class_named, label_families
from reportgen.reading.labels import loose_key
from reportgen.reading.numerals import MAYBE_LABELS, MISSING
from reportgen.reading.sources import Declared
from reportgen.reading.table import Table
from reportgen.reading.truth import holds_flags, is_discrete, label_sets, unclaimed
from reportgen.reading.vocabulary import MARGIN, PRED, PROBABILITY, Name, parse_name, squash
from reportgen.reading.wording import listed, some
from reportgen.results import Note

_MANY_TEXTS = 10
_CODES = frozenset({"id", "ids", "idx", "index"})
Slot = Literal["pred", "score"]


@dataclass(frozen=True)
class Output:
    """One model's columns."""

    name: str
    pred: Column | None = None
    score: Column | None = None
    about: str | None = None
    """The class that a lone score's name speaks of."""

    @property
    def columns(self) -> dict[str, list[str]]:
        return {role: c.sources for role, c in (("pred", self.pred), ("score", self.score)) if c is not None}


@dataclass(frozen=True)
class _Candidate:
    column: Column
    slot: Slot
    name: Name
    """Without the class that it speaks of."""
    title: str
    about: str | None = None


class _Finder:
    def __init__(self, table: Table, truth: Column, options: Options) -> None:
        self.table, self.truth, self.options = table, truth, options
        self.multilabel = isinstance(truth.cells, np.ndarray) and truth.cells.ndim == 2
        regression = options.task == "regression" or (not self.multilabel and not is_discrete(truth))
        self.labels: Sequence[str] = truth.headers or ()
        if not self.multilabel and not regression:
            unusable = MISSING - MAYBE_LABELS
            self.labels = [level for level in truth.factor.levels if level.casefold() not in unusable]
        self.keys = {loose_key(label) for label in self.labels} - MISSING
        self.quantity = regression or (not self.multilabel and truth.numeric and len(self.keys) > 2)
        """Whether a predicted number may be meant as a value of the truth, and not as a score."""

    def families(self, names: Sequence[str]) -> list[Family]:
        if not self.labels or len(names) < 2:
            return []
        if self.multilabel:
            return label_families(self.table, names, self.labels)
        surely = [label for label in self.labels if label.casefold() not in MISSING]
        found = class_families(self.table, names, self.truth, self.labels)
        return found or (class_families(self.table, names, self.truth, surely) if surely != self.labels else [])

    def candidates(self, names: Sequence[str], slot: Slot | None = None) -> list[_Candidate]:
        """`slot`: what an option has called these columns. Without it, their names must speak for them."""
        families = self.families(names)
        found = [
            _Candidate(f.matrix, self.slot(f.matrix, slot or "pred"), f.pattern.name, f.pattern.stem or f.matrix.name)
            for f in families
        ]
        taken = {name for family in families for name in family.matrix.parts}
        single = [name for name in names if name not in taken and (slot or parse_name(name).predictive)]
        for column in self.table.columns(single):
            found.append(self.candidate(column, slot or parse_name(column.name).role, single))
        return sorted(found, key=lambda candidate: names.index(candidate.column.sources[0]))

    def candidate(self, column: Column, called: str | None, siblings: Sequence[str] = ()) -> _Candidate:
        found = _Candidate(column, self.slot(column, called), parse_name(column.name), column.name)
        lone = found.slot == "score" and not column.bracketed and not self.multilabel and len(self.keys) <= 2
        if lone and (named := class_named(column.name, self.labels, siblings)):
            return replace(found, about=named[0], name=named[1].name)
        return found

    def slot(self, column: Column, called: str | None) -> Slot:
        if self.multilabel:
            return (
                "pred"
                if called != "score" and (column.vectors is None or not has_fraction(column.vectors))
                else "score"
            )
        if column.bracketed:
            return "pred" if self.quantity and not self.labels else "score"
        if called == "score":
            return "pred" if self.quantity and (parse_name(column.name).has(PRED) or not self.labels) else "score"
        if not column.numeric or self.quantity:
            return "pred"
        # Beside two classes, or classes that are words, many numbers are scores.
        strange = column.fractional or column.distinct > 100 or len(column.keys - MISSING - self.keys) > 1
        return "score" if strange and not (is_discrete(column) and len(column.keys - MISSING) == 2) else "pred"

    def meets(self, column: Column) -> bool:
        """Whether it holds some of the truth's labels."""
        return is_discrete(column) and not self.keys.isdisjoint(map(loose_key, column.factor.levels))

    def output(self, name: str, members: Sequence[_Candidate]) -> Output:
        """The best column of labels and the best of scores, among those of one model."""
        preds = [member.column for member in members if member.slot == "pred"]
        scores = [member for member in members if member.slot == "score"]
        if len(preds) > 1 and self.labels and not self.multilabel and any(map(self.meets, preds)):
            # Weka's `prediction` stands beside its `predicted`, and is a confidence.
            scores += [self.candidate(pred, "score") for pred in preds if pred.numeric and not self.meets(pred)]
            preds = [pred for pred in preds if self.meets(pred)]
        if any(not _alike(preds[0], other) for other in preds[1:]):
            names = listed(pred.name for pred in preds)
            raise InputError(f"{self.table.file}: any of {names} could be the prediction. Name them with --pred.")
        # A label's number is no score.
        scores = [score for score in scores if not (preds and _is_code_of(preds[0], score.column))]
        if not scores:
            return Output(name, preds[0])
        best = min(scores, key=_preference)
        return Output(name, preds[0] if preds else None, best.column, best.about)

    def named_by_options(self) -> list[Output]:
        def given(names: Sequence[str], slot: Slot) -> list[_Candidate]:
            return self.candidates([self.table.require(name, f"--{slot}") for name in dict.fromkeys(names)], slot)

        preds, scores = given(self.options.pred, "pred"), given(self.options.score, "score")
        if len(preds) != len(scores) or any(p.slot == s.slot for p, s in zip(preds, scores, strict=True)):
            return [self.output(member.title, [member]) for member in preds + scores]
        if sorted(p.name.qualifier for p in preds) == sorted(s.name.qualifier for s in scores):
            order = [pred.name.qualifier for pred in preds]
            scores.sort(key=lambda score: order.index(score.name.qualifier))
        return [self.output(_title(pair), pair) for pair in zip(preds, scores, strict=True)]

    def named_by_themselves(self, free: Sequence[str]) -> list[Output]:
        found = self.candidates(free)
        found = [member for member in found if not self.is_beside_the_point(member)] or found
        models: dict[str, list[_Candidate]] = {}
        for member in found:
            models.setdefault(self.model_of(member), []).append(member)
        models = self.believable(models)
        if len(models) == 2 and "" in models:
            slots = [{member.slot for member in members} for members in models.values()]
            if slots[0].isdisjoint(slots[1]):
                models = {"": [member for members in models.values() for member in members]}
        outputs = [self.output(_title(members), members) for members in models.values()]
        used = [column for output in outputs for column in (output.pred, output.score) if column is not None]
        if unused := [m.title for m in found if not any(m.column is c or _is_code_of(c, m.column) for c in used)]:
            self.table.notes.append(Note("columns_unused", {"file": self.table.file, "columns": some(unused)}))
        return outputs

    def is_beside_the_point(self, member: _Candidate) -> bool:
        """As `predicted_at` and `prediction_id` are."""
        column = member.column
        if self.multilabel or column.bracketed:
            return False
        if member.name.has(_CODES) and member.name.role == "pred":
            return not self.looks_labelled(column)
        return bool(member.name.qualifier) and not column.numeric and not self.meets(column)

    def looks_labelled(self, column: Column) -> bool:
        """Whether most of its distinct values are the truth's labels."""
        return self.meets(column) and 2 * len(column.keys & self.truth.keys) > len(column.keys - MISSING)

    def model_of(self, member: _Candidate) -> str:
        """Empty where the name says no more than the role, or the role and the thing predicted."""
        subject = parse_name(self.truth.name).qualifier
        return "" if member.name.qualifier == subject else member.name.qualifier

    def believable(self, models: dict[str, list[_Candidate]]) -> dict[str, list[_Candidate]]:
        """Without the likes of `credit_score` and, beside `price_pred`, `size_pred`."""
        subject = parse_name(self.truth.name).qualifier
        targets = {parse_name(name).qualifier for name in self.table.names if not parse_name(name).predictive}
        if subject and any(member.name.qualifier == subject for member in models.get("", [])):
            models = {model: members for model, members in models.items() if not model or model not in targets}

        def vague(members: Sequence[_Candidate]) -> bool:
            return all(member.name.vague and not member.column.parts for member in members)

        def scoring(members: Sequence[_Candidate]) -> bool:
            labels = [member.column for member in models.get("", []) if member.slot == "pred"]
            return not self.quantity and all(m.column.within_one or _parts(m.column, labels) for m in members)

        if "" not in models and all(map(vague, models.values())):
            return models
        scored = any(member.slot == "score" for member in models.get("", []))
        return {m: of for m, of in models.items() if not m or not vague(of) or (scoring(of) and not scored)}

    def unnamed(self, free: Sequence[str], truth_apart: bool) -> list[Output]:
        """Where no name says so, the other columns are predictions only if all of them look it."""
        names = [name for name in free if parse_name(name).role in (None, "target")]
        same = [name for name in free if squash(name) == squash(self.truth.name)]
        if same and set(names) - set(same) and self.is_truth_again(self.table[same[0]]):
            same, names = [], [name for name in names if name not in same]
        columns = self.table.columns(same or names[:200]) if truth_apart or _plainly_truth(self.truth) else []
        if truth_apart and len(columns) > 1 and all(name.startswith("column") for name in names):
            columns = [stack(columns, None)]
        # Dates and texts are neither models nor features that could pass for one.
        prose = [c for c in columns if not (c.numeric or c.bracketed or self.meets(c)) and c.distinct > _MANY_TEXTS]
        columns = [column for column in columns if column not in prose] or columns
        evident = truth_apart and len(columns) == 1
        if not evident and not all(map(self.looks_predicted, columns)):
            return []
        return [self.output(column.name, [self.candidate(column, "pred", names)]) for column in columns]

    def looks_predicted(self, column: Column) -> bool:
        if column.bracketed or self.multilabel:
            return column.bracketed
        if self.labels and is_discrete(column) and column.keys - MISSING <= self.truth.keys:
            return True
        if not self.quantity or not column.numeric:
            return len(self.keys) <= 2 and column.within_one
        errors = column.loose_numbers - self.truth.loose_numbers
        known = np.isfinite(errors)
        return bool(known.any() and np.mean(errors[known] ** 2) < 1.5 * np.var(self.truth.loose_numbers[known]))

    def with_plain_label(self, output: Output, free: Sequence[str]) -> Output:
        """Beside the truth, `response` is the prediction. So is `Label`, if the score is of no use without one."""
        score, names = output.score, {"response", squash(self.truth.name)}
        if score is None or (score.numeric and (len(self.keys) > 2 or not (score.loose_numbers < 0.5).any())):
            names.add("label")
        columns = self.table.columns([name for name in free if squash(name) in names])
        labels = [column for column in columns if self.slot(column, "pred") == "pred" and self.looks_predicted(column)]
        if output.pred is not None or len(labels) != 1 or (score is None and self.is_truth_again(labels[0])):
            return output
        copied = self.is_truth_again(labels[0]) and squash(labels[0].name) == squash(self.truth.name)
        return output if copied else replace(output, pred=labels[0])

    def is_truth_again(self, column: Column) -> bool:
        return _alike(column, self.truth) and (column.fractional or column.keys == self.truth.keys)


def find_outputs(
    table: Table, truth: Column, options: Options, declared: Sequence[Declared], truth_apart: bool, key: Sequence[str]
) -> list[Output]:
    """`key`: the column that joins the table to a truth file."""
    finder = _Finder(table, truth, options)
    taken = key if truth_apart else truth.sources
    # With a truth file, `--truth` names a column there, and a submission's column of that name is its prediction.
    free = [name for name in unclaimed(table, msgspec.structs.replace(options, truth=None)) if name not in taken]
    if declared:
        outputs = [_declared(finder, *model) for model in declared]
    elif options.pred or options.score:
        outputs = finder.named_by_options()
    else:
        free = [name for name in free if name not in options.by or not parse_name(name).vague]
        outputs = finder.named_by_themselves(free) or finder.unnamed(free, truth_apart)
        if len(outputs) <= 1:
            lone = finder.with_plain_label(outputs[0] if outputs else Output(""), free)
            outputs = [lone] if lone.columns else []
    if not outputs:
        raise InputError(
            f"{table.file}: no column's name says that it is a prediction. Name it with --pred (labels or values) or "
            f"--score. {table.contents}"
        )
    return [_as_sets(output, truth) for output in outputs] if finder.multilabel else outputs


def _declared(finder: _Finder, name: str, pred: str | None, score: str | None) -> Output:
    given = {slot: finder.table[column] for slot, column in (("pred", pred), ("score", score)) if column is not None}
    # The caller chose these names for models, so they speak of no class.
    return finder.output(name, [replace(finder.candidate(c, slot), about=None) for slot, c in given.items()])


def _as_sets(output: Output, truth: Column) -> Output:
    if output.pred is None or (holds_flags(output.pred) and not truth.open_ended):
        return output
    return replace(output, pred=output.pred if output.pred.parts else label_sets(output.pred))


def _title(members: Sequence[_Candidate]) -> str:
    shared = {member.name.qualifier for member in members}
    return members[0].title if len(members) == 1 or len(shared) > 1 or shared == {""} else shared.pop()


def _preference(member: _Candidate) -> tuple[bool, ...]:
    """Probabilities before logits, and a score for each class before a confidence."""
    unusable = not (member.column.numeric or member.column.bracketed)
    return unusable, not member.column.bracketed, not member.name.has(PROBABILITY), member.name.has(MARGIN)


def _plainly_truth(truth: Column) -> bool:
    return parse_name(truth.name).role == "truth"


def _parts(score: Column, preds: Sequence[Column]) -> bool:
    """Whether a threshold on the score gives the predicted labels."""
    if len(preds) != 1 or not score.numeric or not is_discrete(preds[0]) or len(preds[0].factor.levels) != 2:
        return False
    return parted(*(score.loose_numbers[preds[0].factor.codes == code] for code in (0, 1)))


def _is_code_of(pred: Column, score: Column) -> bool:
    return not pred.numeric and is_discrete(score) and len(score.factor.levels) > 1 and _alike(pred, score)


def _alike(first: Column, second: Column) -> bool:
    """Whether two columns say the same, if only in different codes."""
    if not (is_discrete(first) and is_discrete(second)):
        return first.numeric and second.numeric and np.array_equal(first.loose_numbers, second.loose_numbers, True)
    return np.array_equal(first.factor.codes, second.factor.codes)

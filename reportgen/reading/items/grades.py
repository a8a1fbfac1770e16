"""Which columns are grades, and whether a table that no option describes is one of graded items."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.labels import polarity
from reportgen.reading.numerals import MISSING, parse_number
from reportgen.reading.roles.likeness import hits
from reportgen.reading.roles.truth import truth_candidates
from reportgen.reading.sources.logs import GRADE
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import (
    GRADES,
    ITEMS,
    KINDS_OF_GRADE,
    TICKS,
    TRIES,
    names_a_grade,
    names_an_item,
    parse_name,
    squash,
)
from reportgen.reading.wording import listed, quoted

_RIGHT = "c correct right pass passed success succeeded solved resolved ok win ✓ ✔ ✅ 正确 对 通过"
_WRONG = "i incorrect wrong fail failed failure unsolved unresolved loss lose ✗ ✘ ❌ 错误 错 失败 不通过 未通过"
_WORDS = dict.fromkeys(_RIGHT.split(), 1.0) | dict.fromkeys(_WRONG.split(), 0.0) | {"partial": 0.5, "tie": 0.5}
_SCORES = frozenset({"score", "scores", "reward", "rating", "result", "得分", "分数", "评分"})
_SAID_OF_AN_ANSWER = frozenset({"correct", "correctness", "exact", "em", "正确"})
_PLAIN = GRADES | TICKS | _SCORES | {"is", "was", "llm", "final", "overall", "human"}
_TEXTS = frozenset({"question", "prompt", "input", "instruction", "problem", "response", "completion", "generation"})
_ASKED = _TEXTS | {"task", "test", "conversation", "题", "题目", "问题"}
_FEWEST_TO_DOUBT = 10


def _value(text: str, levels: Sequence[str]) -> float | None:
    word = text.casefold()
    if word == "p" and "C" in levels:
        return 0.5
    side = None if (number := parse_number(text)) is not None else polarity(text)
    return _WORDS.get(word, number if side is None else float(side))


def is_gradable(column: Column) -> bool:
    if column.bracketed or column.empty:
        return False
    levels = () if column.numeric or column.distinct > 50 else column.factor.levels
    return column.numeric or sum(_value(level, levels) is not None for level in levels) >= max(len(levels) / 2, 1)


def grade_values(column: Column) -> Array:
    """NaN for missing."""
    if column.numeric and (column.all_numbers or column.distinct > 50):
        return column.numbers
    values = [_value(level, column.factor.levels) for level in column.factor.levels]
    if None in values:
        column.refuse(
            int(np.argmax(column.factor.codes == values.index(None))),
            "which is no grade. Write a number, true or false, or pass or fail. If the answer could not be graded, "
            "empty the cell and give --missing-is-wrong or --drop-missing.",
        )
    return np.array([*values, np.nan], float)[column.factor.codes]


def holds_ticks(column: Column) -> bool:
    if not is_gradable(column) or column.fractional or column.distinct > 12:
        return False
    levels = [level for level in column.factor.levels if level.casefold() not in MISSING]
    return {_value(level, levels) for level in levels} <= ({0, 1} if column.numeric else {0, 0.5, 1, None})


def is_log(table: Table) -> bool:
    return any(name.startswith(GRADE) for name in table.names)


def _free(table: Table, options: Options) -> list[str]:
    names = [name for name in unclaimed(table, options) if name not in table.wordy and name not in options.by]
    return [name for name in names if parse_name(name).role in (None, "aside", "score") and not names_an_item(name)]


def _named_grades(table: Table, options: Options) -> list[Column]:
    """The surest first."""
    names = [name for name in _free(table, options) if names_a_grade(name) or parse_name(name).has(_SCORES)]
    names = [name for name in names if parse_name(name).vague and not _is_the_right_answer(name)]
    return sorted(filter(is_gradable, table.columns(names)), key=lambda c: not parse_name(c.name).has(GRADES))


def _is_the_right_answer(name: str) -> bool:
    return parse_name(name).has(frozenset({"answer", "label", "class", "choice", "option", "idx", "index", "level"}))


def is_graded(table: Table, options: Options) -> bool:
    if options.task is not None or options.grade:
        return options.task in ("graded", None)
    if options.truth or options.pred or options.score or options.truth_file:
        return False
    if is_log(table):
        return True
    grades, names = _named_grades(table, options), unclaimed(table, options)
    ticks = [column for column in grades if holds_ticks(column)]
    answers = [n for n in names if parse_name(n).predictive and n not in {column.name for column in grades}]
    worded = any(name in table.wordy for name in names if parse_name(name).role in ("truth", "target", "pred"))
    if grades and worded and not any(parse_name(name).role == "score" for name in answers):
        return True
    if not ticks and not (_has_items(table) if grades else any(map(names_an_item, table.names))):
        return False
    if truths := truth_candidates(table.only([n for n in table.names if n not in table.wordy]), options):
        answers += [c.name for c in grades if c not in ticks and parse_name(c.name).role == "score"]
        return bool(ticks) and _outweighs_the_truth(table, ticks, table[truths[0]], answers)
    if answers:
        return _are_answers_already_judged(table.columns([n for n in answers if n not in table.wordy]), grades)
    sure = any(parse_name(column.name).has(GRADES | TICKS) for column in ticks)
    if sure or grades:
        return sure or _has_items(table)
    others = [column for column in table.columns(_free(table, options)[:200]) if column.numeric or is_gradable(column)]
    return bool(others) and all(map(holds_ticks, others))


def _has_items(table: Table) -> bool:
    """Beside a `sample_id` or an `item_id`, a score is more likely a prediction whose truth was forgotten."""
    return any(squash(name) in _TEXTS or (names_an_item(name) and parse_name(name).has(_ASKED)) for name in table.names)


def _are_answers_already_judged(answers: Sequence[Column], grades: Sequence[Column]) -> bool:
    """Beside a probability, `passed` is a truth. Beside predicted zeros and ones, so is OpenML's `correct`."""
    if not grades or any(holds_ticks(column) for column in answers):
        return False
    judged = any(parse_name(column.name).has(_SAID_OF_AN_ANSWER) for column in grades)
    return judged or not any(column.numeric or column.bracketed for column in answers)


def _outweighs_the_truth(table: Table, ticks: Sequence[Column], truth: Column, answers: Sequence[str]) -> bool:
    """Whether the ticks say what no comparison of a prediction with the truth would."""
    tick = ticks[0]
    is_score = parse_name(tick.name).role == "score"
    if parse_name(tick.name).has(frozenset({"y"})) or truth.bracketed:
        return False
    responses = [name for name in table.names if squash(name) == "response" and name != truth.name]
    if predictions := table.columns([*answers, *responses]):
        texts = [c for c in predictions if parse_name(c.name).role != "score" and not (c.fractional or c.bracketed)]
        if not texts or not (is_score or parse_name(tick.name).has(_SAID_OF_AN_ANSWER)):
            return False
        right, same = tick.factor.codes >= 0, hits(texts[0], truth)
        right &= np.array([_value(level, ()) == 1 for level in tick.factor.levels] + [False])[tick.factor.codes]
        if is_score:
            return len(tick) >= _FEWEST_TO_DOUBT and bool(
                (right.any() and np.mean(right == same) > 0.95) or _is_free(texts[0], same[right])
            )
        return _is_free(texts[0], same[right])
    if not is_score or not is_discrete(truth) or len(truth.keys - MISSING) > 2:
        return is_score or parse_name(tick.name).has(_SAID_OF_AN_ANSWER) or _has_items(table)
    if len(tick) < _FEWEST_TO_DOUBT:
        return False
    name = quoted(tick.name)
    raise InputError(
        f"{tick.title} holds only 0 and 1. If 1 means that the answer was right, give --grade {name}. If it is the "
        f"predicted {quoted(truth.name)}, give --score {name}."
    )


def _is_free(answers: Column, same_where_right: Array) -> bool:
    """Whether answers that count as right are often worded unlike the truth."""
    return answers.distinct > 2 and not answers.numeric and len(same_where_right) > 0 and same_where_right.mean() < 0.95


def grade_columns(table: Table, options: Options) -> list[Column]:
    if options.grade:
        joined = {part: n for n in table.names if n.startswith(GRADE) for part in n.removeprefix(GRADE).split(" / ")}
        found = [joined.get(name) or table.find(name) for name in options.grade]
        # Each benchmark of a harness has grades of its own.
        if None in found and not (is_log(table) and any(found)):
            table.require(options.grade[found.index(None)], "--grade")
        return table.columns(list(dict.fromkeys(filter(None, found))))
    if is_log(table):
        columns = list(filter(is_gradable, table.columns([name for name in table.names if name.startswith(GRADE)])))
    else:
        columns = _named_grades(table, options) or _unnamed_grades(table, options)
    if not columns:
        raise InputError(f"{table.file} has no column of grades. Name one with --grade. {table.contents}")
    return columns


def _unnamed_grades(table: Table, options: Options) -> list[Column]:
    """A column for each model, all on one scale."""
    names = [name for name in _free(table, options) if squash(name) not in TRIES | ITEMS]
    columns = list(filter(is_gradable, table.columns(names)))
    tops = [float(np.nanmax(np.abs(grade_values(column)))) for column in columns]
    if columns and (max(tops) > 1 >= min(tops) or max(tops) > 2 * max(min(tops), 1)):
        raise InputError(
            f"{table.file}: {listed(column.name for column in columns)} are not on one scale. Name the grades with "
            "--grade."
        )
    return columns


def are_of_one_model(columns: Sequence[Column]) -> bool:
    """`correct` and `faithfulness` are, and `old` and `new` or `gpt_correct` and `llama_correct` are not."""
    return all(set(parse_name(column.name).words) <= KINDS_OF_GRADE | _PLAIN for column in columns)


def model_names(columns: Sequence[Column]) -> list[str]:
    """`gpt-4` of `gpt-4_correct`."""
    shared = set.intersection(*(set(parse_name(column.name).words) for column in columns)) & _PLAIN
    words = "|".join(shared) or "$^"
    names = [re.sub(rf"(?i)^(?:(?:{words})[\W_]+)+|(?:[\W_]+(?:{words}))+$", "", column.name) for column in columns]
    return names if all(names) and len(set(names)) == len(names) else [column.name for column in columns]


def with_primary_first(columns: Sequence[Column], options: Options) -> list[Column]:
    """`--metric` may name a grade."""
    return sorted(
        columns, key=lambda column: column.name.removeprefix(GRADE).casefold() != (options.metric or "").casefold()
    )

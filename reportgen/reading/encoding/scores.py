"""What one number a row means: a probability, a margin or a confidence, and of which class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.predictions import Array, Rows
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.labels import conventional_positive
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.likeness import correlation
from reportgen.reading.table.column import Column
from reportgen.reading.vocabulary import CONFIDENCE, LOG_PROBABILITY, MARGIN, PROBABILITY, parse_name
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note, PositiveReason, ScoreKind
from reportgen.stats.arrays import parted, sample

_ROWS_TO_SHOW_A_THRESHOLD = 10
_SLACK = 1e-6
"""Float32 arithmetic leaves probabilities this far outside [0, 1]."""


@dataclass(frozen=True)
class Meaning:
    """Of a binary model's scores."""

    kind: ScoreKind | None = None
    favours: int | None = None
    """The class that higher scores speak for, if anything shows it."""
    shown_by: PositiveReason | None = None
    confidence_scale: float | None = None
    """1 or 100, where the score is the confidence in the predicted label."""


def score_kind(scores: Array, column: Column, options: Options) -> ScoreKind:
    low, high = scores.min(), scores.max()
    within = low >= -_SLACK and high <= 1 + _SLACK
    if options.score_kind in ("probability", "confidence") and not within:
        raise InputError(
            f"{column.title} runs from {low:g} to {high:g}, so --score-kind cannot be {options.score_kind}."
        )
    if options.score_kind is not None:
        return "probability" if options.score_kind == "confidence" else options.score_kind
    if parse_name(column.name).has(MARGIN):
        return "margin"
    if within:
        return "probability"
    return "margin" if low < 0 < high else "other"


def as_probabilities(model: EncodedModel, options: Options, notes: list[Note]) -> EncodedModel:
    """A column that is called a probability may hold its logarithm or, if it runs up to 100, its percentage."""
    scores, column = model.rows.scores, model.output.score
    given = options.threshold_numbers or [0.0]
    if scores is None or column is None or scores.ndim == 2 or options.score_kind or max(given) > 1:
        return model
    name = parse_name(column.name)
    if name.has(LOG_PROBABILITY) and scores.max() <= 0 and min(given) >= 0:
        notes.append(column.note("log_probabilities"))
        return model.converted(lambda rows: replace(rows, scores=np.exp(np.asarray(rows.scores))))
    if name.has(PROBABILITY) and _percent_scale(scores) == 100:
        notes.append(column.note("percentages"))
        return model.converted(lambda rows: replace(rows, scores=np.asarray(rows.scores) / 100))
    return model


def find_meaning(model: EncodedModel, classes: Classes, options: Options, notes: list[Note]) -> Meaning:
    scores, predicted, column = model.rows.scores, model.rows.predicted, model.output.score
    if scores is None or column is None:
        return Meaning()
    if scores.ndim == 2:
        return Meaning("probability")
    if options.score_kind == "confidence" and predicted is None:
        raise InputError(f"{column.title}: a confidence needs the label that it goes with. Name that with --pred.")
    if model.output.about is not None and options.score_kind != "confidence":
        named = classes.find(model.output.about)
        if (
            predicted is not None
            and len(scores) >= _ROWS_TO_SHOW_A_THRESHOLD
            and _favoured(scores, predicted) not in (None, named)
        ):
            _refuse_mismatch(model, f"is high where the other class than {quoted(model.output.about)} is predicted in")
        return Meaning(score_kind(scores, column, options), named, "score_name")
    if predicted is not None and (scale := _confidence_scale(scores, predicted, column, options)):
        notes.append(column.note("confidence_converted"))
        return Meaning("probability", confidence_scale=scale)
    favours = None if predicted is None else _favoured(scores, predicted)
    if (
        predicted is not None
        and favours is None
        and not (options.score or model.cohort.table.input.models)
        and _are_unrelated(scores, predicted)
    ):
        _refuse_mismatch(model, "has nothing to do with the labels in")
    return Meaning(score_kind(scores, column, options), favours, None if favours is None else "predicted_labels")


def _are_unrelated(scores: Array, predicted: Array) -> bool:
    enough = min(np.count_nonzero(predicted), np.count_nonzero(predicted == 0)) >= _ROWS_TO_SHOW_A_THRESHOLD
    return bool(enough and np.ptp(scores) > 0) and abs(correlation(scores, predicted * 1.0)) < 0.3


def _refuse_mismatch(model: EncodedModel, relation: str) -> NoReturn:
    score, pred = model.output.score, model.output.pred
    assert score is not None and pred is not None
    raise InputError(
        f"{score.title} {relation} {quoted(pred.name)}, so the two are not one model's. Name only the one to judge, "
        f"with --score {quoted(score.name)} or --pred {quoted(pred.name)}."
    )


def _percent_scale(scores: Array) -> float | None:
    high = scores.max()
    if scores.min() < 0:
        return None
    if 10 < high <= 100:
        return 100
    return 1 if high <= 1 + _SLACK else None


def _confidence_scale(scores: Array, predicted: Array, column: Column, options: Options) -> float | None:
    """A confidence is high for both labels, whereas a score for one class parts them."""
    scale = _percent_scale(scores)
    if options.score_kind == "confidence" and scale is None:
        score_kind(scores, column, options)
    if options.score_kind is not None or scale is None:
        return scale if options.score_kind == "confidence" else None
    sides = [scores[predicted == code] for code in (0, 1)]
    all_high = scores.min() >= scale / 2
    if not all(map(len, sides)):
        return scale if all_high else None
    if all_high:
        # A few doubtful rows of one label look parted too.
        return None if parted(*sides) and min(map(len, sides)) >= _ROWS_TO_SHOW_A_THRESHOLD else scale
    if not parted(*sides) and sides[0].min() + sides[1].min() >= scale:
        return scale  # The threshold was not one half.
    if not parse_name(column.name).has(CONFIDENCE) or _favoured(scores, predicted) is not None:
        return None
    if np.count_nonzero(scores < scale / 2) > max(len(scores) / 4, _ROWS_TO_SHOW_A_THRESHOLD):
        raise InputError(
            f"{column.title} is often below one half, where the other of two labels would be the likelier. If it is "
            "the confidence in the label all the same, give --score-kind confidence. To leave it out, give --pred."
        )
    return scale


def _favoured(scores: Array, predicted: Array) -> int | None:
    """The class that is predicted above some threshold, all but for a few rows."""
    scores, predicted = sample(scores), sample(predicted)
    sides = [np.sort(scores[predicted == code]) for code in (0, 1)]
    if not all(map(len, sides)):
        return None
    for code in (1, 0):
        above, below = sides[code], sides[1 - code]
        if above[len(above) // 20] >= below[-1 - len(below) // 20] and np.median(above) > np.median(below):
            return code
    return None


def choose_positive(
    models: Sequence[EncodedModel], meanings: Sequence[Meaning], classes: Classes, options: Options, earlier: str | None
) -> tuple[int, PositiveReason]:
    if options.positive is not None:
        if (code := classes.find(options.positive)) is None:
            raise InputError(
                f"--positive {quoted(options.positive)} is not one of the classes, {listed(classes.names)}."
                f"{did_you_mean(options.positive, classes.names)}"
            )
        return code, "option"
    if earlier is not None and (code := classes.find(earlier)) is not None:
        return code, "history"
    if (code := conventional_positive(classes.names)) is not None:
        return code, "conventional"
    for model, meaning in zip(models, meanings, strict=True):
        if model.output.score is not None and _favours_no_class(model, meaning):
            raise InputError(
                f"{model.output.score.title} does not say whether a high score means {quoted(classes.names[0])} or "
                f"{quoted(classes.names[1])}. Name that class with --positive."
            )
    for meaning in meanings:
        if meaning.favours is not None and meaning.shown_by is not None:
            return meaning.favours, meaning.shown_by
    sizes = np.bincount(models[0].rows.truth, models[0].rows.counts, minlength=2)
    return int(sizes[1] <= sizes[0]), "tie" if sizes[0] == sizes[1] else "rarer"


def _favours_no_class(model: EncodedModel, meaning: Meaning) -> bool:
    lone = model.rows.scores is not None and model.rows.scores.ndim == 1
    return lone and meaning.favours is None and meaning.confidence_scale is None


def orient(model: EncodedModel, meaning: Meaning, classes: Classes, positive: int, notes: list[Note]) -> EncodedModel:
    """Make the rows Boolean, and the scores speak for the positive class."""
    turned = meaning.favours not in (None, positive)
    if (column := model.output.score) is not None:
        yes, no = classes.names[positive], classes.names[1 - positive]
        if turned:
            notes.append(column.note("score_turned", positive=yes, negative=no))
        elif _favours_no_class(model, meaning) and conventional_positive(classes.names) == 1 - positive:
            notes.append(column.note("score_taken_as_positive", positive=yes))

    def oriented(rows: Rows) -> Rows:
        scores, predicted = rows.scores, None if rows.predicted is None else rows.predicted == positive
        if scores is not None and scores.ndim == 2:
            scores = np.ascontiguousarray(scores[:, positive])
        elif scores is not None and predicted is not None and meaning.confidence_scale:
            scores = np.where(
                predicted, scores / meaning.confidence_scale, _complement(scores / meaning.confidence_scale)
            )
        elif scores is not None and turned:
            scores = _complement(scores) if meaning.kind == "probability" else -scores
        if scores is not None and meaning.kind == "probability" and (scores.min() < 0 or scores.max() > 1):
            scores = scores.clip(0, 1)
        return replace(rows, truth=rows.truth == positive, predicted=predicted, scores=scores)

    return replace(model.converted(oriented), score_kind=meaning.kind)


def _complement(probabilities: Array) -> Array:
    # Rounded, so that 1 - 0.7 is 0.3 and meets a threshold or a tie as it should; tiny values stay as they are.
    exact = 1 - probabilities
    rounded = exact.round(12)
    return np.where(probabilities.round(12) == probabilities, rounded, exact)


def with_confidence(model: EncodedModel, classes: Classes, notes: list[Note]) -> EncodedModel:
    """Beside more than two classes, one number a row can only be the confidence in the predicted label."""
    scores, column = model.rows.scores, model.output.score
    if scores is None or column is None:
        return model
    if scores.ndim == 2:
        return replace(model, score_kind="probability")
    if model.rows.predicted is None:
        raise InputError(
            f"{column.title} holds one score a row, but {quoted(model.cohort.table.truth.name)} has "
            f"{len(classes.names)} classes: {listed(classes.names, 6)}. Give a score per class or --pred, or "
            "leave classes out with --ignore-label. If the truth is a quantity, give --task regression."
        )
    scale = _percent_scale(scores)
    if scale is None:
        notes.append(Note("columns_unused", {"file": column.file, "columns": column.name}))

    def settled(rows: Rows) -> Rows:
        confidence = None if scale is None or rows.scores is None else (rows.scores / scale).clip(0, 1)
        return replace(rows, scores=None, confidence=confidence)

    return model.converted(settled)

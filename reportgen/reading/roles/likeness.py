"""How one column's values stand to another's."""

import numpy as np

from reportgen.predictions import Array
from reportgen.reading.labels import label_key
from reportgen.reading.numerals import MISSING
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.table.factors import relabel, reorder
from reportgen.stats.arrays import sample
from reportgen.stats.ranks import Ranks

_SAME_ORDER = 0.95
_ONE_SIDED = 0.97
_FEWEST_ROWS = 8


def correlation(first: Array, second: Array) -> float:
    """On a sample of the rows that have both. 0 where it is undefined."""
    first, second = sample(first), sample(second)
    known = np.isfinite(first) & np.isfinite(second)
    if known.sum() < 3 or not np.ptp(first[known]) or not np.ptp(second[known]):
        return 0.0
    return float(np.corrcoef(first[known], second[known])[0, 1])


def _ranks(values: Array) -> Array:
    values = sample(values)
    return np.where(np.isnan(values), np.nan, Ranks.of(values).midranks())


def same_order(first: Array, second: Array) -> bool:
    """Whether one is all but a rising or falling function of the other."""
    return abs(correlation(_ranks(first), _ranks(second))) > _SAME_ORDER


def is_same_score(first: Column, second: Column) -> bool:
    """As a probability, its logit and the confidence that follows from it are."""
    a, b = first.loose_numbers, second.loose_numbers
    views = [(a, b), *((abs(x - middle), y) for x, y in ((a, b), (b, a)) for middle in (0, 0.5))]
    return len(a) < _FEWEST_ROWS or any(same_order(*pair) for pair in views)


def as_numbers(column: Column) -> Array | None:
    """Its own numbers, or 0 and 1 for two labels."""
    if column.numeric:
        return column.loose_numbers
    if not is_discrete(column) or len((labels := relabel(column.categories, label_key)).levels) != 2:
        return None
    return np.where(labels.codes < 0, np.nan, labels.codes)


def agreement(column: Column, truth: Column) -> float:
    """From 0 for an unrelated column to 1 for the truth itself: a correlation, or for many labels kappa."""
    if column.bracketed or truth.bracketed:
        return 0.0
    if is_discrete(column) and is_discrete(truth) and len(truth.keys) > 2 and column.keys - MISSING <= truth.keys:
        chance = np.bincount(truth.factor.codes + 1).max() / len(truth)
        return max(float(hits(column, truth).mean() - chance) / max(1 - chance, 1e-9), 0.0)
    own, true = as_numbers(column), as_numbers(truth)
    return 0.0 if own is None or true is None else abs(correlation(own, true))


def is_derived(column: Column, prediction: Column, truth: Column) -> bool:
    """Whether it says how a prediction fared or how sure it is: a tick, an error, a bound or a spread."""
    if column.bracketed or prediction.bracketed:
        return prediction.bracketed and not column.bracketed and column.numeric
    own, predicted, true = as_numbers(column), as_numbers(prediction), as_numbers(truth)
    if (
        own is not None
        and is_discrete(prediction)
        and is_discrete(truth)
        and same_order(own, hits(prediction, truth) * 1.0)
    ):
        return True
    if own is None or predicted is None or true is None:
        return False
    errors = [own_truth - predicted for own_truth in ([true] if truth.numeric else [true, 1 - true])]
    if any(same_order(own, view) for error in errors for view in (error, abs(error), (abs(error) > 0.5) * 1.0)):
        return True
    if not (column.fractional or len(column.keys) > 2) or not (prediction.fractional or len(prediction.keys) > 2):
        return False
    if prediction.within_one and not column.within_one:
        return False
    gaps = sample(own - predicted)
    bound = max(np.mean(gaps >= 0), np.mean(gaps <= 0)) >= _ONE_SIDED * np.mean(np.isfinite(gaps))
    spread = prediction.within_one and not 0.5 < np.nanmean(own) / (np.nanmean(predicted) or 1) < 2
    return bool(bound or spread or (prediction.within_one and same_order(own, abs(predicted - 0.5))))


def hits(pred: Column, truth: Column) -> Array:
    """Which rows have the same label in both."""
    labels = relabel(truth.factor, label_key)
    return np.asarray(reorder(relabel(pred.factor, label_key), labels.levels).codes == labels.codes)


def is_near(pred: Column, truth: Column, share: float) -> bool:
    """Whether the squared errors are below this share of the truth's variance."""
    errors = pred.loose_numbers - truth.loose_numbers
    known = np.isfinite(errors)
    return bool(known.any() and np.mean(errors[known] ** 2) < share * np.var(truth.loose_numbers[known]))

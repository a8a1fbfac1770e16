"""What several predictions of the same case say about the learner: bias, variance and bootstrap error."""

from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array

IN_BAG = 0.632


@dataclass(frozen=True)
class Cases:
    """Rows gathered by the case that they predict."""

    of_rows: Array
    sizes: Array
    first_rows: Array

    @classmethod
    def of(cls, codes: Array) -> Cases:
        _, first_rows, of_rows, sizes = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
        return cls(of_rows, sizes, first_rows)

    def means(self, values: Array) -> Array:
        return np.bincount(self.of_rows, values) / self.sizes


def squared_loss_terms(cases: Cases, truth: Array, predicted: Array) -> tuple[Array, Array]:
    """Per case: squared bias plus noise, and variance. They add up to the mean squared error."""
    centre = cases.means(predicted)
    return (centre - truth[cases.first_rows]) ** 2, cases.means((predicted - centre[cases.of_rows]) ** 2)


def zero_one_terms(cases: Cases, truth: Array, predicted: Array) -> tuple[Array, Array]:
    """Per case, after Domingos: whether the commonest prediction is wrong, and the share that departs from it."""
    width = int(predicted.max()) + 1
    pairs, votes = np.unique(cases.of_rows * width + predicted, return_counts=True)
    # The last of each case has the most votes, and the lowest class of those that tie.
    order = np.lexsort((-pairs, votes, pairs // width))
    winners = order[np.append(np.diff(pairs[order] // width) != 0, True)]
    return (pairs[winners] % width != truth[cases.first_rows]).astype(np.float64), 1 - votes[winners] / cases.sizes


def error_632(apparent: float, out_of_bag: float) -> float:
    return (1 - IN_BAG) * apparent + IN_BAG * out_of_bag


def overfitting_rate(apparent: float, out_of_bag: float, no_information: float) -> float:
    capped = min(out_of_bag, no_information)
    return (capped - apparent) / (no_information - apparent) if capped > apparent else 0.0


def error_632_plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    """Equation 32 of Efron and Tibshirani (1997)."""
    rate = overfitting_rate(apparent, out_of_bag, no_information)
    extra = (1 - IN_BAG) * IN_BAG * rate / (1 - (1 - IN_BAG) * rate)
    return error_632(apparent, out_of_bag) + (min(out_of_bag, no_information) - apparent) * extra

"""Unpenalised logistic regression by Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.parallel import sum_over_chunks

_MOST_STEPS = 100
_SETTLED = 3e-5
"""Convergence is quadratic, so the error after a step this small is near 1e-9."""


@dataclass(frozen=True)
class Observations:
    """Some rows of a regression."""

    terms: Array
    """(coefficients, rows)"""
    outcome: Array
    mass: Array | None = None
    offset: Array | None = None

    def linear(self, coefficients: Array) -> Array:
        linear = np.einsum("j,ji->i", coefficients, self.terms)
        return linear if self.offset is None else np.add(linear, self.offset, out=linear)

    def fitted(self, coefficients: Array) -> Array:
        # In one array, which then stays in the cache.
        odds = self.linear(coefficients)
        np.exp(np.clip(odds, -700, 700, out=odds), out=odds)
        return np.divide(odds, odds + 1, out=odds)


@dataclass(frozen=True)
class Fit:
    coefficients: Array
    covariance: Array
    estimable: Array
    """False for a coefficient that runs off to infinity (separation) or that other terms can stand in for."""

    def influence(self, block: Observations, index: int) -> Array:
        return (self.covariance[index] @ block.terms) * (block.outcome - block.fitted(self.coefficients))

    def robust_variance(self, block: Observations, index: int) -> float:
        """The sandwich, for independent rows. An outcome may be the share of positives among several."""
        fitted = block.fitted(self.coefficients)
        squares = (self.covariance[index] @ block.terms) ** 2 * (block.outcome * (1 - 2 * fitted) + fitted**2)
        return float(np.sum(squares if block.mass is None else squares * block.mass))


def fit_logistic(block_of: Callable[[slice], Observations], size: int, start: Array) -> Fit:
    """Maximum likelihood over `size` rows, which `block_of` supplies a chunk at a time."""

    def moments(coefficients: Array) -> tuple[Array, Array]:
        summed = sum_over_chunks(lambda part: _score_and_information(block_of(part), coefficients), size)
        return summed[0], summed[1:]

    coefficients, step = start.astype(np.float64), np.zeros(len(start))
    for _ in range(_MOST_STEPS):
        score, information = moments(coefficients)
        if score @ step < -0.5 * abs(step @ information @ step) and np.abs(step).max() > 1e-3:
            # Far past the peak along the last step: go halfway back.
            step /= 2
            coefficients -= step
            continue
        covariance = np.linalg.pinv(information, rcond=1e-11, hermitian=True)
        step = covariance @ score
        # The limit grows, since scores that barely vary can have a slope in the thousands.
        reach = max(np.abs(coefficients).max(), 4)
        step *= reach / max(np.abs(step).max(), reach)
        coefficients += step
        if np.abs(step).max() < _SETTLED:
            break
    pinned = np.abs(np.diag(covariance @ information) - 1) < 1e-4
    return Fit(coefficients, covariance, pinned & (np.abs(step) < _SETTLED) & (np.diag(covariance) < 1e8))


def _score_and_information(block: Observations, coefficients: Array) -> Array:
    fitted = block.fitted(coefficients)
    residual, variance = block.outcome - fitted, fitted * (1 - fitted)
    if block.mass is not None:
        residual, variance = residual * block.mass, variance * block.mass
    weighted = block.terms * variance
    # BLAS wins with many terms, and loses to its own start-up with few.
    information = weighted @ block.terms.T if len(weighted) > 3 else np.einsum("ji,ki->jk", weighted, block.terms)
    return np.vstack([np.einsum("ji,i->j", block.terms, residual), information])

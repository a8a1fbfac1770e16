"""Numbers that can be printed, read back and used with the same effect."""

import numpy as np

from reportgen.predictions import Array

_EXACT_POWERS = 22
"""Of ten, in floating point. Dividing by one gives the very number that its digits would be read as."""


def roundest_in(above: Array, up_to: Array) -> Array:
    """Of the numbers over `above` and at most `up_to` that have the fewest digits, the nearest to the middle."""
    found, middle = np.array(up_to, float), above / 2 + up_to / 2
    left = np.flatnonzero((up_to > above) & np.isfinite(middle))
    exponents = np.floor(np.log10(np.maximum(np.abs(above[left]), np.abs(up_to[left])))) + 1
    while len(left := left[usable := np.abs(exponents) <= _EXACT_POWERS]):
        exponents = exponents[usable]
        power, small = 10.0 ** np.abs(exponents), exponents < 0
        digits = np.rint(np.where(small, middle[left] * power, middle[left] / power))
        options = np.array([np.where(small, own / power, own * power) for own in (digits, digits - 1, digits + 1)])
        fits = (above[left] < options) & (options <= up_to[left])
        done = fits.any(axis=0)
        found[left[done]] = options[fits.argmax(axis=0), np.arange(len(left))][done] + 0.0
        left, exponents = left[~done], exponents[~done] - 1
    return found

"""Numbers with no more digits than they deserve."""

import math

from reportgen.results import Estimate

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_PLACES = 7
_HALF_UP = 1 + 1e-15


def fixed(value: float, places: int) -> str:
    """Negative places round to tens, hundreds and so on."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value and (abs(value) >= 1e12 or (places > _MOST_PLACES and abs(value) < 1e-4)):
        mantissa, exponent = f"{value:.{min(max(_magnitude(value) + places, 1), 4)}e}".split("e")
        return f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPT)}".replace("-", "−")
    places = places if value or places <= _MOST_PLACES else 0
    return f"{round(value * _HALF_UP, places) + 0.0:,.{max(places, 0)}f}".replace("-", "−")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0


def significant(value: float, digits: int = 3) -> str:
    return "0" if value == 0 else fixed(value, digits - 1 - _magnitude(float(f"{value:.{digits - 1}e}")))


def plain(value: float, digits: int = 4) -> str:
    """A whole number in full, and any other to a few digits without trailing zeros."""
    if math.isfinite(value) and abs(value) < 1e12 and (abs(value) >= 10 ** (digits - 1) or value == round(value)):
        return fixed(value, 0)
    text = significant(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "×" not in text else text


def exact(value: float) -> str:
    """For a threshold, which rounding could move past a score."""
    return plain(value) if value == 0 or math.isinf(value) else f"{value:.12g}".replace("-", "−")


def share_places(rows: float) -> int:
    return 2 if rows < 100 else 3 if rows < 100_000 else 4


def _width(estimate: Estimate) -> float:
    width = 0.0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low
    return width if math.isfinite(width) else 0.0


def bounded_places(estimate: Estimate, usual: int) -> int:
    """The report's usual places, and more where the interval is narrow enough to carry them and they matter."""
    width, value = _width(estimate), estimate.value or 0.0
    places, most = max(usual, -_magnitude(width)), min(1 - _magnitude(width), _MOST_PLACES) if width else _MOST_PLACES
    while places < most and (estimate.low or 0) >= 0 and _looks_perfect(value, places):
        places += 1
    return min(places, _MOST_PLACES)


def _looks_perfect(value: float, places: int) -> bool:
    return 1e-12 < value < 1 - 1e-12 and round(value, places) in (0, 1)


def share(value: float, places: int) -> str:
    """Never rounded to a perfect 0 or 1."""
    if not _looks_perfect(value, places):
        return fixed(value, places)
    step = 10.0**-places
    return (
        f"<\N{NO-BREAK SPACE}{fixed(step, places)}" if value < 0.5 else f">\N{NO-BREAK SPACE}{fixed(1 - step, places)}"
    )


def unbounded_places(estimate: Estimate, least_digits: int) -> int:
    """Two digits of the interval's width, and for a size that is clear of zero, a few digits of its own."""
    value, width = estimate.value or 0.0, _width(estimate)
    own = least_digits - 1 - _magnitude(value)
    if not width:
        return own if value else 0
    places = 1 - _magnitude(width)
    return max(places, own) if value and (estimate.low or 0) >= 0 else places


def ratio_digits(estimate: Estimate) -> int:
    """Three, and more where the interval's ends would otherwise print alike."""
    spread = estimate.high / estimate.low - 1 if estimate.low and estimate.high else 1.0
    return min(max(3, 2 - _magnitude(spread * 2)), _MOST_PLACES)


def percent(value: float, usual: int = 3) -> str:
    return fixed(100 * value, bounded_places(Estimate(value), usual) - 2) + "%"


def p_value(p: float, alpha: float = 0.05) -> str:
    if p < 0.001:
        return "< 0.001"
    if 0.99 < p < 1 - 1e-9:
        return "> 0.99"
    places = 3 if p < 0.1 else 2
    while places < 6 and round(p, places) == round(alpha, 6) != round(p, 6):
        places += 1
    return fixed(p, places)

"""Numbers that can be printed, read back and used with the same effect."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal


def roundest_in(above: float, up_to: float) -> float:
    """Of the numbers over `above` and at most `up_to` that have the fewest digits, the nearest to the middle."""
    if not 0 < up_to - above < math.inf:
        return up_to
    middle, largest = Decimal(above / 2 + up_to / 2), Decimal(max(abs(above), abs(up_to))).adjusted()
    for exponent in range(largest + 1, largest - 17, -1):
        nearest = (middle.quantize(Decimal(1).scaleb(exponent), way) for way in (ROUND_FLOOR, ROUND_CEILING))
        if fitting := [number for number in nearest if above < float(number) <= up_to]:
            return float(min(fitting, key=lambda number: abs(number - middle))) + 0.0
    return up_to

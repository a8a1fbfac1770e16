"""What `--threshold` may say: a number, or a rule for choosing one."""

import math
import re
from typing import NamedTuple

from reportgen.errors import InputError

_NAMES = ("least-cost", "youden", "f-beta")
_FLOOR = re.compile(r"(recall|specificity|precision)>=(\d*\.?\d+)")


class Aim(NamedTuple):
    """What to make the most of or, with a floor, the metric to hold at it."""

    name: str
    floor: float | None = None

    def __str__(self) -> str:
        return self.name if self.floor is None else f"{self.name}>={self.floor:g}"


def parse_threshold(text: str) -> float | Aim:
    rule = text.lower().replace(" ", "").replace("_", "-")
    if rule in _NAMES:
        return Aim(rule)
    if (match := _FLOOR.fullmatch(rule)) and 0 < float(match[2]) <= 1:
        return Aim(match[1], float(match[2]))
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(
            f"--threshold cannot be {text!r}: expected a finite number, least-cost, youden, f-beta, or a floor from 0 "
            "to 1 on recall, specificity or precision, such as 'recall>=0.9'. Quote it for the shell."
        )
    return number

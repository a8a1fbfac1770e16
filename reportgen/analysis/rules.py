"""`--require` rules, which are parsed and never evaluated as code."""

import math
import operator
import re
from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.options import Options

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_RULE = re.compile(
    rf"(?P<metric>\w+)(?:\.(?P<end>low|high))? *(?P<operator>[<>]=?) *"
    rf"(?:(?P<number>[-+]?{_NUMBER})|(?P<reference>baseline|previous|best)(?: *(?P<sign>[-+]) *(?P<margin>{_NUMBER}))?)"
)
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


@dataclass(frozen=True)
class Rule:
    text: str
    metric: str
    end: str
    """value, low or high"""
    operator: str
    reference: str | None
    offset: float
    """The bound itself, where there is no reference."""

    @property
    def needs_history(self) -> bool:
        return self.reference in ("previous", "best")

    def holds(self, value: float, bound: float) -> bool:
        # 0.8 - 0.1 is not 0.7 in floating point, and a gate must not turn on that.
        return _OPERATORS[self.operator](bound if math.isclose(value, bound, rel_tol=1e-12) else value, bound)


def parse_rules(options: Options) -> list[Rule]:
    rules = [_parse(text.strip()) for text in options.require]
    for rule in rules:
        if rule.reference == "baseline" and options.baseline is None:
            raise InputError(f"--require {rule.text!r} needs --baseline to say which model that is.")
        if rule.needs_history and options.history is None:
            raise InputError(f"--require {rule.text!r} needs --history to find earlier runs.")
    return rules


def _parse(text: str) -> Rule:
    match = _RULE.fullmatch(text.lower())
    if match is None:
        raise InputError(
            f"--require {text!r} is not a rule. Write METRIC[.low|.high], then <, <=, > or >=, then a number or "
            "baseline, previous or best with an optional margin: 'f1 >= baseline - 0.01'. Quote it for the shell."
        )
    offset = float(match["number"] or (match["sign"] or "") + (match["margin"] or "0"))
    return Rule(text, match["metric"], match["end"] or "value", match["operator"], match["reference"], offset)

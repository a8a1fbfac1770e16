"""`--require` rules, which are parsed and never evaluated as code."""

import math
import operator
import re
from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.options import Options

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_RULE = re.compile(
    r"(?P<metric>\w+)(?:\.(?P<end>low|high))?(?:\[(?P<part>.+)\](?:\.(?P<later_end>low|high))?)?"
    rf" *(?P<operator>[<>]=?) *(?:(?P<number>[-+]?{_NUMBER})"
    rf"|(?P<reference>baseline|previous|best)(?: *(?P<sign>[-+]) *(?P<margin>{_NUMBER}))?)",
    re.IGNORECASE,
)
ROWS, SHIFT, CLASS = "n", "psi", "class"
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
    column: str | None = None
    """A `--by` column, or `class`."""
    level: str | None = None
    """None for every level."""

    @property
    def side(self) -> int:
        """1 where a higher value passes."""
        return 1 if self.operator.startswith(">") else -1

    @property
    def watched(self) -> str | None:
        """What the rule holds against earlier runs."""
        return (
            "baseline"
            if self.reference == "baseline"
            else self.metric
            if self.needs_history or self.metric == SHIFT
            else None
        )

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
        if (rule.needs_history or rule.metric == SHIFT) and options.history is None:
            raise InputError(f"--require {rule.text!r} needs --history to find earlier runs.")
        if rule.metric == SHIFT and (rule.reference or rule.column or rule.end != "value"):
            raise InputError(f"--require {rule.text!r}: psi is already a change, of all rows. Write 'psi <= 0.2'.")
        if rule.metric == ROWS and rule.end != "value":
            raise InputError(f"--require {rule.text!r}: a count of rows has no interval. Write 'n >= 1000'.")
    return rules


def _parse(text: str) -> Rule:
    match = _RULE.fullmatch(text)
    if match is None:
        raise InputError(
            f"--require {text!r} is not a rule. Write a metric, such as f1, f1.low or f1[region], then <, <=, > or "
            ">=, then a number or baseline, previous or best with an optional margin: 'f1 >= baseline - 0.01'. Quote "
            "it for the shell."
        )
    offset = float(match["number"] or (match["sign"] or "") + (match["margin"] or "0"))
    end, reference = (
        (match["end"] or match["later_end"] or "value").lower(),
        match["reference"] and match["reference"].lower(),
    )
    column, one, level = (match["part"] or "").partition("=")
    return Rule(
        text,
        match["metric"].lower(),
        end,
        match["operator"],
        reference,
        offset,
        column.strip() or None,
        level.strip() if one else None,
    )

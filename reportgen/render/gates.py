"""Gates as sentences."""

import itertools
from collections.abc import Iterator

from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.results import Gate

_MOST_GATES = 3


def gate_outcome(gate: Gate) -> str:
    return "skipped" if gate.skipped else "passed" if gate.passed else "failed"


def gate_detail(voice: Voice, gate: Gate) -> str:
    if gate.value is None or gate.bound is None:
        detail = voice("gates.without_value", reason=voice(f"reasons.{gate.reason}"))
    else:
        # Enough digits to show why: a value that misses its bound must not print as equal to it.
        count = next((d for d in range(3, 13) if digits.plain(gate.value, d) != digits.plain(gate.bound, d)), 3)
        value, bound = digits.plain(gate.value, count), digits.plain(gate.bound, count)
        detail = voice("gates.difference" if gate.of_difference else "gates.against", value=value, bound=bound)
        if gate.reason:
            detail = voice("gates.but", detail=detail, reason=voice(f"reasons.{gate.reason}"))
        elif gate.reference is not None and not gate.of_difference:
            change, reference = digits.plain(gate.value - gate.reference, 2), digits.plain(gate.reference, count)
            detail = voice("gates.from_reference", detail=detail, change=change, reference=reference)
    return voice("gates.of_part", part=gate_part(voice, gate), detail=detail) if gate.column else detail


def gate_part(voice: Voice, gate: Gate) -> str:
    return f"{gate.column}={voice.level(gate.level or '')}" if gate.column else ""


def coarse_margins(voice: Voice) -> Iterator[str]:
    """For the rules whose margins are finer than the rows can resolve."""
    noises: dict[str, float] = {}
    for gate in voice.evaluation.gates:
        if gate.noise and not gate.reason:
            noises[gate.rule] = max(gate.noise, noises.get(gate.rule, 0))
    if noises:
        yield voice("gates.coarse", rules=voice.join(noises, 3), noise=digits.significant(max(noises.values()), 2))


def gate_rows(voice: Voice) -> list[tuple[str, str, str]]:
    """The rule, its outcome and the evidence: one row for each rule, the failed ones first."""
    rows, several = [], len(voice.evaluation.models) > 1
    for rule, same in itertools.groupby(voice.evaluation.gates, lambda gate: gate.rule):
        gates = sorted(same, key=lambda gate: (gate.passed, not gate.skipped))
        alike = [gate for gate in gates if gate_outcome(gate) == gate_outcome(gates[0])]
        details = [
            voice("gates.of_model", model=strong(gate.model), detail=gate_detail(voice, gate))
            if several
            else gate_detail(voice, gate)
            for gate in alike[:_MOST_GATES]
        ]
        details += [voice("words.more", count=len(alike) - _MOST_GATES)] * (len(alike) > _MOST_GATES)
        details += [voice("gates.others_passed", count=len(gates) - len(alike))] * (len(gates) > len(alike))
        rows.append((rule, gate_outcome(gates[0]), voice("words.semicolon").join(details)))
    return sorted(rows, key=lambda row: row[1] != "failed")


def gates_line(voice: Voice) -> str:
    """It counts rules, however many models each was applied to."""
    e = voice.evaluation
    rules, failed = {gate.rule for gate in e.gates}, [gate for gate in e.gates if not gate.passed]
    skipped = rules - {gate.rule for gate in e.gates if not gate.skipped}
    at_fault = dict.fromkeys(gate.model for gate in failed)
    key = "gates.some_failed" if failed else "gates.some_skipped" if skipped else "gates.all_passed"
    return voice(
        "gates.failed_by" if failed and len(at_fault) < len({gate.model for gate in e.gates}) else key,
        failed=len({gate.rule for gate in failed}),
        skipped=len(skipped),
        passed=len(rules - skipped),
        total=len(rules),
        models=voice.join(at_fault, 4),
    )

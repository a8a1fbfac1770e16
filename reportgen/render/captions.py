"""The small print of tables."""

from collections.abc import Sequence

from msgspec.structs import asdict

from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.tasks import TASKS


def undefined_notes(voice: Voice, ids: Sequence[str]) -> list[str]:
    """Why each dash in a table of these metrics is there."""
    models, missing = voice.evaluation.models, dict[tuple[str | None, str], list[str]]()
    for model in models:
        for id in ids:
            if model.metrics[id].value is None:
                missing.setdefault((model.metrics[id].reason, id), []).append(model.name)
    alike = dict[tuple[str | None, tuple[str, ...]], list[str]]()
    for (reason, id), names in missing.items():
        alike.setdefault((reason, tuple(names)), []).append(id)
    notes = [
        voice(
            "explain.dash" if len(names) == len(models) else "explain.dash_for",
            metrics=voice.join(map(voice.term, metrics), 20),
            models=voice.join(map(strong, names), 4),
            reason=voice(f"reasons.{reason}"),
        )
        for (reason, names), metrics in alike.items()
    ]
    return [voice("words.gap").join(notes)] if notes else []


def pair_caption(voice: Voice, key: str) -> str:
    models = voice.evaluation.models
    if len(models) > 2:
        return voice(f"{key}_several")
    first, second = voice.evaluation.against_reference(voice.evaluation.verdict.standings[0].model)
    return voice(key, first=strong(first), second=strong(second))


def settings_line(voice: Voice) -> str:
    e = voice.evaluation
    given = {"metric": e.primary_metric} | asdict(e.settings)
    given["threshold"] = " ".join(e.settings.thresholds) or e.settings.threshold
    foreign = {name for task in TASKS.values() for name in task.options} - voice.task.options
    shown = [
        f"{name.replace('_', '-')} {value if isinstance(value, str | int) else digits.plain(value, 8)}"
        for name, value in given.items()
        if isinstance(value, str | int | float) and not isinstance(value, bool) and name not in foreign
    ]
    return voice("words.comma").join(shown)

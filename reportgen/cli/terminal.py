"""What the command prints. Users' text goes to Rich as Text, never as markup."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from reportgen.errors import OutputError
from reportgen.language.printable import END_STRONG, STRONG, printable
from reportgen.language.voice import Voice, Words
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.render.findings import finding_sentences, gate_detail, gates_line
from reportgen.render.reading import dry_run_lines, reading_lines
from reportgen.render.verdict import summary
from reportgen.results import Evaluation

_METRICS_AS_ROWS_UP_TO = 2


@dataclass(frozen=True)
class Message:
    summary: list[Text | Table]
    complaints: list[str]
    """For standard error, and so also under --quiet."""


def _styled(sentence: str, style: str = "") -> Text:
    pieces = sentence.replace(END_STRONG, STRONG).split(STRONG)
    return Text.assemble(
        *((printable(piece), "bold" if index % 2 else "") for index, piece in enumerate(pieces)), style=style
    )


class Terminal:
    def __init__(self, options: Options) -> None:
        self._quiet, self._words = options.quiet, Words(options.lang or "en", options.templates)
        self._console = Console(highlight=False, width=None if sys.stdout.isatty() else 400)

    def busy(self, step: str) -> AbstractContextManager[object]:
        if self._quiet or not sys.stderr.isatty():
            return nullcontext()
        return Console(stderr=True).status(Text(self._words(f"terminal.{step}")))

    def show_reading(self, source: Predictions | Evaluation) -> None:
        self.show(Message(_lines(dry_run_lines(self._words, source)), []))
        # This text is all that a dry run makes. A reader that has seen enough, as `head`, is no failure.
        failure = getattr(sys.stdout, "failure", None)
        if failure and not isinstance(failure, BrokenPipeError):
            raise OutputError(f"Cannot write to standard output: {failure.strerror}.")

    def message(self, voice: Voice, written: Sequence[Path]) -> Message:
        e = voice.evaluation
        complaints = [
            voice("terminal.gate_failed", rule=gate.rule, model=gate.model, detail=gate_detail(voice, gate))
            for gate in e.gates
            if not gate.passed
        ]
        if self._quiet and e.history and e.history.unreadable:
            complaints.append(voice("history.unreadable", files=voice.join(e.history.unreadable, 4)))
        return Message([] if self._quiet else _summary(voice, written), complaints)

    def show(self, message: Message) -> None:
        for part in message.summary:
            self._console.print(part, soft_wrap=isinstance(part, Text) and not self._console.is_terminal)
        for complaint in message.complaints:
            print(complaint, file=sys.stderr)


def _lines(sentences: Iterable[str], style: str = "") -> list[Text | Table]:
    return [_styled(sentence, style) for sentence in sentences]


def _summary(voice: Voice, written: Sequence[Path]) -> list[Text | Table]:
    e, told = voice.evaluation, summary(voice)
    return [
        *_lines([*reading_lines(voice, e), ""], "dim"),
        *_lines([told.headline], "bold"),
        *_lines([*told.sentences, ""]),
        _metric_table(voice),
        Text(),
        *_lines((f"! {sentence}" for sentence in finding_sentences(voice)), "yellow"),
        *_lines([gates_line(voice)] if e.gates else [], "green" if e.passed else "red"),
        *_lines([voice("terminal.wrote", paths=voice.join(map(str, written), 12))]),
    ]


def _metric_table(voice: Voice) -> Table:
    e = voice.evaluation

    def cell(model: str, id: str, interval: bool) -> str:
        shown = voice.show(e.model(model).metrics[id], id)
        return f"{shown.value} ({shown.range})" if shown.range and interval else shown.value

    names, ids = [model.name for model in e.models], e.headline_metrics
    if len(names) <= _METRICS_AS_ROWS_UP_TO:
        header, rows = names, [[voice.name(id), *(cell(name, id, True) for name in names)] for id in ids]
    else:
        header = [voice.name(id, short=True) for id in ids]
        rows = [[name, *(cell(name, id, id == e.primary_metric) for id in ids)] for name in names]
    table = Table(box=None, pad_edge=False)
    for index, title in enumerate(["", *header]):
        table.add_column(Text(title), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table

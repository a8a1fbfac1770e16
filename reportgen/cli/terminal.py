"""What the command prints. Users' text goes to Rich as Text, never as markup."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from reportgen.errors import OutputError
from reportgen.language.printable import END_STRONG, STRONG, printable, unmarked
from reportgen.language.voice import Voice, Words
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.render.findings import finding_sentences, told, unreadable_entries
from reportgen.render.gates import gate_detail, gates_line
from reportgen.render.reading import dry_run_lines, reading_lines
from reportgen.render.verdict import summary
from reportgen.results import Evaluation
from reportgen.results.base import SINCE_EARLIER_RUNS
from reportgen.tasks import task_of

_METRICS_AS_ROWS_UP_TO = 2
_MOST_GATES = 12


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

    @contextmanager
    def busy(self, step: str) -> Iterator[None]:
        """A spinner on a terminal. An engine's passes take long, so a log gets a line for each."""
        spinner = None
        if not self._quiet and sys.stderr.isatty():
            spinner = Console(stderr=True).status(Text(self._words(f"terminal.{step}")))

        def tell(record: logging.LogRecord) -> bool:
            if spinner:
                spinner.update(Text(printable(record.getMessage())))
            elif not self._quiet:
                print(printable(record.getMessage()), file=sys.stderr)
            return False

        log = logging.getLogger("reportgen.engines")
        log.setLevel(logging.INFO)
        log.addFilter(tell)
        try:
            with spinner or nullcontext():
                yield
        finally:
            log.removeFilter(tell)

    def show_reading(self, source: Predictions | Evaluation) -> None:
        self._words.speak_of(task_of(source))
        self.show(Message(_lines(dry_run_lines(self._words, source)), []))
        # This text is all that a dry run makes. A reader that has seen enough, as `head`, is no failure.
        failure = getattr(sys.stdout, "failure", None)
        if failure and not isinstance(failure, BrokenPipeError):
            raise OutputError(f"Cannot write to standard output: {failure.strerror}.")

    def message(self, voice: Voice, written: Sequence[Path]) -> Message:
        e = voice.evaluation
        failed = [gate for gate in e.gates if not gate.passed]
        complaints = [
            voice("terminal.gate_failed", rule=gate.rule, model=gate.model, detail=gate_detail(voice, gate))
            for gate in failed[:_MOST_GATES]
        ]
        complaints += [voice("terminal.more_gates", count=len(failed) - _MOST_GATES)] * (len(failed) > _MOST_GATES)
        return (
            Message([], _morning(voice, complaints, written))
            if self._quiet
            else Message(_summary(voice, written), complaints)
        )

    def show(self, message: Message) -> None:
        for part in message.summary:
            self._console.print(part, soft_wrap=isinstance(part, Text) and not self._console.is_terminal)
        for complaint in message.complaints:
            print(complaint, file=sys.stderr)


def _lines(sentences: Iterable[str], style: str = "") -> list[Text | Table]:
    return [_styled(sentence, style) for sentence in sentences]


def _morning(voice: Voice, failures: list[str], written: Sequence[Path]) -> list[str]:
    """All that a scheduler's mail needs to be acted on, and nothing after a healthy night."""
    e = voice.evaluation
    news = [finding for finding in e.findings if finding.code in SINCE_EARLIER_RUNS]
    if not (failures or news):
        return unreadable_entries(voice)
    news += [finding for finding in e.findings if finding.code in ("slice_regressed", "class_regressed") and failures]
    rows = voice("words.rows" if voice.task.has_rows else "words.datasets", count=e.leader.n)
    state = gates_line(voice) if failures else voice("terminal.unusual")
    opening = voice("terminal.night", state=state, files=voice.join((file.name for file in e.inputs), 4), rows=rows)
    first = sorted(written, key=lambda path: path.suffix.lower() != ".html")[:1]
    where = [voice("terminal.report", path=printable(str(path.absolute()))) for path in first]
    return [unmarked(line) for line in (opening, *failures, *told(voice, news), *unreadable_entries(voice), *where)]


def _summary(voice: Voice, written: Sequence[Path]) -> list[Text | Table]:
    e, page_one = voice.evaluation, summary(voice)
    return [
        *_lines([*reading_lines(voice, e), ""], "dim"),
        *_lines([page_one.headline], "bold"),
        *_lines([*page_one.whole, ""]),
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

"""An evaluation in each output format. Only the work that the asked formats need is done, and only once."""

import warnings
from collections.abc import Callable
from functools import cached_property, partial

from reportgen.errors import MissingGlyphWarning
from reportgen.figures.drawing import Drawings
from reportgen.language.voice import Voice
from reportgen.render import assets, pdf
from reportgen.render.data_tables import Row, as_csv, data_tables
from reportgen.render.legible import legible
from reportgen.render.running import HERE, PAGES, PDF, Runner
from reportgen.results import Evaluation
from reportgen.results.codec import beyond_ascii, encode


class Formats:
    def __init__(
        self, evaluation: Evaluation, templates: str | None = None, runner: Runner = HERE, brief: bool = False
    ) -> None:
        self._evaluation, self.templates, self._runner, self.brief = evaluation, templates, runner, brief
        self._drawn: Drawings = {}

    @cached_property
    def json(self) -> bytes:
        return encode(self._evaluation)

    @cached_property
    def voice(self) -> Voice:
        return Voice(legible(self._evaluation, self.json), self.templates)

    def _document(self, medium: str, han: bool = False) -> str:
        what = self.voice.evaluation, self.templates, medium
        # A brief shows so few figures that each is drawn when it is reached.
        for drawn in [] if self.brief else self._runner.share_out(PAGES, "drawings", *what, self._drawn):
            self._drawn |= drawn
        html, self._drawn = self._runner(PAGES, "document", *what, self._drawn, self.brief, han)()
        return str(html)

    def _text(self, suffix: str) -> str:
        from reportgen.render.pages import Pages

        pages = Pages(self.voice, self.templates)
        return pages.markdown() if suffix == ".md" else pages.text("gates.xml")

    def exported(self) -> dict[str, bytes]:
        """Every figure and table, by its path within the folder."""
        shares = self._runner.share_out(PAGES, "figure_files", self.voice.evaluation, self.templates)
        warn_of({character for _, missing in shares for character in missing}, "a figure")
        figures = {f"figures/{name}": content for files, _ in shares for name, content in files.items()}
        return dict(sorted(figures.items())) | {
            f"tables/{name}.csv": as_csv(rows) for name, rows in self.tables.items()
        }

    @cached_property
    def tables(self) -> dict[str, list[Row]]:
        return data_tables(self._evaluation, self.voice)

    def render(self, suffix: str) -> bytes:
        return self.start(suffix)()

    def start(self, suffix: str) -> Callable[[], bytes]:
        """The runner may lay out a PDF elsewhere, while the other formats are made here."""
        if suffix == ".pdf":
            e = self.voice.evaluation
            han = e.presentation.lang == "zh" or assets.needs_han(beyond_ascii(self.json))
            page = pdf.Page(self._document("print", han), han or not self.json.isascii(), self.brief)
            return partial(self._finished_pdf, self._runner(PDF, "pdf", page, self.json, e.created))
        if suffix == ".html":
            return lambda: self._document("screen").encode()
        if suffix == ".json":
            return lambda: self.json
        return lambda: self._text(suffix).encode()

    def _finished_pdf(self, wait: Callable[[], tuple[bytes, set[str]]]) -> bytes:
        document, missing = wait()
        warn_of(missing, "the PDF")
        return document


def warn_of(missing: set[str], where: str) -> None:
    if missing:
        codes = ", ".join(f"U+{ord(character):04X}" for character in sorted(missing)[:8])
        message = f"No installed font has {codes}, so {where} shows a box there. Install one that does."
        warnings.warn(message, MissingGlyphWarning, stacklevel=3)

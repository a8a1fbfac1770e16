"""An evaluation in each output format. Only the work that the asked formats need is done, and only once."""

import warnings
from collections.abc import Callable
from functools import cached_property, partial

from reportgen.errors import MissingGlyphWarning
from reportgen.language.voice import Voice
from reportgen.render import assets, pdf
from reportgen.render.legible import legible
from reportgen.render.running import PAGES, PDF, Runner, here
from reportgen.results import Evaluation
from reportgen.results.codec import beyond_ascii, encode


class Formats:
    def __init__(
        self, evaluation: Evaluation, templates: str | None = None, runner: Runner = here, brief: bool = False
    ) -> None:
        self._evaluation, self._templates, self._runner, self._brief = evaluation, templates, runner, brief

    @cached_property
    def json(self) -> bytes:
        return encode(self._evaluation)

    @cached_property
    def voice(self) -> Voice:
        return Voice(legible(self._evaluation, self.json), self._templates)

    def _document(self, medium: str, han: bool = False) -> str:
        html: str = self._runner(PAGES, "document", self.voice.evaluation, self._templates, medium, self._brief, han)()
        return html

    def _text(self, suffix: str) -> str:
        from reportgen.render.pages import Pages

        pages = Pages(self.voice, self._templates)
        return pages.markdown() if suffix == ".md" else pages.text("gates.xml")

    def render(self, suffix: str) -> bytes:
        return self.start(suffix)()

    def start(self, suffix: str) -> Callable[[], bytes]:
        """The runner may lay out a PDF elsewhere, while the other formats are made here."""
        if suffix == ".pdf":
            e = self.voice.evaluation
            han = e.presentation.lang == "zh" or assets.needs_han(beyond_ascii(self.json))
            page = pdf.Page(self._document("print", han), han or not self.json.isascii(), self._brief)
            return partial(self._finished_pdf, self._runner(PDF, "pdf", page, self.json, e.created))
        if suffix == ".html":
            return lambda: self._document("screen").encode()
        if suffix == ".json":
            return lambda: self.json
        return lambda: self._text(suffix).encode()

    def _finished_pdf(self, wait: Callable[[], tuple[bytes, list[str]]]) -> bytes:
        document, missing = wait()
        if missing:
            message = (
                f"No installed font has {', '.join(missing[:8])}, so the PDF shows a box there. Install one that does."
            )
            warnings.warn(message, MissingGlyphWarning, stacklevel=2)
        return document

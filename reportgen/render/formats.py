"""An evaluation in each output format. Only the work that the asked formats need is done, and only once."""

import re
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from reportgen.errors import MissingGlyphWarning
from reportgen.language.printable import printable
from reportgen.language.voice import Voice
from reportgen.render import assets, pdf
from reportgen.results import Evaluation
from reportgen.results.codec import decode, encode

if TYPE_CHECKING:
    from reportgen.render.pages import Pages

Runner = Callable[..., Callable[[], Any]]
"""Given a function and its arguments, may start on it elsewhere, and returns the function that waits for the result."""

_JSON_ESCAPE = re.compile(r"\\(?:u00[01][0-9a-f]|.)|[^\x00-\x7e]")


def _spelt_out(json: bytes) -> bytes:
    """The same JSON with every control code in its strings written as visible text."""

    def visible(found: re.Match[str]) -> str:
        escaped = found[0].startswith("\\")
        character = found[0].encode().decode("unicode_escape") if escaped else found[0]
        return found[0] if printable(character) == character else printable(character).replace("\\", "\\\\")

    return _JSON_ESCAPE.sub(visible, json.decode()).encode()


class Formats:
    def __init__(
        self, evaluation: Evaluation, templates: str | None = None, runner: Runner = partial, brief: bool = False
    ) -> None:
        self._evaluation, self._templates, self._runner, self._brief = evaluation, templates, runner, brief

    @cached_property
    def json(self) -> bytes:
        return encode(self._evaluation)

    @cached_property
    def voice(self) -> Voice:
        shown = _spelt_out(self.json)
        return Voice(self._evaluation if shown == self.json else decode(shown, Evaluation), self._templates)

    @cached_property
    def _pages(self) -> "Pages":
        from reportgen.render.pages import Pages

        return Pages(self.voice, self._templates)

    def render(self, suffix: str) -> bytes:
        return self.start(suffix)()

    def start(self, suffix: str) -> Callable[[], bytes]:
        """The runner may lay out a PDF elsewhere, while the other formats are made here."""
        if suffix == ".pdf":
            e = self.voice.evaluation
            han = e.presentation.lang == "zh" or assets.needs_han(self.json.decode())
            page = pdf.Page(
                self._pages.document("print", self._brief, han), han or not self.json.isascii(), self._brief
            )
            return partial(self._finished_pdf, self._runner(pdf.pdf, page, self.json, e.created))
        if suffix == ".html":
            return lambda: self._pages.document("screen", self._brief).encode()
        if suffix == ".json":
            return lambda: self.json
        return lambda: self._pages.text("summary.md" if suffix == ".md" else "gates.xml").encode()

    def _finished_pdf(self, wait: Callable[[], tuple[bytes, list[str]]]) -> bytes:
        document, missing = wait()
        if missing:
            message = (
                f"No installed font has {', '.join(missing[:8])}, so the PDF shows a box there. Install one that does."
            )
            warnings.warn(message, MissingGlyphWarning, stacklevel=2)
        return document

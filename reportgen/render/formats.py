"""An evaluation in each output format. Only the work that the asked formats need is done, and only once."""

import contextlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from reportgen.errors import OutputError
from reportgen.figures.style import Drawing
from reportgen.language.printable import printable
from reportgen.language.voice import Voice
from reportgen.render import assets, pdf
from reportgen.results import Evaluation
from reportgen.results.codec import decode

if TYPE_CHECKING:
    from reportgen.render.pages import Pages

Figures = dict[str, Drawing]
Painter = Callable[[Evaluation, str | None], Callable[[], Figures]]
"""Starts on an evaluation's figures, and returns the function that waits for them."""

_JSON_ESCAPE = re.compile(r"\\(?:u00[01][0-9a-f]|.)|[^\x00-\x7e]")


def draw(evaluation: Evaluation, templates: str | None) -> Figures:
    from reportgen.figures.gallery import draw_all

    return draw_all(Voice(evaluation, templates))


def draw_here(evaluation: Evaluation, templates: str | None) -> Callable[[], Figures]:
    return lambda: draw(evaluation, templates)


def _spelt_out(json: bytes) -> bytes:
    """The same JSON with every control code in its strings written as visible text."""

    def visible(found: re.Match[str]) -> str:
        escaped = found[0].startswith("\\")
        character = found[0].encode().decode("unicode_escape") if escaped else found[0]
        return found[0] if printable(character) == character else printable(character).replace("\\", "\\\\")

    return _JSON_ESCAPE.sub(visible, json.decode()).encode()


class Formats:
    def __init__(self, json: bytes, templates: str | None = None, painter: Painter = draw_here) -> None:
        self.json, self._templates, self._painter = json, templates, painter

    @cached_property
    def voice(self) -> Voice:
        return Voice(decode(_spelt_out(self.json), Evaluation), self._templates)

    @cached_property
    def _pages(self) -> "Pages":
        from reportgen.render.pages import Pages

        return Pages(self.voice, self._templates)

    @cached_property
    def _awaited_figures(self) -> Callable[[], Figures]:
        return self._painter(self.voice.evaluation, self._templates)

    @cached_property
    def _figures(self) -> Figures:
        return self._awaited_figures()

    def prepare(self, suffixes: Iterable[str]) -> None:
        """Start the figures, and meanwhile do what does not need them."""
        if {".html", ".pdf"} & set(suffixes):
            self._awaited_figures  # noqa: B018
            self._pages.compile()
        if ".pdf" in suffixes:
            with contextlib.suppress(OutputError):
                pdf.load_weasyprint()

    def render(self, suffix: str) -> bytes:
        if suffix == ".json":
            return self.json
        if suffix == ".html":
            return self._pages.document("screen", self._figures).encode()
        if suffix == ".pdf":
            han = self.voice.evaluation.presentation.lang == "zh" or assets.needs_han(self.json.decode())
            html = self._pages.document("print", self._figures, han)
            return pdf.pdf(html, self.json, self.voice.evaluation.created, large_fonts=han or not self.json.isascii())
        return self._pages.text("summary.md" if suffix == ".md" else "gates.xml").encode()

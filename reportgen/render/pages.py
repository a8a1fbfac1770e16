"""Fill the templates."""

import itertools
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import jinja2
from markupsafe import Markup

from reportgen.analysis.estimates import excludes
from reportgen.analysis.provenance import created
from reportgen.errors import InputError
from reportgen.figures.drawing import Drawings, chooser_marks
from reportgen.figures.style import pen
from reportgen.language import digits
from reportgen.language.catalogue import TEMPLATES, catalogue
from reportgen.language.printable import printable, strong, unmarked
from reportgen.language.voice import Voice, Words, as_label
from reportgen.options import Options
from reportgen.render import assets, captions, findings, gates, markup, pictures, reading, tables
from reportgen.render.bytecode import OwnBytecode
from reportgen.render.contents import Contents
from reportgen.render.cost_table import cost_rows, threshold_text
from reportgen.render.explanations import anchor_of, explain_metric, explain_test, meaning, short_name
from reportgen.render.explorer import READOUTS, explorer
from reportgen.render.guide import Guide
from reportgen.render.verdict import summary
from reportgen.results import Evaluation

type Medium = Literal["screen", "print"]
_LONGEST_COMMENT = 65_536
_USUAL_SECTIONS = (
    "verdict",
    "metrics",
    "curves",
    "costs",
    "calibration",
    "odds",
    "comparison",
    "guide",
    "data",
    "methods",
)


@lru_cache(maxsize=6)
def _environment(folder: str | None, suffix: str) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(TEMPLATES)
    own = [jinja2.FileSystemLoader(folder)] if folder else []
    environment = jinja2.Environment(
        # `default/` names the built-in template, so that an override can extend the one that it replaces.
        loader=jinja2.ChoiceLoader([*own, ours, jinja2.PrefixLoader({"default": ours})]),
        autoescape=suffix != ".md",
        finalize={".html": markup.prose, ".md": markup.markdown, ".xml": _without_marks}[suffix],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
        bytecode_cache=OwnBytecode(suffix),
    )
    environment.filters |= {
        "formula": markup.formula,
        "label": as_label,
        "test_name": short_name,
        "anchor": anchor_of,
        "under": tables.under,
        "column_widths": tables.column_widths,
        "strong": strong,
        "unmarked": unmarked,
        "plain": digits.plain,
        "fixed": digits.fixed,
        "exact": digits.exact,
        "percent": lambda share: digits.plain(100 * share) + "%",
    }
    return environment


def _without_marks(value: object) -> object:
    return unmarked(value) if type(value) is str else value


def failure_page(template: str, options: Options, cause: str) -> str:
    """From the built-in templates, since the user's own may be what failed."""
    words = Words(options.lang or "en")
    page = _environment(None, Path(template).suffix).get_template(template)
    title, rules = printable(options.title or words("title")), list(map(printable, options.require))
    return page.render(t=words, title=title, rules=rules, cause=cause, created=created())


def warm_up() -> None:
    """Load all that the first page of a usual report would. Only for a process of our own."""
    from reportgen.figures.standalone import embed_fonts_whole
    from reportgen.render.gallery import figures_of

    embed_fonts_whole()
    figures_of("binary")
    usual = (f"sections/{name}.html" for name in _USUAL_SECTIONS)
    for name in ("page.html", "parts.html", "css/report.css", *usual):
        _environment(None, ".html").get_template(name)
    catalogue("en")


def drawings(
    evaluation: Evaluation, templates: str | None, medium: Medium, drawn: Drawings, shares: Iterable[int]
) -> Drawings:
    from reportgen.render.gallery import Gallery

    Gallery(Voice(evaluation, templates), medium == "screen", drawn).draw(shares)
    return drawn


def document(
    evaluation: Evaluation, templates: str | None, medium: Medium, drawn: Drawings, brief: bool, han: bool
) -> tuple[str, Drawings]:
    """The page, and all the figures that are drawn by now."""
    return Pages(Voice(evaluation, templates), templates).document(medium, brief, han, drawn), drawn


def figure_files(
    evaluation: Evaluation, templates: str | None, shares: Iterable[int]
) -> tuple[dict[str, bytes], set[str]]:
    from reportgen.render.export import figure_files

    return figure_files(Voice(evaluation, templates), shares)


class Pages:
    def __init__(self, voice: Voice, folder: str | None) -> None:
        self._voice, self._folder = voice, folder and str(Path(folder).resolve())
        self._contents = Contents(voice.evaluation)

    def text(self, template: str, **more: object) -> str:
        environment = _environment(self._folder, Path(template).suffix)
        return self._guarded(lambda: environment.get_template(template).render(self._context | more))

    def markdown(self) -> str:
        """With as many rows in each list as a GitHub comment has room for."""
        e = self._voice.evaluation
        most = max(len(e.models), len(e.gates), len(self._context["findings"]))
        while len(text := self.text("summary.md", most_rows=most)) > _LONGEST_COMMENT and most > 1:
            most = most * 3 // 4
        return text

    def document(self, medium: Medium, brief: bool, han: bool, drawn: Drawings) -> str:
        # Here, since Markdown and XML need no Matplotlib.
        from reportgen.render.gallery import Gallery

        e, on_screen = self._voice.evaluation, medium == "screen"
        return self.text(
            "page.html",
            medium=medium,
            brief=brief,
            figures=Gallery(self._voice, on_screen, drawn),
            panels=pictures.on_screen if on_screen else pictures.on_paper,
            guide=Guide(),
            contents=self._contents if on_screen else Contents(e, on_paper=True),
            shown_models=e.choices if on_screen else e.pair,
            chosen=lambda model: Markup(chooser_marks(e, model) if on_screen else ""),
            next_figure=itertools.count(1).__next__,
            next_table=itertools.count(1).__next__,
            fonts=Markup(assets.font_faces(embedded=on_screen, han=han)),
            explorer=explorer(self._voice) if on_screen and not brief else None,
            logo=assets.logo(self._folder),
        )

    @cached_property
    def _context(self) -> dict[str, Any]:
        voice, e = self._voice, self._voice.evaluation
        return {
            "e": e,
            "t": voice,
            "task": voice.task,
            "title": e.presentation.title or voice("title"),
            "contents": self._contents,
            "summary": summary(voice),
            "findings": findings.finding_sentences(voice),
            "cost_rows": cost_rows(voice),
            "threshold_text": partial(threshold_text, voice),
            "where_phrase": partial(findings.where_phrase, voice),
            "gates_line": gates.gates_line(voice),
            "gate_rows": gates.gate_rows(voice),
            "gate_detail": partial(gates.gate_detail, voice),
            "gate_part": partial(gates.gate_part, voice),
            "file_roles": partial(reading.roles, voice),
            "task_lines": reading.task_lines(voice, e),
            "settings_line": captions.settings_line(voice),
            "pair_caption": partial(captions.pair_caption, voice),
            "undefined_notes": partial(captions.undefined_notes, voice),
            "metric_terms": partial(map, voice.term),
            "explain_metric": partial(explain_metric, voice),
            "meaning": partial(meaning, voice),
            "explain_test": partial(explain_test, voice),
            "readouts": READOUTS,
            "swatch": markup.swatch,
            "model_colours": {model.name: pen(index).colour for index, model in enumerate(e.models)},
            "asset": partial(assets.asset, self._folder),
            "excludes": excludes,
        }

    def _guarded(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except jinja2.TemplateError as error:
            if self._folder is None:
                raise
            place = f"{error.name}, line {error.lineno}: " if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise InputError(f"A template in --templates failed: {place}{error.message}") from None

"""Panels as one Matplotlib figure with its legend, for a paper or a slide."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.patheffects import AbstractPathEffect, Normal
from matplotlib.text import Text

from reportgen.figures.fonts import families_for, font
from reportgen.figures.inline import with_lasting_ids
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.panel import POINTS_PER_INCH, Panel, lettered, markers, plain, stroke
from reportgen.figures.plot import Plot
from reportgen.figures.style import INK, WIDE, KeyEntry

FORMATS: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
"""With the metadata that keeps their bytes repeatable."""
PRINT_DPI = 300
_LEAST_WIDTH = 252
"""A journal's column."""
_MOST_WIDTH = 720
_LINE = 13
_HANDLE = 42
_TRUE_TYPE = 42
_AS_OUTLINES: list[AbstractPathEffect] = [Normal()]


def embed_fonts_whole() -> None:
    """A global setting, so only a process of our own makes it. Elsewhere text is outlined: journals refuse Type 3."""
    matplotlib.rcdefaults()
    matplotlib.rcParams["pdf.fonttype"] = _TRUE_TYPE


class Standalone:
    """Plots on one figure, each under its model's name where it is one of several."""

    def __init__(self, figure: Figure, plots: Mapping[str, Plot], name: str) -> None:
        self.figure, self._plots = figure, plots
        self.missing: set[str] = set()
        """The characters that no font has."""
        panels = [panel for plot in plots.values() for panel in plot.panels]
        for panel in panels:
            panel.name = panel.name or name
        self.names = list(dict.fromkeys(panel.name for panel in panels))

    def keep(self, name: str) -> None:
        """Lay out the panels of this name, and drop the others."""
        figure, plots = self.figure, list(self._plots.values())
        kept = {model: [own for own in plot.panels if own.name == name] for model, plot in self._plots.items()}
        panels = [panel for own in kept.values() for panel in own]
        for axes in set(figure.axes) - {panel.axes for panel in panels}:
            axes.remove()
        for model, own in kept.items():
            for panel in own if model else ():
                panel.title(model, *filter(None, [panel.axes.get_title()]))
        across = max(sum(panel.name == name for panel in row) for row in plots[0].rows)
        if len(panels) == len(kept):
            across = 2 if len(kept) == 4 else min(len(kept), int(_MOST_WIDTH // panels[0].frame.outer[0]))
        width, height = _place(figure, panels, across)
        height += _LINE * math.ceil(len(panels) / across) * any(kept) + _add_legend(figure, _key(plots, panels), width)
        figure.set_size_inches(width / POINTS_PER_INCH, height / POINTS_PER_INCH)
        figure.set_frameon(True)
        plain(figure.patch)
        figure.set_layout_engine(
            ConstrainedLayoutEngine(h_pad=0.04, w_pad=0.04, hspace=0.03, wspace=0.04, compress=True)
        )
        self.missing = _find_fonts(figure)

    def saved(self, format: str) -> bytes:
        file = io.BytesIO()
        for text in (
            self.figure.findobj(Text) if format == "pdf" and matplotlib.rcParams["pdf.fonttype"] != _TRUE_TYPE else ()
        ):
            text.set_path_effects(_AS_OUTLINES)
        self.figure.savefig(file, format=format, dpi=PRINT_DPI, facecolor="white", metadata=FORMATS[format])
        # The next format can keep this layout.
        self.figure.set_layout_engine("none")
        return with_lasting_ids(file.getvalue().decode(), "own").encode() if format == "svg" else file.getvalue()


def _place(figure: Figure, panels: Sequence[Panel], across: int) -> tuple[float, float]:
    top, left = panels[:across], panels[::across]
    cells = figure.add_gridspec(
        len(left),
        across,
        width_ratios=[panel.frame.width for panel in top],
        height_ratios=[panel.frame.height for panel in left],
    )
    for at, panel in enumerate(panels):
        panel.axes.set_subplotspec(cells[at])
        panel.axes.set_in_layout(True)
        if panel.gutter:
            panel.axes.yaxis.set_visible(False)
        # Of several, constrained layout would cut the titles.
        if len(panels) == 1 and panel.frame.width == panel.frame.height:
            panel.axes.set_box_aspect(1)
    width, height = sum(panel.frame.outer[0] for panel in top), sum(panel.frame.outer[1] for panel in left)
    return max(width, _LEAST_WIDTH), height * max(_LEAST_WIDTH / width, 1) + 10


def _key(plots: Sequence[Plot], panels: Sequence[Panel]) -> list[KeyEntry]:
    """The entries that these panels need. Their lines take the labels too, so that `Axes.legend` finds them."""
    entries = list({entry.label: entry for plot in plots for entry in plot.key}.values())
    drawn = [own for panel in panels for own in panel.drawn]
    for entry in entries:
        for panel in panels:
            for artist in [artist for mark, pen, artist in panel.drawn if (mark, pen) == (entry.mark, entry.pen)][-1:]:
                artist.set_label(entry.label)
    if len(panels) == sum(len(plot.panels) for plot in plots):
        return entries

    def is_drawn(entry: KeyEntry) -> bool:
        alike = [pen for mark, pen, _ in drawn if mark == entry.mark]
        return any(entry.mark != "line" or replace(pen, width=entry.pen.width) == entry.pen for pen in alike)

    return list(filter(is_drawn, entries))


def _handle(entry: KeyEntry) -> Artist:
    if entry.mark == "line":
        return stroke([], [], entry.pen)
    if entry.mark in ("box", "pale box"):
        return plain(Patch(facecolor=entry.pen.colour, linewidth=0, alpha=0.35 if entry.mark == "pale box" else 1))
    return markers([], [], entry.mark, entry.pen.colour, 5.5)


def _add_legend(figure: Figure, key: Sequence[KeyEntry], width: float) -> float:
    """Returns its height."""
    if not key:
        return 0
    labels = shortened([entry.label for entry in key], min(width, WIDE) - _HANDLE)
    lines = math.ceil(len(key) / max(int(width // (max(map(text_width, labels)) + _HANDLE)), 1))
    legend = figure.legend(
        list(map(_handle, key)),
        labels,
        loc="outside lower center",
        ncols=math.ceil(len(key) / lines),
        prop=font(),
        labelcolor=INK,
        frameon=False,
        handlelength=2.4,
        columnspacing=1.2,
    )
    for text in legend.get_texts():
        lettered(text)
    return _LINE * lines + 10


def _find_fonts(figure: Figure) -> set[str]:
    # Ticks get their text only when it is asked for.
    for axes in figure.axes:
        axes.get_xticklabels(), axes.get_yticklabels()
    texts = figure.findobj(Text)
    families, missing = families_for("".join(text.get_text() for text in texts).replace("\n", ""))
    for text in texts:
        text.set_fontfamily(families)
        # Embedded by Matplotlib, the Chinese font shows blank in MuPDF.
        if len(families) > 1 and not text.get_text().isascii():
            text.set_path_effects(_AS_OUTLINES)
    return missing

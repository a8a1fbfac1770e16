"""The panels and the key that stand over one caption."""

from reportgen.figures.canvas import Canvas
from reportgen.figures.panel import Frame, Panel
from reportgen.figures.style import KeyEntry


class Plot:
    def __init__(self, canvas: Canvas, name: str = "") -> None:
        self._canvas, self._name = canvas, name
        self.width = canvas.width
        self.panels: list[Panel] = []
        self.key: list[KeyEntry] = []
        self.note = ""
        """What was left out for want of room, for the caption."""

    def add(self, frame: Frame, name: str = "") -> Panel:
        self.panels.append(Panel(frame, self._canvas.shared, name or self._name))
        return self.panels[-1]

    @property
    def rows(self) -> list[list[Panel]]:
        """The panels, as many to a row as fit."""
        rows: list[list[Panel]] = [[]]
        for panel in self.panels:
            if rows[-1] and sum(own.frame.outer[0] for own in (*rows[-1], panel)) > self.width + 0.01:
                rows.append([])
            rows[-1].append(panel)
        return rows

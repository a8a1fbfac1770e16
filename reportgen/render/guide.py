"""What the sections have to teach, gathered as they are written and printed after them."""

from typing import NamedTuple

from reportgen.render.explanations import Explanation


class Lesson(NamedTuple):
    title: str
    text: str
    result: str = ""
    """The id of what it is about."""


class Guide:
    def __init__(self) -> None:
        self.chapters: dict[str, list[Lesson | Explanation]] = {}
        self._section = ""

    def enter(self, section: str) -> str:
        self._section = section
        return ""

    def add(self, entry: Lesson | Explanation) -> str:
        """Once, however many sections have it."""
        known = (other for entries in self.chapters.values() for other in entries)
        if not any(other == entry or getattr(other, "anchor", None) == getattr(entry, "anchor", "") for other in known):
            self.chapters.setdefault(self._section, []).append(entry)
        return ""

    def teach(self, text: str, title: str = "", result: str = "") -> str:
        return self.add(Lesson(title, text, result))

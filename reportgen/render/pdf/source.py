"""The page as WeasyPrint reads it."""

import copy
import re
from typing import Any
from xml.etree.ElementTree import Element

import weasyprint

_CONTAINERS = ("section", "figure", "details")
_NOTES = re.compile(r"float\s*:\s*(foot)?note")


class Source(weasyprint.HTML):  # type: ignore[misc]
    def __init__(self, html: str, fetcher: Any) -> None:
        super().__init__(string=html, url_fetcher=fetcher)
        styles = "".join(style.text or "" for style in self.etree_element.iter("style"))
        self._has_notes = _NOTES.search(styles) is not None
        for element in self.etree_element.findall(".//*[@id]") if "[id" not in styles else ():
            if element.tag in _CONTAINERS and f"#{element.get('id')}" not in styles:
                _hand_down_id(element)

    def _ua_stylesheets(self, forms: bool = False) -> list[Any]:
        """The default rules for the marks of notes match every element, and give each five more styles to compute."""
        sheets = [copy.copy(sheet) for sheet in super()._ua_stylesheets(forms)]
        for sheet in sheets if not self._has_notes else ():
            sheet.matcher = matcher = copy.copy(sheet.matcher)
            matcher.other_selectors = [rule for rule in matcher.other_selectors if "note" not in (rule[3] or "")]
        return sheets


def _hand_down_id(element: Element) -> None:
    """To the first innermost element, which starts at the same place. WeasyPrint shares no styles under an id."""
    first = next(own for own in element.iter() if len(own) == 0)
    if "id" not in first.attrib:
        first.set("id", element.attrib.pop("id"))

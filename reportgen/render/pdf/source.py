"""The page as WeasyPrint reads it."""

import copy
import re
from typing import Any

import weasyprint

_NOTES = re.compile(r"float\s*:\s*(foot)?note")


class Source(weasyprint.HTML):  # type: ignore[misc]
    def __init__(self, html: str, fetcher: Any) -> None:
        super().__init__(string=html, url_fetcher=fetcher)
        self._has_notes = _NOTES.search(html) is not None

    def _ua_stylesheets(self, forms: bool = False) -> list[Any]:
        """The default rules for the marks of notes match every element, and give each five more styles to compute."""
        sheets = [copy.copy(sheet) for sheet in super()._ua_stylesheets(forms)]
        for sheet in sheets if not self._has_notes else ():
            sheet.matcher = matcher = copy.copy(sheet.matcher)
            matcher.other_selectors = [rule for rule in matcher.other_selectors if "note" not in (rule[3] or "")]
        return sheets

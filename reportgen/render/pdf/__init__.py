"""The print page as tagged PDF/A-3b, with the report's JSON attached.

This package reaches under WeasyPrint's public interface, which is why pyproject.toml holds it to one major version.
"""

import contextlib
import hashlib
import sys
import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from reportgen.errors import OutputError
from reportgen.render import assets
from reportgen.render.pdf import conformance

_INSTALL = {
    "darwin": "brew install pango. If it is there but not found: "
    'export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib:$DYLD_FALLBACK_LIBRARY_PATH"',
    "win32": "pacman -S mingw-w64-x86_64-pango in MSYS2",
}
_INSTALL_ON_LINUX = "apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
_ARCHIVAL = {"pdf_variant": "pdf/a-3b", "pdf_version": "1.7", "output_intent": "srgb", "pdf_tags": True}
_PAGE_NUMBER = "000"
"""What print.css puts after each link of the contents."""
_BRIEF_PAGES = 2
_SMALLER_TYPE = (8.6, 7.4, 6.2, 5)
_ONE_AT_A_TIME = threading.Lock()
"""WeasyPrint shares Pango's and Fontconfig's state between threads."""


class Page(NamedTuple):
    html: str
    large_fonts: bool = False
    """Whether it uses fonts other than ours, which are already cut to size."""
    brief: bool = False


def _load_weasyprint() -> Any:
    try:
        import weasyprint
    except OSError:
        install = _INSTALL.get(sys.platform, _INSTALL_ON_LINUX)
        raise OutputError(f"No PDF was written, since Pango is missing. Install it: {install}") from None
    return weasyprint


def warm_up() -> None:
    """Load all that the first page would."""
    with contextlib.suppress(OutputError):
        pdf(Page("<p>0"), b"", "2000-01-01")


def pdf(page: Page, json: bytes, created: str) -> tuple[bytes, list[str]]:
    """The document, and the characters that no font had."""
    with _ONE_AT_A_TIME:
        weasyprint = _load_weasyprint()
        from reportgen.render.pdf.file import written
        from reportgen.render.pdf.pictures import without_figures
        from reportgen.render.pdf.repeats import sparing_repeats
        from reportgen.render.pdf.source import Source

        fetcher, moment = _fetcher(weasyprint), datetime.fromisoformat(created)
        data = weasyprint.Attachment(
            string=json,
            name="model-report.json",
            created=moment,
            modified=moment,
            relationship="Source",
            url_fetcher=fetcher,
        )
        html, pictures = without_figures(page.html)
        options = weasyprint.DEFAULT_OPTIONS | _ARCHIVAL
        options |= {"full_fonts": not page.large_fonts, "attachments": [data], "cache": pictures}
        fonts = weasyprint.text.fonts.FontConfiguration()

        def lay_out(html: str) -> Any:
            return Source(html, fetcher).render(fonts, **options)

        with sparing_repeats():
            document = _brief(html, lay_out) if page.brief else lay_out(html)
            _number_the_contents(document)
            objects = weasyprint.pdf.generate_pdf(document, None, 1, **options)
        conformance.repair(objects)
        missing = {character for font in document.fonts.values() for character in font.missing}
    return written(objects, hashlib.sha256(json).digest()[:16]), [f"U+{character:04X}" for character in sorted(missing)]


def _brief(html: str, lay_out: Callable[[str], Any]) -> Any:
    """What stands after the anchor `spare` is kept as far as it fits. What stands before it is made to fit."""
    document = lay_out(html)
    for size in _SMALLER_TYPE:
        if not any("spare" in page.anchors for page in document.pages[_BRIEF_PAGES:]):
            break
        document = lay_out(f"{html}<style>html {{ font-size: {size}pt }}</style>")
    needed = max(
        (at + 1 for at, page in enumerate(document.pages) if "spare" in page.anchors), default=len(document.pages)
    )
    document.pages = document.pages[: max(needed, _BRIEF_PAGES)]
    return document


def _number_the_contents(document: Any) -> None:
    """With CSS's `target-counter`, WeasyPrint would lay out the page that holds the contents three times."""
    numbers = {f"#{name}": at + 1 for at, page in reversed(list(enumerate(document.pages))) for name in page.anchors}
    for page in document.pages:
        for box in page._page_box.descendants(placeholders=True):
            if box.element_tag == "a::after" and getattr(box, "text", None) == _PAGE_NUMBER:
                box.text = box.pango_layout.text = str(numbers.get(box.element.get("href"), ""))
                box.position_x += box.width * (1 - len(box.text) / len(_PAGE_NUMBER))


def _fetcher(weasyprint: Any) -> Any:
    class OwnFilesOnly(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            scheme, _, name = url.partition(":")
            if scheme == assets.SCHEME:
                return weasyprint.urls.URLFetcherResponse(url, assets.font_file(name).read_bytes())
            response = super().fetch(url, headers)
            if response.content_type == "image/svg+xml":
                return response
            with contextlib.closing(response):
                return weasyprint.urls.URLFetcherResponse(url, conformance.in_rgb(response.read()), response.headers)

    return OwnFilesOnly(allowed_protocols={"data"})

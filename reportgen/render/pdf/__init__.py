"""The print page as PDF/A-3b and PDF/UA-1, with the report's JSON attached."""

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


def pdf(page: Page, json: bytes, created: str) -> tuple[bytes, set[str]]:
    """The document, and the characters that no font had."""
    with _ONE_AT_A_TIME:
        weasyprint = _load_weasyprint()
        fetcher, moment = _fetcher(weasyprint), datetime.fromisoformat(created)
        data = weasyprint.Attachment(
            string=json,
            name="model-report.json",
            created=moment,
            modified=moment,
            relationship="Source",
            url_fetcher=fetcher,
        )
        options = _ARCHIVAL | {"full_fonts": not page.large_fonts, "attachments": [data]}
        fonts = weasyprint.text.fonts.FontConfiguration()

        def lay_out(html: str) -> Any:
            return weasyprint.HTML(string=html, url_fetcher=fetcher).render(fonts, **options)

        document = _brief(page.html, lay_out) if page.brief else lay_out(page.html)
        identifier = hashlib.sha256(json).hexdigest()[:32].encode()
        content = document.write_pdf(finisher=conformance.repair, pdf_identifier=identifier, **options)
        missing = {chr(character) for font in document.fonts.values() for character in font.missing}
    return content, missing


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
    return document.copy(document.pages[: max(needed, _BRIEF_PAGES)])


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

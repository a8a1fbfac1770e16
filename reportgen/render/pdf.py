"""The print page as PDF/A-3b, with the report's JSON attached."""

import contextlib
import hashlib
import sys
import threading
from datetime import datetime
from typing import Any

from reportgen.errors import OutputError
from reportgen.render import assets, conformance

_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango in MSYS2",
}
_INSTALL_ON_LINUX = "apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
_ONE_AT_A_TIME = threading.Lock()
"""WeasyPrint shares Pango's and Fontconfig's state between threads."""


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
        pdf("<p>0", b"", "2000-01-01", False)


def pdf(html: str, json: bytes, created: str, large_fonts: bool) -> tuple[bytes, list[str]]:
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
        missing: set[int] = set()

        def finish(document: Any, objects: Any) -> None:
            missing.update(character for font in document.fonts.values() for character in font.missing)
            conformance.repair(objects)

        content = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(
            finisher=finish,
            font_config=weasyprint.text.fonts.FontConfiguration(),
            attachments=[data],
            pdf_variant="pdf/a-3b",
            pdf_identifier=hashlib.sha256(json).hexdigest()[:32].encode(),
            # Our own fonts are already cut to size.
            full_fonts=not large_fonts,
        )
    return content, [f"U+{character:04X}" for character in sorted(missing)]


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

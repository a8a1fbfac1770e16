"""The print page as PDF/A-3b, with the report's JSON attached."""

import contextlib
import gc
import hashlib
import io
import logging
import sys
import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from reportgen.errors import OutputError
from reportgen.render import assets

_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango in MSYS2",
}
_INSTALL_ON_LINUX = "apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


def _load_weasyprint() -> Any:
    try:
        # Without Pango the import prints a banner before it fails.
        with contextlib.redirect_stdout(io.StringIO()), _quick_and_quiet():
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
    with _quick_and_quiet(), _missing_glyphs() as missing:
        document = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(
            font_config=weasyprint.text.fonts.FontConfiguration(),
            attachments=[data],
            pdf_variant="pdf/a-3b",
            pdf_identifier=hashlib.sha256(json).hexdigest()[:32].encode(),
            # Our own fonts are already cut to size.
            full_fonts=not large_fonts,
        )
    return document, list(missing)


def _fetcher(weasyprint: Any) -> Any:
    class OwnFilesOnly(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            scheme, _, name = url.partition(":")
            if scheme == assets.SCHEME:
                return weasyprint.urls.URLFetcherResponse(url, assets.font_file(name).read_bytes())
            return super().fetch(url, headers)

    return OwnFilesOnly(allowed_protocols={"data"})


@contextlib.contextmanager
def _quick_and_quiet() -> Iterator[None]:
    """Layout makes millions of objects that all stay alive, so collecting doubles its time for nothing."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        with warnings.catch_warnings():
            # It only says that a slower way to cut fonts is taken.
            warnings.filterwarnings("ignore", ".*HarfBuzz-Subset")
            # WeasyPrint does not close its colour profile.
            warnings.filterwarnings("ignore", ".*icc", ResourceWarning)
            yield
    finally:
        if collecting:
            gc.enable()


@contextlib.contextmanager
def _missing_glyphs() -> Iterator[dict[str, None]]:
    missing: dict[str, None] = {}

    def note(record: logging.LogRecord) -> bool:
        if not (str(record.msg).startswith(".notdef") and isinstance(record.args, tuple)):
            return True
        missing[f"U+{record.args[1]:04X}"] = None
        return False

    logger = logging.getLogger("weasyprint")
    level = logger.level
    logger.setLevel(min(logger.getEffectiveLevel(), logging.WARNING))
    logger.addFilter(note)
    try:
        yield missing
    finally:
        logger.removeFilter(note)
        logger.setLevel(level)

"""The files that a page may use: the templates' folders and the fonts. Nothing else is ever opened."""

import mimetypes
import os
import re
from pathlib import Path

from pylopdf_fonts_zh_cn import sans_path, serif_path

from reportgen.errors import InputError
from reportgen.language.catalogue import TEMPLATES
from reportgen.render.markup import data_uri

SCHEME = "reportgen"
_FACES = {
    "ReportSerif-Regular": ("Report Serif", "normal", 400),
    "ReportSerif-Italic": ("Report Serif", "italic", 400),
    "ReportSans-Regular": ("Report Sans", "normal", 400),
    "ReportSans-Semibold": ("Report Sans", "normal", 600),
}
_HAN_SANS, _HAN_SERIF = "NotoSansSC-Regular", "NotoSerifSC-Regular"
_HAN_FACES = {_HAN_SANS: ("Report Han", "normal", 400), _HAN_SERIF: ("Report Song", "normal", 400)}
_EAST_ASIAN = "[\u2e80-\U0003ffff]"


def needs_han(text: str) -> bool:
    return not text.isascii() and re.search(_EAST_ASIAN, text) is not None


def font_faces(*, embedded: bool, han: bool = False) -> str:
    """CSS for the fonts: inside it for the screen, and by name for the PDF renderer, which is far quicker so."""
    faces = _FACES | (_HAN_FACES if han else {})
    return "".join(
        f'@font-face{{font-family:"{family}";font-style:{style};font-weight:{weight};'
        f"src:url({_source(name, embedded)})}}\n"
        for name, (family, style, weight) in faces.items()
    )


def _source(name: str, embedded: bool) -> str:
    return (
        data_uri((TEMPLATES / "fonts" / f"{name}.woff2").read_bytes(), "font/woff2") if embedded else f"{SCHEME}:{name}"
    )


def font_file(name: str) -> Path:
    if name in _HAN_FACES:
        return sans_path() if name == _HAN_SANS else serif_path()
    if name not in _FACES:
        raise ValueError(f"{name} is not one of the report's fonts")
    return TEMPLATES / "fonts" / f"{name}.ttf"


def asset(folder: str | None, name: str) -> str:
    """A file of the user's templates folder, such as a logo, as a data URI."""
    root = Path(folder or TEMPLATES).resolve()
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root) or not os.path.isfile(path):
        raise InputError(f"A template asks for {name!r}, which is not a file inside the --templates folder.")
    return data_uri(path.read_bytes(), mimetypes.guess_type(name)[0] or "application/octet-stream")


def logo(folder: str | None) -> str | None:
    names = (f"logo.{suffix}" for suffix in ("svg", "png", "jpg"))
    return next((asset(folder, name) for name in names if folder and Path(folder, name).is_file()), None)


def overrides(folder: str | None) -> list[Path]:
    """Where the user's folder may hold a template that looks like an output."""
    ours = (path for pattern in ("**/*.html", "*.md", "*.xml") for path in TEMPLATES.glob(pattern))
    return [Path(folder, path.relative_to(TEMPLATES)) for path in ours] if folder else []

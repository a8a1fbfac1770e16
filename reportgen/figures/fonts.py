"""The report's fonts, as Matplotlib knows them."""

from functools import cache

from matplotlib.font_manager import FontEntry, FontProperties, fontManager, get_font
from pylopdf_fonts_zh_cn import sans_path

from reportgen.figures.style import FONT_SIZE
from reportgen.language.catalogue import TEMPLATES

LATIN, _HAN = "Report Sans", "Report Han"
_REGULAR, _BOLD = 400, 600


def _register(family: str, regular: object, bold: object) -> None:
    """Under a name of our own, so that no lookup of the caller's finds another font than before."""
    fontManager.ttflist += [
        FontEntry(fname=str(file), name=family, weight=weight, size="scalable")
        for file, weight in ((regular, _REGULAR), (bold, _BOLD))
    ]


_FILES = {LATIN: str(TEMPLATES / "fonts" / "ReportSans-Regular.ttf"), _HAN: str(sans_path())}
_register(LATIN, _FILES[LATIN], TEMPLATES / "fonts" / "ReportSans-Semibold.ttf")
_register(_HAN, _FILES[_HAN], _FILES[_HAN])


@cache
def font(size: float = FONT_SIZE, bold: bool = False) -> FontProperties:
    weight = _BOLD if bold else _REGULAR
    return FontProperties(family=[LATIN], style="normal", variant="normal", stretch="normal", weight=weight, size=size)


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Our fonts and then the machine's, as far as this text needs them, and the characters that none has."""
    installed = sorted(
        entry.fname for entry in fontManager.ttflist if (entry.style, entry.weight) == ("normal", _REGULAR)
    )
    ours, families, missing = {file: family for family, file in _FILES.items()}, [LATIN], set(text)
    for file in [*ours, *(file for file in installed if "LastResort" not in file)]:
        if not missing:
            break
        if covered := {character for character in missing if _has(file, character)}:
            missing -= covered
            families.append(ours.get(file) or _alias(file))
    return list(dict.fromkeys(families)), missing


def _has(file: str, character: str) -> bool:
    try:
        return bool(get_font(file).get_char_index(ord(character)))
    except OSError, RuntimeError:
        # Matplotlib's list of fonts is a cache, and can name one that has gone.
        return False


@cache
def _alias(file: str) -> str:
    _register(family := f"Report {get_font(file).family_name}", file, file)
    return family

"""Cut the report's four typefaces from Adobe's Source Serif 4 and Source Sans 3.

    python tools/make_fonts.py FOLDER

FOLDER holds the releases' TTF files, at any depth. The Open Font License reserves the name "Source" for the
unchanged fonts, so the cut ones are renamed. Each is saved as TTF for the PDF and as WOFF2 for the HTML.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FACES = {
    "SourceSerif4-Regular": ("Report Serif", "Regular"),
    "SourceSerif4-It": ("Report Serif", "Italic"),
    "SourceSans3-Regular": ("Report Sans", "Regular"),
    "SourceSans3-Semibold": ("Report Sans", "Semibold"),
}
LATIN = [*range(0x20, 0x7F), *range(0xA0, 0x180)]
GREEK = range(0x391, 0x3CA)
SIGNS = map(ord, "‐‑–—‘’“”•…′€⁰⁴⁵⁶⁷⁸⁹⁻←→−√∞∫≈≠≤≥")
CHARACTERS = [*LATIN, *GREEK, *SIGNS]
TARGET = Path(__file__).parent.parent / "templates" / "fonts"


def cut(source: Path, family: str, style: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(layout_features=["kern", "tnum", "pnum"], hinting=False, name_IDs=[0, 13]))
    cutter.populate(unicodes=CHARACTERS)
    cutter.subset(font)
    name = f"{family.replace(' ', '')}-{style}"
    for name_id, text in {1: family, 2: style, 3: name, 4: f"{family} {style}", 6: name}.items():
        font["name"].setName(text, name_id, 3, 1, 0x409)
    font.save(TARGET / f"{name}.ttf")
    font.flavor = "woff2"
    font.save(TARGET / f"{name}.woff2")


if __name__ == "__main__":
    for stem, face in FACES.items():
        cut(next(Path(sys.argv[1]).rglob(f"{stem}.ttf")), *face)

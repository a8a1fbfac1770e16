"""Draw the README's pictures: the sample's brief report, in both languages. Needs Poppler."""

import io
import subprocess
from pathlib import Path

from PIL import Image, ImageOps

import reportgen

ROOT = Path(__file__).parent.parent


def page(pdf: bytes, at: int) -> Image.Image:
    number = str(at)
    png = subprocess.run(
        ["pdftoppm", "-r", "100", "-f", number, "-l", number, "-png"], input=pdf, capture_output=True, check=True
    )
    return ImageOps.expand(Image.open(io.BytesIO(png.stdout)), 1, "#aab2bb")


if __name__ == "__main__":
    for lang in ("en", "zh"):
        report = reportgen.evaluate(str(ROOT / "samples" / "breast-cancer" / "*.csv"), lang=lang, brief=True)
        pdf = report.formats.render(".pdf")
        left, right = page(pdf, 1), page(pdf, 2)
        spread = Image.new("RGB", (2 * left.width + 16, left.height), "white")
        spread.paste(left)
        spread.paste(right, (left.width + 16, 0))
        spread.quantize(128, dither=Image.Dither.NONE).save(ROOT / "docs" / f"report-{lang}.png", optimize=True)

"""The PDF must look the same in every viewer, and be PDF/A-3b and PDF/UA-1 to a validator."""

import io
import json
import subprocess
from base64 import b64encode

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageFilter

import reportgen
from tests.support import CANCER, SCENARIOS, binary

ORANGE = (230, 110, 20)


def chinese_labels(_):
    truth, scores = binary()
    return reportgen.evaluate(np.array(["良性", "恶性"])[truth], {"随机森林": scores}, positive="恶性")


def picture(mode, kind):
    saved = io.BytesIO()
    Image.new("RGB", (120, 60), ORANGE).convert(mode).save(saved, kind)
    return saved.getvalue()


def with_logo(name, content):
    def report(folder):
        (folder / name).write_bytes(content)
        return reportgen.evaluate(CANCER[0], templates=folder)

    return report


SVG_AROUND_CMYK = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60"><image width="120" height="60" '
    f'href="data:image/jpeg;base64,{b64encode(picture("CMYK", "JPEG")).decode()}"/></svg>'
)
LOGOS = {
    "png logo": with_logo("logo.png", picture("RGBA", "PNG")),
    "cmyk logo": with_logo("logo.jpg", picture("CMYK", "JPEG")),
    "svg logo around a cmyk picture": with_logo("logo.svg", SVG_AROUND_CMYK.encode()),
}
TEXTS = {
    "english": lambda _: reportgen.evaluate(*CANCER),
    "chinese": lambda _: reportgen.evaluate(*CANCER, lang="zh"),
    "chinese labels": chinese_labels,
    "one chinese character": lambda _: reportgen.evaluate(*binary(), title="Review 甲"),
}


def ink(path):
    """Where a page is clearly dark, and where it is within two pixels of anything that is not white."""
    page = Image.open(path).convert("L").crop((0, 0, 820, 1160))
    return np.asarray(page) < 110, np.asarray(page.filter(ImageFilter.MinFilter(5))) < 235


@pytest.mark.parametrize("name", TEXTS)
def test_poppler_and_mupdf_draw_the_same_pages(tmp_path, name):
    TEXTS[name](tmp_path).save(tmp_path / "r.pdf")
    subprocess.run(["pdftoppm", "-r", "100", "-gray", "r.pdf", "poppler"], cwd=tmp_path, check=True)
    mupdf = ["mutool", "draw", "-q", "-r", "100", "-o", "mupdf-%02d.pgm", "r.pdf"]
    subprocess.run(mupdf, cwd=tmp_path, check=True, capture_output=True)
    pages = zip(sorted(tmp_path.glob("poppler-*")), sorted(tmp_path.glob("mupdf-*")), strict=True)
    stray = []
    for (dark, near), (other_dark, other_near) in (map(ink, pair) for pair in pages):
        stray.append(int((dark & ~other_near).sum() + (other_dark & ~near).sum()))
    assert len(stray) >= 8
    assert max(stray) < 10


@pytest.mark.parametrize("name", LOGOS)
def test_a_logo_keeps_its_colour_in_rgb(tmp_path, name):
    (logo,) = pypdf.PdfReader(io.BytesIO(LOGOS[name](tmp_path).formats.render(".pdf"))).pages[0].images
    assert logo.image.mode in ("RGB", "RGBA")
    assert logo.image.getpixel((60, 30))[:3] == pytest.approx(ORANGE, abs=3)


@pytest.mark.pdfa
def test_verapdf_passes_each_kind_of_report(tmp_path):
    reports = TEXTS | LOGOS | {name: lambda _, make=make: make() for name, make in SCENARIOS.items()}
    reports["brief"] = lambda _: reportgen.evaluate(*CANCER, brief=True, name=["نموذج", "b"])
    for name, make in reports.items():
        (folder := tmp_path / name).mkdir()
        make(folder).save(tmp_path / f"{name.replace(' ', '-')}.pdf")
    for flavour in ("3b", "ua1"):
        command = ["verapdf", "--flavour", flavour, "--format", "json", *sorted(tmp_path.glob("*.pdf"))]
        jobs = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["report"]["jobs"]
        failed = [
            (job["itemDetails"]["name"], rule["clause"], rule["description"])
            for job in jobs
            for result in job["validationResult"]
            for rule in result["details"]["ruleSummaries"]
        ]
        assert (len(jobs), failed) == (len(reports), [])
        assert all(result["compliant"] for job in jobs for result in job["validationResult"])

"""Cells that are laid out once for many give the pages that WeasyPrint alone would make."""

import contextlib
import itertools
import subprocess

import pytest
from weasyprint.layout import block

from reportgen.render import pdf
from reportgen.render.pdf import repeats
from tests.support import SCENARIOS


def seen(html):
    """Each page's pixels, and each word with its place."""
    document, _ = pdf.pdf(pdf.Page(html), b"", "2000-01-01")
    readers = (["pdftoppm", "-r", "60", "-"], ["pdftotext", "-bbox", "-", "-"])
    return [subprocess.run(reader, input=document, capture_output=True, check=True).stdout for reader in readers]


def assert_as_without(html, monkeypatch):
    copies, like = [], repeats._like
    monkeypatch.setattr(repeats, "_like", lambda *own: copies.append(1) or like(*own))
    pixels, words = seen(html)
    monkeypatch.setattr(repeats, "sparing_repeats", contextlib.nullcontext)
    plain_pixels, plain_words = seen(html)
    assert words.splitlines() == plain_words.splitlines()
    assert hash(pixels) == hash(plain_pixels)
    return len(copies)


@pytest.mark.parametrize(("scenario", "lang"), [("twelve models", "en"), ("forty slices", "zh")])
def test_reports_look_the_same(monkeypatch, scenario, lang):
    assert assert_as_without(SCENARIOS[scenario](lang=lang).formats._document("print", lang == "zh"), monkeypatch) > 200


@pytest.fixture(scope="module")
def head():
    return SCENARIOS["regression"]().formats._document("print").partition("</head>")[0]


STYLES = [
    "",
    "td { font-weight: 600 }",
    ".under { border-top: 1pt solid; padding: 2pt }",
    "table { border-collapse: collapse } td { border: 3pt solid } tr:nth-child(3n) td { border-width: 6pt }",
    "td { direction: rtl }",
    "td { font-family: serif; text-decoration: underline }",
    "td { font-variant-numeric: oldstyle-nums proportional-nums }",
    "table { width: 6rem } tr { break-inside: auto }",
    "table { width: 6rem } td { overflow: hidden; text-overflow: ellipsis }",
]


@pytest.mark.parametrize("style", STYLES)
def test_every_digit_beside_every_neighbour_under_a_users_style(monkeypatch, head, style):
    rows = (
        f"<tr><th>m{a}{b} A{a}</th><td>{a}{b}.{a}{b} <small class='under'>−{a}.{b} to {b},{a}%</small></td>"
        f"<td>({a}{b}) {b}{a} T{b}</td><td class='both'>{a}% <small>({b} to {a})</small></td></tr>"
        for a, b in itertools.product(range(10), repeat=2)
    )
    html = f"{head}<style>{style}</style></head><table class='even'>{''.join(rows)}</table>"
    copies = assert_as_without(html, monkeypatch)
    assert style or copies > 190


def test_weasyprint_is_left_as_it_was_found():
    before = block.block_container_layout
    with pytest.raises(KeyError), repeats.sparing_repeats():
        raise KeyError
    assert block.block_container_layout is before

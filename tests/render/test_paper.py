"""The PDF, read back with Poppler and pypdf."""

import io
import json
import re
import subprocess
from html import unescape

import numpy as np
import pypdf
import pytest

import reportgen
from tests.support import CANCER, HOSTILE, SCENARIOS, binary

WORD = re.compile(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)</word>')
SIDE, TOP, BOTTOM = 57.5, 59.5, 53.8


def pages_of(pdf):
    done = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True, check=True)
    for page in done.stdout.decode().split("<page ")[1:]:
        size = [float(side) for side in re.match(r'width="(.+?)" height="(.+?)"', page).groups()]
        yield size, [(*map(float, box), unescape(text)) for *box, text in WORD.findall(page)]


def text_of(pdf):
    return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


def overlapping(words):
    """Pairs whose cores overlap. A word's box is taller than its letters, and subscripts touch their neighbours."""
    cores = sorted((y1 + (y2 - y1) * 0.3, y2 - (y2 - y1) * 0.3, x1 + 1, x2 - 1, text) for x1, y1, x2, y2, text in words)
    for index, (_, bottom, left, right, text) in enumerate(cores):
        for top, _, other_left, other_right, other in cores[index + 1 :]:
            if top >= bottom:
                break
            if min(right, other_right) - max(left, other_left) > 0.5:
                yield text, other


CASES = [(name, "en", "a4") for name in SCENARIOS]
CASES += [("twelve models", "zh", "letter"), ("forty slices", "en", "letter"), ("regression", "zh", "a4")]


@pytest.mark.parametrize(("scenario", "lang", "paper"), CASES)
def test_nothing_is_cut_overlapped_or_stranded(scenario, lang, paper):
    report = SCENARIOS[scenario](lang=lang, paper=paper)
    pages = list(pages_of(report.formats.render(".pdf")))
    for number, ((width, height), words) in enumerate(pages, 1):
        assert (round(width), round(height)) == {"a4": (595, 842), "letter": (612, 792)}[paper]
        outside = [w[4] for w in words if w[0] < SIDE - 1 or w[2] > width - SIDE + 1 or w[3] > height - BOTTOM + 3]
        assert outside == [], f"page {number}"
        assert list(overlapping(words)) == [], f"page {number}"
        lowest = max(words, key=lambda word: word[3])
        assert lowest[3] - lowest[1] < 17, f"page {number} ends on a heading"
        assert number == len(pages) or lowest[3] > TOP + 2 / 3 * (height - TOP - BOTTOM), (
            f"page {number} is a third blank"
        )


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_no_page_begins_with_history_or_mistakes_of_a_model_that_it_does_not_name(tmp_path, paper):
    for seed in range(3):
        rng, (truth, scores) = np.random.default_rng(seed), binary(300)
        models = {f"m{k}": scores ** rng.gamma(9, 0.1, 300) for k in range(12)}
        report = reportgen.evaluate(np.roll(truth, seed), models, history=tmp_path, examples=7, paper=paper)
    tops = [
        page.extract_text().splitlines()[:4]
        for page in pypdf.PdfReader(io.BytesIO(report.formats.render(".pdf"))).pages
    ]
    continued = [lines for lines in tops if re.match(r"Model (Metric|Row|Id)", lines[0])]
    assert len(continued) >= 2
    assert all(any(re.match(r"m\d", line) for line in lines[1:3]) for lines in continued)


def test_one_model_takes_about_ten_pages_and_can_be_navigated():
    report = reportgen.evaluate(CANCER[0])
    pdf = report.formats.render(".pdf")
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert 8 <= len(reader.pages) <= 11
    marks = {mark.title: reader.get_destination_page_number(mark) + 1 for mark in reader.outline}
    first_page = " ".join(reader.pages[0].extract_text().split())
    assert re.search(rf"Odds ratios[ .]+{marks['5 Odds ratios']}", first_page)
    assert "TP / (TP + FN) = 60 / 64 = 0.938" in " ".join(text_of(pdf).split())
    assert "False positive rate" in text_of(pdf)


def test_it_is_pdf_a_with_the_json_attached():
    report = reportgen.evaluate(*binary())
    reader = pypdf.PdfReader(io.BytesIO(report.formats.render(".pdf")))
    assert json.loads(reader.attachments["model-report.json"][0]) == json.loads(report.formats.json)
    metadata = reader.xmp_metadata.stream.get_data().decode()
    assert 'part="3"' in metadata
    assert 'conformance="B"' in metadata


def test_long_tables_repeat_their_header():
    text = text_of(SCENARIOS["forty slices"]().formats.render(".pdf"))
    assert sum("Slice\n" in page and "FPR" in page for page in text.split("\f")) >= 2


def test_users_text_stays_text():
    text = text_of(SCENARIOS["hostile text"]().formats.render(".pdf"))
    assert all(text.count(name) > 5 for name in HOSTILE)


def test_chinese_labels_bring_their_font_and_english_does_not_load_it():
    def fonts(labels):
        truth, scores = binary()
        report = reportgen.evaluate([labels[row] for row in truth], scores, positive=labels[1])
        pdf = report.formats.render(".pdf")
        assert labels[1] in text_of(pdf)
        return subprocess.run(["pdffonts", "-"], input=pdf, capture_output=True, check=True).stdout.decode()

    assert "Report-Han" in fonts(["良性", "恶性"])
    assert {"Report-Sans", "Report-Serif"} == set(
        re.findall(r"\+([A-Za-z]+-[A-Za-z]+)", fonts(["benign", "malignant"]))
    )


def test_a_character_that_no_font_has_is_reported(caplog):
    with pytest.warns(reportgen.MissingGlyphWarning, match=r"U\+10FFF0"):
        reportgen.evaluate(*binary(), title="odd \U0010fff0").formats.render(".pdf")
    caplog.clear()


def test_the_renderer_opens_no_file_outside_the_templates(tmp_path, caplog):
    secret = tmp_path / "secret.svg"
    secret.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">hush</text></svg>')
    (tmp_path / "own").mkdir()
    links = (secret.as_uri(), secret, "reportgen:../../page.html")
    footer = "".join(f'<img src="{link}" alt="a">' for link in links)
    (tmp_path / "own" / "page.html").write_text(
        "{% extends 'default/page.html' %}{% block footer %}" + footer + "{% endblock %}"
    )
    pdf = reportgen.evaluate(*binary(), templates=tmp_path / "own").formats.render(".pdf")
    assert "hush" not in text_of(pdf)
    assert "disallowed protocol" in caplog.text
    caplog.clear()


def test_it_is_tagged_and_every_picture_is_described():
    root = pypdf.PdfReader(io.BytesIO(SCENARIOS["two models"](lang="zh").formats.render(".pdf"))).root_object
    waiting, found = [root["/StructTreeRoot"]], {}
    while waiting:
        element = waiting.pop()
        found.setdefault(element.get("/S"), []).append(element)
        waiting += [kid for own in element.get("/K", []) if isinstance(kid := own.get_object(), dict)]
    assert root["/MarkInfo"]["/Marked"]
    assert root["/Lang"].startswith("zh")
    assert {"/H1", "/H2", "/Table", "/TH", "/Link"} <= set(found)
    assert sum(len(picture.get("/Alt", "")) > 5 for picture in found["/Figure"]) >= 10


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_brief_has_two_pages_and_all_the_numbers(scenario):
    report = SCENARIOS[scenario](brief=True)
    pdf = report.formats.render(".pdf")
    reader, text = pypdf.PdfReader(io.BytesIO(pdf)), " ".join(text_of(pdf).split())
    assert 1 <= len(reader.pages) <= 2
    assert reader.attachments["model-report.json"][0] == report.formats.json
    assert "Figure 1." in text
    assert "Table 1." in text
    assert "The attached JSON holds every number" in text


def test_a_brief_with_many_gates_is_set_smaller_and_loses_none():
    rules = [f"accuracy >= 0.{number:03}" for number in range(1, 90)]
    pdf = reportgen.evaluate(*binary(), require=rules, brief=True).formats.render(".pdf")
    assert len(pypdf.PdfReader(io.BytesIO(pdf)).pages) == 2
    assert all(rule in text_of(pdf) for rule in rules)


def test_the_contents_give_every_sections_page():
    reader = pypdf.PdfReader(io.BytesIO(SCENARIOS["twelve models"]().formats.render(".pdf")), strict=True)
    front = " ".join(" ".join(page.extract_text() for page in reader.pages[:2]).split())
    assert len(reader.pages) > 10
    for mark in reader.outline[1:]:
        title, page = mark.title.partition(" ")[2], reader.get_destination_page_number(mark) + 1
        assert re.search(rf"{re.escape(title)} ?{page}\b", front), title
        assert mark.title in " ".join(reader.pages[page - 1].extract_text().split())


def test_custom_css_still_finds_sections_and_sets_footnotes(tmp_path):
    (tmp_path / "css").mkdir()
    rules = "#odds { display: none } time { float: footnote } figure { text-decoration: underline }"
    (tmp_path / "css" / "custom.css").write_text(rules)
    report = reportgen.evaluate(*binary(), templates=tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("weasyprint.pdf.anchors.LOGGER.error", lambda *_: None)  # Links into the hidden section.
        text = text_of(report.formats.render(".pdf"))
    assert "Odds and likelihood ratios" not in text
    assert f"1. {report.evaluation.created[:10]}" in text


@pytest.mark.parametrize("label", ["a\uffffb", "a\ufffeb", "a\x0bb", "a\u2028b", "]]>&amp;", "\u3000."])
@pytest.mark.filterwarnings("ignore::reportgen.MissingGlyphWarning")
def test_a_figure_takes_any_label(label, caplog):
    truth, scores = binary()
    report = reportgen.evaluate(truth, {label: scores, "other": scores**2})
    assert "False positive rate" in text_of(report.formats.render(".pdf"))
    caplog.clear()

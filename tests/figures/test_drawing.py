import base64
import itertools
import re
from unittest import mock

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure

import reportgen
from reportgen import Report
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.style import pen
from reportgen.figures.ticks import RoundLabels, RoundTicks
from reportgen.render.gallery import Gallery
from reportgen.render.pictures import on_paper
from tests.support import SCENARIOS, binary, long_name


def test_shortened_labels_fit_and_stay_distinct():
    labels = [long_name(0)[:30] + middle + long_name(0)[30:] for middle in "abc"]
    short = shortened(labels, 100)
    assert len(set(short)) == 3
    assert all(text_width(label) <= 100 for label in short)


@pytest.mark.parametrize(
    ("limits", "labels"),
    [((0, 1), ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]), ((-1e5, 9e5), ["0", "200k", "400k", "600k", "800k"])],
)
def test_ticks_are_round(limits, labels):
    assert RoundLabels().format_ticks(RoundTicks(200, across=True).tick_values(*limits)) == labels


def test_no_two_models_share_colour_and_dashes():
    assert len({pen(index) for index in range(84)}) == 84


def test_the_roc_curve_is_drawn_where_its_numbers_say():
    report = reportgen.evaluate(*binary(40))
    svg = Gallery(report.formats.voice, False, {})["roc_and_pr"].drawings[0].rows[0][0].svg
    path = re.search(r'<path d="([^"]+)"[^>]* stroke: #0072b2; stroke-width: 1.4', svg)[1]
    curve = [tuple(map(float, pair)) for pair in re.findall(r"[ML] ([\d.]+) ([\d.]+)", path)]
    (left, top), (right, bottom) = np.min(curve, axis=0), np.max(curve, axis=0)
    area = sum((x2 - x1) * (bottom - (y1 + y2) / 2) for (x1, y1), (x2, y2) in itertools.pairwise(curve))
    assert area / (right - left) / (bottom - top) == pytest.approx(report.models[0].metrics["roc_auc"].value, abs=1e-3)


def test_each_panel_is_drawn_once_for_paper_and_screen(tmp_path):
    with mock.patch.object(Figure, "draw", autospec=True, side_effect=Figure.draw) as draw:
        SCENARIOS["two models"](output=tmp_path)
    assert draw.call_count == (tmp_path / "model-report.html").read_text().count("<svg") > 30
    assert all(len(call.args[0].axes) == 1 for call in draw.call_args_list)


@pytest.fixture(scope="module")
def usual():
    reports = [SCENARIOS[name]() for name in ("one model", "three classes")]
    return [(report.evaluation, report.formats.render(".html")) for report in reports]


@pytest.mark.parametrize("style", ["classic", "dark_background", "ggplot", "fivethirtyeight", "seaborn-v0_8", "fast"])
def test_no_style_of_the_callers_reaches_the_page(style, usual):
    more = {
        "xtick.labeltop": True,
        "ytick.minor.visible": True,
        "xtick.alignment": "left",
        "axes.titlelocation": "left",
    }
    more |= {"svg.fonttype": "path", "svg.id": "x", "figure.autolayout": True, "font.style": "italic"}
    with matplotlib.style.context([style, more]):
        assert [Report(evaluation).formats.render(".html") for evaluation, _ in usual] == [own for _, own in usual]


def test_arabic_in_a_figure_is_set_as_a_whole_word_on_paper():
    truth, scores = binary()
    report = reportgen.evaluate(truth, {"نموذج": scores, "other": scores**2})
    ((picture, _),) = Gallery(report.formats.voice, False, {})["decision"].drawings[0].rows
    markup = on_paper([picture], 480, "a")
    assert re.search(r'<span class="joined"[^>]*>نموذج</span>', markup)
    drawn = base64.b64decode(re.search(r'base64,([^"]+)', markup)[1]).decode()
    assert ("نموذج" in drawn, "other" in drawn) == (False, True)


def test_paper_leaves_out_the_models_that_only_the_chooser_shows():
    truth, _ = binary()
    report = reportgen.evaluate(truth, {name: binary(seed=k)[1] for k, name in enumerate("abc")}, by=np.arange(300) % 2)
    (drawing,) = Gallery(report.formats.voice, False, {})["slices"].drawings
    drawn = base64.b64decode(re.search(r'base64,([^"]+)', on_paper(drawing.rows[0], 480, "a"))[1]).decode()
    shown = [model.name for model in report.evaluation.pair]
    assert [entry.label for entry in drawing.key] == shown
    assert [pen(at).colour in drawn for at in range(3)] == [name in shown for name in "abc"]

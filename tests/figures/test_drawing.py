import itertools
import re

import numpy as np
import pytest

import reportgen
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.style import pen
from reportgen.figures.ticks import round_ticks
from reportgen.render.gallery import Gallery
from tests.support import binary, long_name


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
    assert list(round_ticks(limits, 200, across=True).values()) == labels


def test_no_two_models_share_colour_and_dashes():
    assert len({pen(index) for index in range(84)}) == 84


def test_the_roc_curve_is_drawn_where_its_numbers_say():
    report = reportgen.evaluate(*binary(40))
    (svg,) = Gallery(report.formats.voice, on_screen=False)["roc_and_pr"].wide.bands
    path = re.search(r'<path d="([^"]+)" stroke="#0072b2" stroke-width="1.4"', svg)[1]
    curve = [tuple(map(float, pair)) for pair in re.findall(r"[ML]([\d.]+) ([\d.]+)", path)]
    (left, top), (right, bottom) = np.min(curve, axis=0), np.max(curve, axis=0)
    area = sum((x2 - x1) * (bottom - (y1 + y2) / 2) for (x1, y1), (x2, y2) in itertools.pairwise(curve))
    assert area / (right - left) / (bottom - top) == pytest.approx(report.models[0].metrics["roc_auc"].value, abs=1e-3)

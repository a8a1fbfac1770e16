import math

import numpy as np
import pytest

import reportgen
from reportgen.language import digits
from reportgen.results import Estimate
from tests.support import binary


@pytest.mark.parametrize(
    ("p", "shown"),
    [
        (3.2e-17, "< 0.001"),
        (0.0024, "0.002"),
        (0.04996, "0.04996"),
        (0.0504, "0.0504"),
        (0.344, "0.34"),
        (0.996, "> 0.99"),
        (1, "1.00"),
    ],
)
def test_p_values(p, shown):
    assert digits.p_value(p) == shown


@pytest.mark.parametrize(
    ("estimate", "metric", "shown"),
    [
        (Estimate(0.88889, 0.788, 0.945), "recall", ("0.889", "0.788 to 0.945")),
        (Estimate(0.99996, 0.98, 1), "recall", ("> 0.999", "0.980 to 1.000")),
        (Estimate(0.00004, 0.00003, 0.00006), "fpr", ("0.00004", "0.00003 to 0.00006")),
        (Estimate(-0.0001, -0.1, 0.1), "mcc", ("0.000", "−0.100 to 0.100")),
        (Estimate(math.inf, 2.2613, math.inf), "odds_ratio", ("∞", "2.26 to ∞")),
        (Estimate(None, reason="no_positives"), "recall", ("–", "")),
    ],
)
def test_estimates(estimate, metric, shown):
    found = reportgen.evaluate(*binary()).formats.voice.show(estimate, metric)
    assert (found.value.replace("\xa0", " "), found.range) == shown


def test_printed_numbers_read_back_close_to_what_they_were():
    rng = np.random.default_rng(0)
    plain_exponent = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
    for value in rng.normal(size=500) * 10.0 ** rng.integers(-20, 20, 500):
        for text in (digits.plain(value), digits.significant(value, 4)):
            assert float(text.replace("×10", "e").translate(plain_exponent)) == pytest.approx(value, rel=6e-4, abs=0)

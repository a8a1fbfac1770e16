"""Page one must be true at the edges too, and every page must render there."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.language.printable import unmarked
from reportgen.render.findings import finding_sentences
from reportgen.render.verdict import summary
from tests.support import CANCER, SCENARIOS, binary

TRUTH, SCORES = binary()
MANY = pd.DataFrame(
    {"y_true": [1, 1, 1, 0, 0], "a": [1, 0, 1, 0, 1], "b": [1, 0, 0, 0, 1], "n": [4e6, 9e5, 2e4, 4e6, 1e6]}
)
CASES = pd.DataFrame({"id": range(300), "y_true": TRUTH, "y_score": SCORES})

EDGES = {
    "perfect": (lambda **o: reportgen.evaluate(TRUTH, TRUTH * 0.8 + 0.1, **o), "truth has not leaked"),
    "inverted": (lambda **o: reportgen.evaluate(TRUTH, 1 - SCORES, **o), "does worse than a trivial model"),
    "guessing": (lambda **o: reportgen.evaluate(TRUTH, SCORES[::-1], **o), "not shown to beat a trivial model"),
    "constant": (lambda **o: reportgen.evaluate(TRUTH, np.full(300, 0.2), **o), "never predicts “truth\xa0=\xa01”"),
    "four rows": (lambda **o: reportgen.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], **o), "Only 2 rows"),
    "one row": (lambda **o: reportgen.evaluate([1], [0.9], **o), "Every row is “truth\xa0=\xa01”"),
    "one class": (lambda **o: reportgen.evaluate([0, 0, 0], [0, 0, 0], **o), "Every row is “truth\xa0=\xa00”"),
    "undefined primary": (lambda **o: reportgen.evaluate([0, 0], [0.1, 0.6], metric="recall", **o), "is undefined"),
    "tied": (lambda **o: reportgen.evaluate(TRUTH, {"a": SCORES, "b": SCORES}, **o), "Take a or b: they tie"),
    "close": (lambda **o: reportgen.evaluate(TRUTH, {"a": SCORES, "b": binary(seed=1)[1]}, **o), "not make them equal"),
    "scores and labels": (
        lambda **o: reportgen.evaluate(TRUTH, {"a": TRUTH, "b": SCORES}, **o),
        "Take a: it beats b on accuracy",
    ),
    "marker": (lambda **o: reportgen.evaluate(TRUTH, 40 * SCORES, **o), "no natural threshold"),
    "ten million rows": (lambda **o: reportgen.evaluate(MANY, pred=["a", "b"], count="n", **o), "too small to matter"),
    "exposure": (
        lambda **o: reportgen.evaluate([1, 0, 1, 0], [1, 1, 0, 0], count=[30, 120, 5, 200], **o),
        "are 10.0 (95% CI",
    ),
    "costs": (lambda **o: reportgen.evaluate(TRUTH, SCORES, cost_fn=5, **o), "At your costs"),
    "all poor": (
        lambda **o: reportgen.evaluate(TRUTH, {"a": SCORES[::-1], "b": 1 - SCORES}, **o),
        "Take none: no model is shown to beat",
    ),
    "one group": (lambda **o: reportgen.evaluate(TRUTH, SCORES, group=[1] * 300, **o), "no interval can be given"),
    "weights": (lambda **o: reportgen.evaluate(TRUTH, SCORES, weight=SCORES[::-1], **o), "effective n"),
    "other rows": (lambda **o: reportgen.evaluate({"a": CASES[:150], "b": CASES[150:]}, **o), "no paired test"),
    "some rows": (lambda **o: reportgen.evaluate({"a": CASES[:200], "b": CASES[100:]}, **o), "as few as 100"),
    "exact numbers": (lambda **o: reportgen.evaluate(SCORES, SCORES, **o), "misses by 0"),
    "constant numbers": (lambda **o: reportgen.evaluate([2.5] * 9, [3.5] * 9, **o), "misses by 1"),
    "tiny numbers": (lambda **o: reportgen.evaluate(SCORES * 1e-12, SCORES[::-1] * 1e-12, **o), "×10⁻¹³"),
    "huge numbers": (
        lambda **o: reportgen.evaluate(SCORES * 1e18, SCORES[::-1] * 1e18, task="regression", **o),
        "×10¹⁷",
    ),
}


def page_one(report):
    return unmarked("\n".join([repr(report), *finding_sentences(report.formats.voice)]))


def visible_text(report):
    html = report.formats.render(".html").decode()
    return re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", " ", html, flags=re.DOTALL)


@pytest.mark.parametrize("edge", EDGES)
def test_the_edges_are_told_truly(edge):
    make, expected = EDGES[edge]
    report = make()
    assert expected in page_one(report)
    assert not re.search(r"\b(nan|None|inf)\b|[{}\x02\x03]", visible_text(report))


@pytest.mark.parametrize("make", [*SCENARIOS.values(), *(make for make, _ in EDGES.values())], ids=[*SCENARIOS, *EDGES])
def test_every_kind_of_report_speaks_chinese(make):
    report = make(lang="zh")
    assert not re.search(r"\b(the|is|of)\b", visible_text(report))
    assert "置信区间" in report.formats.render(".md").decode()


def test_the_verdict_quotes_the_test_from_the_leaders_side():
    for files in (CANCER, CANCER[::-1]):
        assert repr(reportgen.evaluate(*files)).replace("\xa0", " ").splitlines()[:2] == [
            "Take logistic: it beats tree on ROC AUC",
            "The ROC AUC of logistic is 0.041 higher than that of tree (95% CI 0.009 to 0.074; DeLong, p = 0.013).",
        ]


def test_a_lower_is_better_metric_turns_the_sentence():
    told = repr(reportgen.evaluate(*CANCER, metric="brier", baseline="logistic"))
    assert "Keep the baseline, logistic: it is ahead of tree" in told
    assert re.search(r"Brier score of logistic is 0\.\d+ lower than that of tree \(95% CI 0\.", told)


def test_under_repeats_a_formula_shows_the_value_that_its_numbers_give():
    report = reportgen.evaluate(truth=[1, 0, 1, 0] * 2, pred=[1, 0, 0, 0, 1, 1, 1, 1], repeat=[1] * 4 + [2] * 4)
    assert "1.5 / 2.5 = 0.60 pooled; the mean of the repeats or data sets is 0.75" in visible_text(report)


def test_what_was_asked_for_stays_on_a_crowded_page_one():
    models = {name: binary(seed=seed)[1] for seed, name in enumerate("abc")}
    told = repr(reportgen.evaluate(TRUTH, models, cost_fn=5, target_error=0.4, prevalence=0.01))
    assert all(phrase in told for phrase in ("At your costs", "the target of 40", "in deployment"))


def test_a_report_holds_no_ids_or_paths_unless_asked(tmp_path):
    CASES.assign(id=[f"patient-{row}" for row in range(300)]).to_csv(tmp_path / "p.csv", index=False)
    plain, with_examples = (reportgen.evaluate(tmp_path / "p.csv", examples=count) for count in (0, 2))
    for suffix in (".json", ".html", ".md"):
        assert b"patient-" not in plain.formats.render(suffix)
        assert str(tmp_path).encode() not in plain.formats.render(suffix)
    assert with_examples.formats.render(".html").count(b"patient-") == 2


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_page_one_has_a_figure_and_three_sentences_and_the_rest_is_told_later(scenario):
    report = SCENARIOS[scenario]()
    told, page = summary(report.formats.voice), report.formats.render(".html").decode()
    verdict = re.search(r'(?s)<section id="verdict">.*?</section>', page)[0]
    assert 1 <= len(told.sentences) <= 3
    assert sorted(told.sentences + told.details) == sorted(told.whole)
    assert ('id="details"' in page) == bool(told.details)
    assert verdict.count("<figure") == 1
    assert verdict.index("<figure") < verdict.index('class="lead"') < verdict.index("<table")
    explained, shown = (set(re.findall(rf'id="{kind}-(\w+)"', page)) for kind in ("explain", "metric"))
    assert shown == explained
    assert "<details" not in page.partition('<section id="guide">')[0]


def test_a_bare_positive_label_is_told_with_its_column():
    truth, scores = binary()
    for labels, expected in ((truth, "default\xa0=\xa01"), (np.where(truth, "fraud", "fine"), "fraud")):
        report = reportgen.evaluate(
            pd.DataFrame({"default": labels, "prob": scores}), truth="default", positive=str(max(labels))
        )
        assert f"Detecting “{expected}”" in report.formats.render(".md").decode()


def test_the_changed_items_are_told_from_the_leaders_side():
    right = np.arange(200)
    report = reportgen.evaluate(pd.DataFrame({"item_id": right, "a": (right < 100) * 1, "b": (right > 19) * 1}))
    assert "b does better than a on 100 of the items, and worse on 20." in repr(report)

"""Graded items and queries inherit the comparison, the gates and the history."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import reportgen
from tests.analysis.support import checked, codes, ends, find
from tests.support import SAMPLES


def answers(*abilities, n=300, seed=0):
    rng = np.random.default_rng(seed)
    hard = rng.normal(size=n)
    return {f"m{at}": (rng.logistic(size=n) < own - hard) * 1 for at, own in enumerate(abilities)}


def judge(*inputs, **options):
    return checked(reportgen.evaluate(*inputs, **options).evaluation)


def test_right_or_wrong_gets_wilson_and_mcnemar():
    grades = answers(0, 0.5)
    e = judge(grade=grades)
    assert ends(e.models[0].metrics["mean_grade"]) == pytest.approx(
        proportion_confint(sum(grades["m0"]), 300, method="wilson")
    )
    assert find(e, "mcnemar").p == pytest.approx(mcnemar(pd.crosstab(*grades.values())).pvalue)


def test_a_second_grade_has_its_own_mcnemar():
    first, second = answers(0, 0.5), answers(1, 0, seed=1)
    frame = pd.concat(
        pd.DataFrame({"model": m, "id": range(300), "acc": first[m], "acc_norm": second[m]}) for m in first
    )
    assert find(judge(frame), "mcnemar", "mean_acc_norm").p == pytest.approx(
        mcnemar(pd.crosstab(*second.values())).pvalue
    )


def test_scores_get_the_paired_t():
    old, new = np.random.default_rng(0).integers(1, 6, (2, 80))
    e = judge(grade={"old": old, "new": new}, baseline="old")
    assert find(e, "paired_t").p == pytest.approx(scipy.stats.ttest_rel(old, new).pvalue)
    assert (e.model("new").changes.fixed, e.model("new").changes.broken) == (sum(new > old), sum(new < old))
    assert e.model("new").changes.quantiles == sorted(new - old)


def test_items_that_share_a_passage_widen_the_interval():
    grades, passages = np.repeat(answers(0, n=40)["m0"], 10), np.repeat(np.arange(40), 10)
    plain, grouped = (np.ptp(ends(judge(grade=grades, group=g).leader.metrics["mean_grade"])) for g in (None, passages))
    assert grouped / plain == pytest.approx(10**0.5, rel=0.1)


def test_ranks_are_ranges():
    ranks = judge(grade=answers(3, 1, 1, -2, n=600)).verdict.ranks
    assert ranks == {"m0": (1, 1), "m1": (2, 3), "m2": (2, 3), "m3": (4, 4)}


def test_a_large_benchmark_does_not_outvote_three_small_ones():
    sizes = {"large": (3000, 0.6, 0), "x": (150, 0, 1.5), "y": (150, 0, 1.5), "z": (150, 0, 1.5)}
    frame = pd.concat(
        pd.DataFrame({"benchmark": name, "question_id": range(n), **answers(*abilities, n=n)})
        for name, (n, *abilities) in sizes.items()
    )
    e = judge(frame)
    assert frame.m0.mean() > frame.m1.mean()
    assert e.model("m0").metrics["mean_grade"].value == pytest.approx(frame.groupby("benchmark").m0.mean().mean())
    assert judge(frame, baseline="m0", require="mean_grade >= baseline").passed
    assert (e.verdict.recommended, e.verdict.standings[0].outcome) == ("m1", "worse")
    gaps = (frame.m0 - frame.m1).groupby(frame.benchmark)
    assert find(e, "stratified").difference.value == pytest.approx(gaps.mean().mean())
    assert find(e, "stratified").terms["error"] == pytest.approx(np.linalg.norm(gaps.sem()) / 4, rel=0.03)
    assert [(f.code, f.level) for f in e.findings if f.column] == [("slice_regressed", "large")]


def test_a_fall_in_one_topic_is_found():
    e = judge(SAMPLES / "quiz" / "answers.csv", by="topic", baseline="large")
    found = [(f.code, f.level) for f in e.findings if f.model == "large-tuned"]
    assert found == [("slice_regressed", "history"), ("weak_slice", "history")]


@pytest.mark.parametrize(("skill", "found"), [(0, ["not_above_trivial"]), (1, [])])
def test_a_ranking_is_held_against_random_order(skill, found):
    rng = np.random.default_rng(0)
    labels = rng.random(2000) < 0.6
    e = judge({"qid": np.arange(2000) // 20, "label": labels, "score": skill * labels + rng.normal(size=2000)})
    assert codes(e) == found
    assert e.leader.trivial["precision_at_k"] == pytest.approx(labels.mean())


def test_a_night_with_new_items_is_allowed_its_noise(tmp_path):
    def night(ability, seed):
        rule = "mean_grade >= previous - 0.001"
        return reportgen.evaluate(grade=answers(ability, seed=seed)["m0"], history=tmp_path, require=rule).passed

    assert [night(1, seed) for seed in range(5)] + [night(0, 5)] == [True] * 5 + [False]

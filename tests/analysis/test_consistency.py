"""Whatever the design, no two statements of a report contradict each other."""

import itertools

import numpy as np
import pytest

import reportgen
from benchmarks.designs import crossing, drawn


def random_report(seed):
    rng = np.random.default_rng(seed)
    design = rng.choice([own for own in crossing() if own.rows < 1000])
    table, options = drawn(design, rng, {name: rng.normal(0, 0.4) for name in "abcd"[: rng.integers(2, 5)]})
    if "runs" in design.sources and rng.random() < 0.5:
        table = table[table.seed != table.seed.iloc[0]]
    elif "runs" not in design.sources and design.task not in ("graded", "judged") and rng.random() < 0.3:
        table["fold"] = table.id % 5
    metric = {"scores": "roc_auc", "labels": "accuracy", "regression": "r2"}.get(design.task, "mean_grade")
    if rng.random() < 0.6:
        options |= {"baseline": "a", "margin": 0.03, "require": f"{metric}.low >= baseline", "metric": metric}
    return reportgen.evaluate(table, by="site", **options)


def excludes_zero(estimate):
    return estimate.low > 0 or estimate.high < 0


@pytest.mark.parametrize("seed", range(40))
def test_no_two_statements_contradict_each_other(seed):
    report = random_report(seed)
    e = report.evaluation
    verdict, metric, sign = e.verdict, e.primary_metric, 1 if e.verdict.direction == "higher" else -1
    told = [(test.difference, test.p) for test in e.tests if test.decides]
    told += [
        (own.difference, own.p) for piece in e.slices for own in filter(None, (*piece.changes, piece.against_others))
    ]
    told += [(own.difference, own.p) for model in e.models for own in (*model.matched, *model.class_changes.values())]
    for difference, p in told:
        assert p is None or (p < 0.05) == excludes_zero(difference)
        assert p is None or difference.low <= difference.value <= difference.high
    for ahead, behind in itertools.combinations(verdict.order, 2):
        (test,) = (own for own in e.tests if own.decides and own.metric == metric and {*own.models} == {ahead, behind})
        gap = test.led_by(ahead).difference.value
        assert sign * gap > 0 or (test.p_adjusted or 1) >= 0.05
        if not e.leader.folds and "folds" not in test.sources:
            assert gap == pytest.approx(report[ahead].metrics[metric].value - report[behind].metrics[metric].value)
    for standing in verdict.standings:
        test = e.deciding_test(standing.model, verdict.reference, metric)
        assert (standing.outcome in ("better", "worse")) == (test.p_adjusted is not None and test.p_adjusted < 0.05)
        assert not standing.no_worse or test.difference.low is None or test.difference.low >= -0.03
    for gate in e.gates:
        assert gate.value in (None, e.deciding_test(gate.model, "a", metric).difference.low, 0)
    for model in e.models:
        # A few dates or runs show skill on themselves, and not on others.
        if model.skill and model.skill.metric == "r2" and not (model.time_blocks or model.folds):
            assert (model.skill.outcome == "better") <= (model.metrics["r2"].low > 0)
        for point in model.operating_points:
            assert point.rule != "least_cost" or point.metrics["cost_sensitive_error"] == model.metrics["min_cost"]
    assert verdict.leader == verdict.order[0] in verdict.contenders
    assert (verdict.recommended or verdict.reference) in repr(report) or "none" in repr(report) or not e.passed

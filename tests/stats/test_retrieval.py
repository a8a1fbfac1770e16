import itertools
import math

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

import reportgen
from reportgen.stats.retrieval import METRICS, Judgements, Results, Ties, at_least_one

TRECS_NAMES = dict(zip(METRICS, ("ndcg_cut_5", "map", "recip_rank", "P_5", "recall_5", "success_5"), strict=True))


def by_trec_eval(judged, run):
    measures = {"ndcg_cut.5", "map", "recip_rank", "P.5", "recall.5", "success.5"}
    return pytrec_eval.RelevanceEvaluator(judged, measures).evaluate(run)


@pytest.mark.parametrize(("seed", "depth", "shuffled"), [(0, 4, False), (1, 12, True), (2, 60, True), (3, 60, False)])
def test_runs_match_trec_eval(seed, depth, shuffled, tmp_path):
    rng = np.random.default_rng(seed)
    judged = {f"q{q}": {f"d{d}": int(rng.integers(-1, 4)) for d in rng.choice(80, 9, False)} for q in range(25)}
    run = {f"q{q}": {f"d{d}": float(s) for s, d in enumerate(rng.choice(80, depth, False))} for q in range(2, 28)}
    results, truths = (
        pd.DataFrame([(q, d, v) for q, own in table.items() for d, v in own.items()], columns=["qid", "docno", name])
        for table, name in ((run, "score"), (judged, "relevance"))
    )
    expected = by_trec_eval(judged, run)
    counted = [query for query, own in judged.items() if max(own.values()) > 0]
    truths.to_csv(path := tmp_path / "judged.csv", index=False)
    (model,) = reportgen.evaluate(
        results.sample(frac=1, random_state=0) if shuffled else results, truth_file=path, k=5
    ).models
    assert (model.n, model.rows_without_truth) == (len(counted), 28 - len(counted))
    for id, name in TRECS_NAMES.items():
        mean = sum(expected[query][name] for query in counted if query in expected) / len(counted)
        assert model.metrics[id].value == pytest.approx(mean, abs=1e-12), id


@pytest.mark.parametrize("seed", range(12))
def test_ties_get_the_mean_over_their_orders(seed):
    rng = np.random.default_rng(seed)
    scores, gains = rng.integers(3, size=7).astype(float), np.r_[2, rng.integers(3, size=6)] * (rng.random(7) < 0.6)
    gains[rng.integers(7)] = 1
    runs = [np.flatnonzero(scores == level) for level in (2, 1, 0)]
    orders = [sum(own, ()) for own in itertools.product(*map(itertools.permutations, runs))]
    judged = {str(at): {str(d): int(gain) for d, gain in enumerate(gains)} for at in range(len(orders))}
    each = by_trec_eval(
        judged, {str(at): {str(d): -1.0 * r for r, d in enumerate(own)} for at, own in enumerate(orders)}
    )
    query, relevant = np.zeros(7, int), gains > 0
    ties = Ties.among(Results(query, scores, 1), query[relevant], scores[relevant], gains[relevant])
    for id, name in TRECS_NAMES.items():
        found = Judgements(query[relevant], gains[relevant] * 1.0, 1).score(ties, id, 5)
        assert found == pytest.approx([np.mean([own[name] for own in each.values()])]), id


def test_pass_at_k_is_chens_estimator():
    cases = [(n, c, k) for n in (1, 5, 200) for c in {0, 1, n // 2, n} for k in {1, n // 3 + 1, n}]
    expected = [1 - math.comb(n - c, k) / math.comb(n, k) for n, c, k in cases]
    assert at_least_one(*np.array(cases).T) == pytest.approx(expected, abs=1e-11)

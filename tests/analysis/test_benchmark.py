"""Tables of finished scores."""

import numpy as np
import pytest
from scipy import stats

from reportgen.analysis.study import Study
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Predictions, ScoreTable
from reportgen.sections import analyse
from tests.analysis.support import checked, ends, factor, find

SCORES = np.random.default_rng(0).normal([0.85, 0.8, 0.79], 0.02, (12, 3))


def run(scores, name="accuracy", options=None, **blocks):
    table = ScoreTable(tuple("abc"[: scores.shape[1]]), scores, name, **blocks)
    return checked(analyse(Study.of(Predictions("benchmark", (), table=table), Options(**options or {}))))


def test_over_data_sets():
    evaluation, ranks = run(SCORES), stats.rankdata(-SCORES, axis=1).mean(axis=0)
    assert list(evaluation.ranking.mean_ranks.values()) == pytest.approx(ranks)
    assert find(evaluation, "wilcoxon").p == pytest.approx(stats.wilcoxon(*SCORES.T[:2]).pvalue)
    width = (ranks[1] - ranks[0]) / np.sqrt(3 * 4 / (6 * 12)) * np.sqrt(2)
    assert find(evaluation, "nemenyi").p == pytest.approx(stats.studentized_range.sf(width, 3, np.inf))
    assert ends(evaluation.models[0].metrics["accuracy"]) == pytest.approx(
        tuple(stats.ttest_1samp(SCORES[:, 0], 0).confidence_interval())
    )
    assert evaluation.ranking.tallies[0].wins == np.count_nonzero(SCORES[:, 0] > SCORES[:, 1])


@pytest.mark.parametrize("models", [2, 3])
def test_a_loss_ranks_the_other_way(models):
    for scores, name in ((SCORES, "accuracy"), (1 - SCORES, "error")):
        verdict = run(scores[:, :models], name).verdict
        assert (verdict.leader, {standing.outcome for standing in verdict.standings}) == ("a", {"worse"})


def test_signed_ranks_are_not_credited_to_the_model_that_only_wins_more_often():
    lead = np.r_[-np.arange(1, 27) / 1e4, np.arange(1, 25) / 100]
    (standing,) = run(np.c_[0.6 + lead, np.full(50, 0.6)], options={"baseline": "b"}).verdict.standings
    assert (standing.model, standing.outcome) == ("a", "better")


def test_folds_are_averaged_per_data_set():
    evaluation = run(SCORES, datasets=factor(np.arange(12) // 3), folds=factor(np.arange(12) % 3))
    assert evaluation.ranking.scores["a"] == pytest.approx(SCORES[:, 0].reshape(4, 3).mean(axis=1))


def test_over_folds():
    evaluation, gaps = run(SCORES, folds=factor(np.arange(12))), SCORES[:, 0] - SCORES[:, 1]
    assert find(evaluation, "fold_t").statistic == pytest.approx(
        gaps.mean() / gaps.std(ddof=1) / np.sqrt(1 / 12 + 1 / 11)
    )


@pytest.mark.parametrize(("scores", "name"), [(SCORES, "quality"), (-SCORES, "log_loss")])
def test_the_direction_is_never_guessed(scores, name):
    with pytest.raises(InputError, match="--direction"):
        run(scores, name)


@pytest.mark.parametrize("scores", [np.ones((4, 3)), np.zeros((4, 2)), SCORES[:1], SCORES[:, :1]])
@pytest.mark.parametrize("blocks", ["datasets", "folds"])
def test_nothing_to_tell_apart(scores, blocks):
    evaluation = run(scores, **{blocks: factor(np.arange(len(scores)))})
    assert not {standing.outcome for standing in evaluation.verdict.standings} & {"better", "worse"}

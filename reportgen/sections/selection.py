"""Which of an evaluation's metrics and tests the sections print."""

from collections.abc import Sequence

from reportgen.results import Evaluation, Test
from reportgen.tasks import TASKS

_ALL_PAIRS_UP_TO = 4
_BY_FOLD = ("fold_t", "fold_t_uncorrected", "t_5x2", "f_5x2")


def metrics_of(e: Evaluation, section: str) -> list[str]:
    """Without those that this kind of input cannot have."""

    def locked(id: str) -> bool:
        return all((model.metrics[id].reason or "").startswith("needs_") for model in e.models)

    task = TASKS[e.task]
    printed = [metric.id for metric in task.suite if metric.section == section] if task.has_rows else []
    return [id for id in printed if id in e.leader.metrics and not locked(id)]


def target_tests(e: Evaluation) -> list[Test]:
    return [test for test in e.tests if "target" in test.terms]


def tests_by_fold(e: Evaluation) -> list[Test]:
    return _shown(e, [test for test in e.tests if test.test in _BY_FOLD])


def joint_tests(e: Evaluation) -> list[Test]:
    """Those between models, on the rows or over the data sets."""
    return _shown(e, [test for test in e.tests if len(test.models) > 1 and test.test not in _BY_FOLD])


def _shown(e: Evaluation, tests: Sequence[Test]) -> list[Test]:
    """For two models, all. For more, the primary metric and McNemar's; for many, only against the reference."""
    if len(e.models) > 2:
        tests = [test for test in tests if test.metric == e.primary_metric or test.test in ("mcnemar", "cochran_q")]
    if len(e.models) > _ALL_PAIRS_UP_TO:
        tests = [test for test in tests if e.verdict.reference in test.models]
    tests = [_oriented(e, test) for test in tests]
    kinds = list(dict.fromkeys((test.metric, test.test) for test in tests))
    return sorted(tests, key=lambda test: kinds.index((test.metric, test.test)))


def _oriented(e: Evaluation, test: Test) -> Test:
    others = [name for name in test.models if name != e.verdict.reference]
    return test.led_by(e.against_reference(others[0])[0]) if len(others) == 1 else test

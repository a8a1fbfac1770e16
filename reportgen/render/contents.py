"""What the document shows: its sections, and the metrics and tests that each one holds."""

from collections.abc import Sequence

from reportgen.metrics import METRICS
from reportgen.results import Evaluation, Model, Tally, Test

_ALL_PAIRS_UP_TO = 4
_BY_FOLD = ("fold_t", "fold_t_uncorrected", "t_5x2", "f_5x2")
_ASSOCIATION = ("fisher", "chi_square", "chi_square_yates", "wald")


class Contents:
    def __init__(self, evaluation: Evaluation) -> None:
        self._e = e = evaluation
        rows = e.task != "benchmark"
        self.target_tests = [test for test in e.tests if "target" in test.terms]
        self.association_tests = [test for test in e.tests if test.test in _ASSOCIATION]
        self.fold_tests = self._shown([test for test in e.tests if test.test in _BY_FOLD])
        joint = [test for test in e.tests if len(test.models) > 1 and test.test not in _BY_FOLD]
        self.rank_tests = self._shown(joint) if e.ranking else []
        self.row_tests = [] if e.ranking else self._shown(joint)
        present = {
            "data": True,
            "metrics": rows,
            "residuals": e.task == "regression",
            "curves": self.metrics("curves"),
            "costs": self.metrics("costs") or e.leader.class_curves,
            "calibration": self.metrics("calibration"),
            "odds": any(model.odds for model in e.models),
            "comparison": self.row_tests or any(test.p is not None for test in self.target_tests),
            "resampling": self.metrics("resampling") or any(model.folds or model.training for model in e.models),
            "ranking": e.ranking,
            "slices": e.slices,
            "examples": any(model.examples for model in e.models),
            "history": e.history,
            "methods": True,
        }
        self.sections = [name for name, content in present.items() if content]

    @property
    def best_first(self) -> list[Model]:
        e = self._e
        if e.ranking:
            return sorted(e.models, key=lambda model: e.ranking.mean_ranks[model.name] if e.ranking else 0)
        sign = -1 if e.verdict.direction == "higher" else 1
        values = {model.name: model.metrics[e.primary_metric].value for model in e.models}
        return sorted(e.models, key=lambda model: (values[model.name] is None, sign * (values[model.name] or 0)))

    def metrics(self, section: str) -> list[str]:
        """The metrics of a section, without those that this kind of input cannot have."""
        if self._e.task == "benchmark":
            return []
        return [
            id
            for id, record in METRICS[self._e.task].items()
            if record.section == section and id in self._e.leader.metrics and not self._locked(id)
        ]

    def _locked(self, id: str) -> bool:
        return all((model.metrics[id].reason or "").startswith("needs_") for model in self._e.models)

    def _shown(self, tests: Sequence[Test]) -> list[Test]:
        """For two models, all. For more, the primary metric and McNemar's; for many, only against the reference."""
        e = self._e
        if len(e.models) > 2:
            tests = [test for test in tests if test.metric == e.primary_metric or test.test in ("mcnemar", "cochran_q")]
        if len(e.models) > _ALL_PAIRS_UP_TO:
            tests = [test for test in tests if e.verdict.reference in test.models]
        tests = [self._oriented(test) for test in tests]
        kinds = list(dict.fromkeys((test.metric, test.test) for test in tests))
        return sorted(tests, key=lambda test: kinds.index((test.metric, test.test)))

    def _oriented(self, test: Test) -> Test:
        others = [name for name in test.models if name != self._e.verdict.reference]
        return test.led_by(self._e.against_reference(others[0])[0]) if len(others) == 1 else test

    def worked(self, tests: Sequence[Test]) -> list[Test]:
        """One test of each kind to explain: the verdict's own where there is one, and one that could be made."""
        verdict = self._e.verdict
        told = [verdict.leader, verdict.reference, *(standing.model for standing in verdict.standings[:1])]
        return [
            min(
                (test for test in tests if test.test == kind),
                key=lambda test: (test.p is None, not set(test.models) <= set(told), verdict.leader not in test.models),
            )
            for kind in dict.fromkeys(test.test for test in tests)
        ]

    def reference_tallies(self) -> list[Tally]:
        tallies = self._e.ranking.tallies if self._e.ranking else []
        return [tally for tally in tallies if self._e.verdict.reference in tally.models]

    def test_of(self, kind: str, models: list[str]) -> Test:
        return next(test for test in self._e.tests if (test.test, test.models) == (kind, models))

    def interval_methods(self) -> dict[str, list[str]]:
        """The metrics by the way their intervals were made."""
        methods: dict[str, dict[str, None]] = {}
        for model in self._e.models:
            for id, estimate in model.metrics.items():
                if estimate.method:
                    methods.setdefault(estimate.method, {})[id] = None
        return {method: list(ids) for method, ids in methods.items()}

    def unlocks(self) -> list[str]:
        """The input that would add to this report."""
        e, classes = self._e, self._e.task in ("binary", "multiclass")
        if e.task == "benchmark":
            return ["predictions"]
        missing = {
            "scores": e.task != "regression" and "curves" not in self.sections,
            "probabilities": e.task == "binary" and "curves" in self.sections and "calibration" not in self.sections,
            "costs": e.task == "multiclass" and e.settings.costs is None,
            "prevalence": e.task == "binary" and e.settings.prevalence is None,
            "target": classes and e.settings.target_error is None,
            "models": len(e.models) < 2,
            "folds": not e.leader.folds,
            "training": e.leader.training is None,
            "slices": not e.slices,
            "history": e.history is None,
        }
        return [name for name, absent in missing.items() if absent]

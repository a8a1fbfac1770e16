"""What the document shows: its sections, and the metrics and tests that each one holds."""

from collections.abc import Iterable, Sequence

from reportgen.analysis.association import ASSOCIATION_TESTS
from reportgen.figures.models import MOST_LINES
from reportgen.results import Evaluation, Model, Slice, Tally, Test
from reportgen.sections import COMPARISON, sections_of
from reportgen.sections.selection import (
    ChangedPart,
    challenger,
    changed_parts,
    joint_tests,
    metrics_of,
    target_tests,
    tests_by_fold,
    worst_first,
)
from reportgen.tasks import task_of


class Contents:
    MOST_CHANGED_PARTS = 24
    MOST_ON_PAPER = MOST_LINES
    MOST_DATASETS = 40

    def __init__(self, evaluation: Evaluation, on_paper: bool = False) -> None:
        self._e = e = evaluation
        listed = {model.name for model in e.choices[: self.MOST_ON_PAPER if on_paper else None]}

        def of_listed(tests: Iterable[Test]) -> list[Test]:
            return [test for test in tests if len(test.models) > 2 or listed.issuperset(test.models)]

        self.models = [model for model in e.models if model.name in listed]
        self.target_tests = of_listed(target_tests(e))
        self.association_tests = of_listed(test for test in e.tests if test.test in ASSOCIATION_TESTS)
        self.fold_tests = of_listed(tests_by_fold(e))
        self.rank_tests = of_listed(joint_tests(e)) if e.ranking else []
        self.row_tests = [] if e.ranking else of_listed(joint_tests(e))
        shown = [section for section in sections_of(task_of(e)) if section.shown(e)]
        first = [section for section in shown if section in COMPARISON and len(e.models) > 1]
        self.sections = [section.name for section in dict.fromkeys([*first, *shown])]

    @property
    def best_first(self) -> list[Model]:
        listed = {model.name for model in self.models}
        return [model for model in self._e.best_first if model.name in listed]

    @property
    def challenger(self) -> Model:
        return challenger(self._e)

    @property
    def changed_parts(self) -> list[ChangedPart]:
        return changed_parts(self._e)

    @property
    def has_trivial(self) -> bool:
        return any(value is not None for value in self._e.leader.trivial.values())

    def metrics(self, section: str) -> list[str]:
        return metrics_of(self._e, section)

    def rows(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """Each metric that has a row, with those that equal it by definition and share it."""
        records = task_of(self._e).metrics
        same = {id: records[id].same_as for id in ids if id in records and records[id].same_as in ids}
        return {id: [other for other in same if same[other] == id] for id in ids if id not in same}

    @property
    def slices(self) -> dict[str, list[dict[str, Slice]]]:
        """By column, from the worst level to the best: each model's slice."""
        own: dict[tuple[str, str], dict[str, Slice]] = {(p.column, p.level): {} for p in worst_first(self._e)}
        for piece in self._e.slices:
            own.get((piece.column, piece.level), {})[piece.model] = piece
        columns: dict[str, list[dict[str, Slice]]] = {}
        for (column, _), pieces in own.items():
            columns.setdefault(column, []).append(pieces)
        return columns

    def differs(self, piece: Slice) -> bool:
        p = (piece.against_others or piece).p_adjusted
        return p is not None and p < 1 - self._e.settings.confidence

    def worked(self, tests: Sequence[Test]) -> list[Test]:
        """One test of each kind to explain: the verdict's own where there is one, and one that could be made."""
        verdict, focus = self._e.verdict, self._e.focus.name
        told = [focus, verdict.reference, *(standing.model for standing in verdict.standings[:1])]
        return [
            min(
                (test for test in tests if test.test == kind),
                key=lambda test: (test.p is None, not set(test.models) <= set(told), focus not in test.models),
            )
            for kind in dict.fromkeys(test.test for test in tests)
        ]

    def reference_tallies(self) -> list[Tally]:
        tallies = self._e.ranking.tallies if self._e.ranking else []
        listed = {model.name for model in self.models}
        return [own for own in tallies if self._e.verdict.reference in own.models and listed.issuperset(own.models)]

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
        task = task_of(self._e)
        wanted = (section.wanting(task, self._e) for section in sections_of(task))
        return [name for inputs in wanted for name, absent in inputs.items() if absent]

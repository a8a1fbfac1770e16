"""`--find-slices`: a scan proposes slices, and the tests of named slices judge them, allowing for every try."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.changes import change, reference_of, shortfall
from reportgen.analysis.decision import candidates, has_baseline
from reportgen.analysis.estimates import widened
from reportgen.analysis.judged import Judged, influence_of
from reportgen.analysis.pairs import row_for_row
from reportgen.analysis.study import Study
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import Metric
from reportgen.predictions import Array, Factor
from reportgen.results import Contrast, Estimate, Evaluation, FoundSlice, Model, replace
from reportgen.sections.slices.conditions import Conditions, conditions
from reportgen.sections.slices.levels import levels_of
from reportgen.sections.slices.scan import FEWEST_ROWS, Scan
from reportgen.sections.slices.weakness import against_others, steady_metric, weakness
from reportgen.stats.codes import combine, rows_by_code
from reportgen.stats.parallel import spread
from reportgen.stats.weighting import two_sided_p

MOST_MODELS = 3
_MOST_FOUND = 5
_MOST_MISSES = 3
_SCAN_SLACK = 10
"""The scan's p-value is rough, so a slice is tested if it comes within this factor of passing."""


@dataclass(frozen=True)
class _Search:
    """For the slices where a model is weak or, with a rival on the same rows, worse than that one."""

    study: Study
    result: Model
    model: Judged
    rival: Judged | None
    columns: Sequence[Conditions]

    def found(self, searches: int) -> Iterator[tuple[Estimate, FoundSlice]]:
        """Each must show on the rows that no earlier one holds, which leaves out near duplicates."""
        scan, alpha = self._scan(), 1 - self.study.settings.confidence
        free, hits, misses = np.ones(len(self.model.rows), bool), 0, 0
        while hits < _MOST_FOUND and misses < _MOST_MISSES:
            best = scan.best()
            tries = scan.tries(best) * searches
            if not best.z or two_sided_p(best.z) * tries > alpha * _SCAN_SLACK:
                return
            met = [(self.columns[column], at) for column, at in zip(best.columns, best.conditions, strict=True)]
            inside = np.logical_and.reduce([column.rows(at) for column, at in met])
            contrast = self._contrast(inside, free, [column for column, _ in met], tries)
            if (loss := self._loss(contrast)) is None:
                scan.give_up_on(best)
                misses += 1
                continue
            yield loss, self._described(inside, {column.column: column.names[at] for column, at in met}, contrast)
            scan.leave_out(inside & free)
            free, hits = free & ~inside, hits + 1

    def _scan(self) -> Scan:
        """Of a value for each row whose mean follows the metric. Two classes are kept apart, as ROC AUC keeps them."""
        task, sample, primary = self.study.task, self.model.sample, self.study.key[0]
        metric = primary if self.rival else steady_metric(task, sample, primary)
        two_classes = task.positive_class and bool(sample.truth.any() and not sample.truth.all())
        by_class = two_classes and (metric is ROC_AUC or not self.rival)
        if self.rival:
            values = _badness(self.model, metric, by_class) - _badness(self.rival, metric, by_class)
        elif by_class:
            values = _badness(self.model, metric if metric is ROC_AUC else None, by_class)
        else:
            values = _less_the_mean_of_its_kind(self.model)
        strata = sample.truth if by_class else np.zeros(len(values), bool)
        return Scan(self.columns, values, strata, sample.weighting.counts)

    def _contrast(self, inside: Array, free: Array, columns: Sequence[Conditions], tries: int) -> Contrast:
        study, rows = self.study, np.flatnonzero(inside & free)
        p_by_fold = 0.0
        if self.rival:
            pair = self.model.on(rows), self.rival.on(rows)
            contrast = change(*pair, study.key[0], by_fold=False)
            # It is the rows that were searched. The folds need only bear out the one slice that was picked.
            if self.result.folds:
                by_fold = change(*pair, study.key[0], by_fold=True)
                contrast = replace(contrast, difference=widened(contrast.difference, by_fold.difference))
                p_by_fold = 1.0 if by_fold.p is None else by_fold.p
        else:
            model = self.model if free.all() else self.model.on(np.flatnonzero(free))
            peers = combine(*(column.peers[column.codes[free]] for column in columns))
            others = levels_of(Factor(peers, ("",) * (peers.max() + 1)), model.sample.weighting).codes
            codes, steady = np.where(inside[free], 0, others + 1), steady_metric(study.task, model.sample, study.key[0])
            parts = {level: model.on(own) for level, own in rows_by_code(codes).items()} if steady else {}
            contrast = against_others(model, codes, parts, steady, [0])[0]
        return replace(
            contrast, p_adjusted=None if contrast.p is None else min(max(contrast.p * tries, p_by_fold), 1.0)
        )

    def _loss(self, contrast: Contrast) -> Estimate | None:
        if self.rival:
            return shortfall(self.study, self.result, contrast, self.study.key[0])
        return weakness(self.study, self.result, contrast)

    def _described(self, inside: Array, where: dict[str, str], contrast: Contrast) -> FoundSlice:
        part = self.model.on(np.flatnonzero(inside)).sample
        metrics = {metric.id: metric.estimate(part) for metric in self.study.key if not metric.across_repeats}
        n, rival = round(part.weighting.n), self.rival.name if self.rival else None
        return FoundSlice(
            self.model.name, where, n, metrics, contrast.p_adjusted or 0.0, contrast.metric, contrast.difference, rival
        )


def _badness(model: Judged, metric: Metric | None, by_class: bool) -> Array:
    """How much each row takes from the metric or, without one, its loss."""
    sample, loss = model.sample, model.task.row_loss
    assert loss is not None
    if metric is None or (influence := influence_of(model, metric)) is None:
        return loss.of(sample).astype(float)
    masses = sample.weighting.tally(sample.truth, 2)[sample.truth.view(np.uint8)] if by_class else 1.0
    return -metric.sign * influence * masses


def _less_the_mean_of_its_kind(model: Judged) -> Array:
    loss, losses = model.task.row_loss, _badness(model, None, by_class=False)
    if loss is None or loss.kinds is None:
        return losses
    kinds = loss.kinds(model.sample).astype(np.intp)
    return losses - (np.bincount(kinds, losses) / np.maximum(np.bincount(kinds), 1))[kinds]


def search(study: Study, evaluation: Evaluation) -> list[FoundSlice]:
    """Among the best models that are not the baseline. Falls from the baseline come first, then the surest loss."""
    reference, names, searches = reference_of(study, evaluation), candidates(evaluation)[:MOST_MODELS], []
    encoded: dict[tuple[int, bytes], list[Conditions]] = {}

    def add(model: Judged, rival: Judged | None) -> None:
        assert model.rows.positions is not None
        key = id(model.source.features), model.rows.positions.tobytes()
        encoded[key] = encoded.get(key) or _columns(model)
        if encoded[key] and model.sample.weighting.n >= 2 * FEWEST_ROWS:
            searches.append(_Search(study, evaluation.model(model.name), model, rival, encoded[key]))

    for model in (model for model in study.models if model.name in names):
        add(model, None)
        if has_baseline(evaluation) and (pair := row_for_row(model, reference)):
            add(*pair)
    found = [hit for own in searches for hit in own.found(len(searches))]
    return [piece for _, piece in sorted(found, key=lambda hit: (hit[1].rival is None, -(hit[0].low or 0)))]


def _columns(model: Judged) -> list[Conditions]:
    features, positions = model.source.features, model.rows.positions
    assert positions is not None
    columns = spread(
        lambda name: conditions(name, features[name][positions], model.sample.weighting), list(features), len(positions)
    )
    return [column for column in columns if column.names and column.members.shape[1] > 1]

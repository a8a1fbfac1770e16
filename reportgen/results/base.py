"""The parts that every section of the report is made of."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args

import msgspec

if TYPE_CHECKING:
    # mypy checks the names and types that are passed to this one, and not to msgspec's.
    from dataclasses import replace as replace
else:
    from msgspec.structs import replace as replace

TestId = Literal[
    "fisher", "chi_square", "chi_square_yates", "wald", "binomial",
    "mcnemar", "delong", "cochran_q", "paired_t", "wilcoxon", "influence",
    "one_sample_t", "fold_t", "fold_t_uncorrected", "t_5x2", "f_5x2",
    "friedman", "friedman_f", "nemenyi", "stratified",
]  # fmt: skip
FindingCode = Literal[
    "rows_fell", "baseline_fell", "metric_fell", "slice_fell", "labels_lost", "prevalence_shift", "score_shift",
    "different_test_sets", "partial_overlap", "missing_predictions", "missing_truth", "one_class", "inverted",
    "worse_than_trivial", "not_above_trivial", "not_above_last_value", "suspiciously_perfect", "metrics_disagree",
    "slice_regressed", "class_regressed", "changed_over_time", "intervals_too_narrow", "groups_span_folds",
    "overfitting", "underfitting", "weak_slice", "weak_slice_loss", "flags_all", "better_threshold", "miscalibrated",
    "certain_and_wrong", "biased", "heavy_tails", "few_rows_decide", "never_predicted", "only_predicted",
    "leave_one_out_ranking",
    "pooled_datasets", "tuned_threshold", "errors_persist", "imbalance", "few_of_class", "few_rows", "few_groups",
]  # fmt: skip
"""In the order of page one: the most serious first."""

_UNSIGNED = ("mcnemar", "wilcoxon", "nemenyi", "f_5x2", "friedman", "friedman_f")


class Record(msgspec.Struct, frozen=True):
    """A frozen part of the JSON report."""


class Estimate(Record, frozen=True):
    """A value with its interval, or no value and the reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: str | None = None

    def negated(self) -> Estimate:
        value, low, high = (None if end is None else 0.0 - end for end in (self.value, self.high, self.low))
        return Estimate(value, low, high, self.method, self.reason)


class Test(Record, frozen=True):
    """A significance test. For two models, the difference is the first minus the second."""

    test: TestId
    models: list[str]
    metric: str | None = None
    statistic: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    difference: Estimate | None = None
    df: float | None = None
    reason: str | None = None
    terms: dict[str, float] = {}
    detectable: float | None = None
    """The difference that this test would find 80% of the time."""
    decides: bool = False
    """Whether the verdict, the gates and the figures rest on it. The other tests of a pair are lessons."""
    sources: dict[str, float] = {}
    """The share of the difference's variance that each source of variation makes."""
    on_new_data: Estimate | None = None
    """Over three data sets or more: the range of the difference on another one."""

    def led_by(self, model: str) -> Test:
        """The same test of a pair, told with this model first."""
        if len(self.models) != 2 or self.models[1] != model:
            return self
        signed = self.statistic is not None and self.test not in _UNSIGNED
        sides = {"first": "second", "second": "first"}
        return replace(
            self,
            models=self.models[::-1],
            statistic=-self.statistic if signed and self.statistic else self.statistic,
            difference=self.difference and self.difference.negated(),
            terms={"_".join(sides.get(word, word) for word in name.split("_")): v for name, v in self.terms.items()},
            on_new_data=self.on_new_data and self.on_new_data.negated(),
        )


class Contrast(Record, frozen=True):
    """A difference in one metric, with its test."""

    metric: str
    difference: Estimate
    p: float | None = None
    p_adjusted: float | None = None


class Finding(Record, frozen=True, omit_defaults=True):
    """Something that a reviewer should know before deciding, with the numbers that show it."""

    code: FindingCode
    model: str | None = None
    metric: str | None = None
    column: str | None = None
    level: str | None = None
    count: float | None = None
    total: float | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    reference: float | None = None
    threshold: float | None = None
    p: float | None = None
    rival: str | None = None
    test: TestId | None = None
    where: dict[str, str] = {}


def deciding_test(tests: Iterable[Test], pair: set[str], metric: str, models: int) -> Test | None:
    found = [test for test in tests if test.metric == metric and set(test.models) == pair]
    return next((test for test in found if test.decides), None) or _decided_when_stored(found, models)


def _decided_when_stored(tests: list[Test], models: int) -> Test | None:
    """Reports of 0.2 and before do not say which test decided: that over data sets, then folds, then rows."""
    order = [
        "stratified",
        *["nemenyi"] * (models > 2),
        "fold_t",
        "delong",
        "mcnemar",
        "paired_t",
        "influence",
        "wilcoxon",
    ]
    found = [test for test in tests if test.test in order]
    found.sort(key=lambda test: order.index(test.test))
    if found and "groups_span_folds" in found[0].terms:
        # The folds miss the chance of the groups, and the groups that of the training: the more cautious decides.
        return max(found[:2], key=lambda test: -1 if test.p is None else test.p)
    return found[0] if found else None


Metrics = dict[str, Estimate]
SINCE_EARLIER_RUNS = get_args(FindingCode)[: get_args(FindingCode).index("different_test_sets")]

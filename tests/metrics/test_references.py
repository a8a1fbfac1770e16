"""Every metric record agrees with an independent answer."""

import pytest

from reportgen.tasks import TASKS
from tests.metrics.references import REFERENCES, reference
from tests.metrics.samples import RECORDS, make

VARIANTS = [{}, {"ties": False}, {"weights": True}, {"weights": True, "counts": True, "groups": True}]


def test_the_table_has_an_entry_for_each_record_and_no_other():
    assert {(task, id) for task, entries in REFERENCES.items() for id in entries} == set(RECORDS)


@pytest.mark.parametrize(("task", "id"), RECORDS)
def test_value(task, id):
    metric = TASKS[task].metrics[id]
    for seed, variant in enumerate(VARIANTS):
        sample = make(task, metric, seed, **variant)
        assert metric.value(sample) == pytest.approx(reference(task, sample, id), rel=1e-7), variant

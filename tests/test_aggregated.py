"""The GROUP BY of docs/performance.md, run as it is written there."""

import json
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import reportgen
from tests.support import ROOT, binary


def same(first, second):
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    if isinstance(first, list):
        return len(first) == len(second) and all(map(same, first, second, strict=True))
    return first == (pytest.approx(second, rel=1e-7, abs=1e-9) if isinstance(first, float) else second)


@pytest.mark.parametrize("rows", [3000, 40_000])
def test_aggregated_and_raw_rows_give_the_same_report(rows):
    truth, scores = binary(rows)
    raw = pd.DataFrame(
        {"y_true": truth, "y_score": scores.round(2), "region": ["north", "south", "east", "west"] * (rows // 4)}
    )
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs" / "engines.md").read_text("utf-8"), re.DOTALL)[1]
    with closing(sqlite3.connect(":memory:")) as database:
        raw.to_sql("predictions", database)
        grouped = pd.read_sql(query, database)
    assert len(grouped) < 800
    reports = reportgen.evaluate(raw, by="region"), reportgen.evaluate(grouped, by="region", count="n")
    first, second = (json.loads(report.formats.json) for report in reports)
    assert [key for key in first if not same(first[key], second[key]) and key != "created"] == ["inputs"]

"""Rows reduced in DuckDB: time and memory, and how far the report is from that of the rows in memory."""

import sys
import tempfile
from pathlib import Path

from timing import REPORTGEN, once, print_row


def uniform(seed: int) -> str:
    return f"(hash(8 * range + {seed})::double + 1) / 2 ** 64"


def logistic(seed: int) -> str:
    return f"ln(1 / ({uniform(seed)}) - 1)"


def two_classes(rows: int, prevalence: float = 0.05) -> str:
    score = f"1 / (1 + exp(1.5 - 3 * y_true - shared - 0.4 * {{}}) / {prevalence})"
    truth = f"select range, ({uniform(1)} < {prevalence})::int as y_true, {logistic(2)} as shared from range({rows})"
    scores = f"{score.format(logistic(3))} as prob_old, {score.format(logistic(4))} as prob_new"
    return f"select y_true, {scores} from ({truth})"


def quick_to_generate(rows: int) -> str:
    parts = ", ".join(f"(hash(range) // {1000**at} % 1000)::double / 1000 as u{at}" for at in range(4))
    scores = ", ".join(f"0.01 + 0.3 * y_true + 0.6 * u1 + 0.0{n}1 * u{n} as prob_{n}" for n in (2, 3))
    return f"select (u0 < 0.05)::int as y_true, {scores} from (select {parts} from range({rows}))"


def quantities(rows: int) -> str:
    signal = f"select range, 20 * exp(0.2 * {logistic(1)}) as signal from range({rows})"
    guesses = f"signal + {logistic(3)} as pred_old, signal + {logistic(4)} as pred_new"
    return f"select signal + 2 * {logistic(2)} as y_true, {guesses} from ({signal})"


def in_python(code: str) -> list[str]:
    return [sys.executable, "-c", f"import duckdb, reportgen; duckdb.sql('set enable_progress_bar = false'); {code}"]


def speed() -> None:
    print("| Two models | Time | Peak memory |\n| --- | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder) / "rows.parquet")
        once(in_python(f"duckdb.sql({two_classes(10**8)!r}).write_parquet({file!r})"))
        runs = {"100,000,000 rows of Parquet": [REPORTGEN, file, "--engine", "duckdb", "-o", "report.json"]}
        for rows in (10**7, 10**8, 10**9):
            query = quick_to_generate(rows)
            runs[f"{rows:,} rows, generated in each pass"] = in_python(f"reportgen.evaluate(duckdb.sql({query!r}))")
        for name, command in runs.items():
            took = once(command)
            print_row(name, f"{took.seconds:.0f} s", f"{took.gigabytes:.2f} GB")


def closeness(rows: int = 10**7) -> None:
    import duckdb

    import reportgen

    print("| Input | Furthest estimate, in widths | Width that differs most |\n| --- | --: | --: |")
    inputs = {"5% positives": two_classes(rows), "0.01% positives": two_classes(rows, 1e-4)}
    for name, query in (inputs | {"Regression": quantities(rows)}).items():
        duckdb.sql(f"create or replace table rows as {query}")
        table = duckdb.table("rows")
        found, exact = (reportgen.evaluate(own).evaluation for own in (table, table.df()))
        pairs = [
            (id, own.metrics[id], estimate)
            for own, model in zip(found.models, exact.models, strict=True)
            for id, estimate in model.metrics.items()
        ]
        for id in exact.headline_metrics:
            tests = [e.deciding_test(*(model.name for model in e.models), id) for e in (found, exact)]
            pairs += [(f"difference in {id}", *(test.difference for test in tests))] if all(tests) else []
        pairs = [(id, a, b, b.high - b.low) for id, a, b in pairs if b and b.low is not None and b.high > b.low]
        away = max((abs(a.value - b.value) / width, id) for id, a, b, width in pairs)
        wider = max((abs((a.high - a.low) / width - 1), id) for id, a, _, width in pairs)
        print_row(name, f"{away[0]:.3f} ({away[1]})", f"{wider[0]:.0%} ({wider[1]})")


if __name__ == "__main__":
    # First, since a child starts with its parent's peak memory as its own.
    speed()
    closeness()

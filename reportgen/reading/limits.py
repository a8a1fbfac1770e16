"""The most that is read. Each limit is above what real evaluations bring; past it, the input is a mistake."""

from reportgen.errors import InputError

ROWS = 500_000_000
BENCHMARK_ROWS = 1_000_000
COLUMNS = 50_000
CLASSES = 5_000
MODELS = 200
SLICE_LEVELS = 100_000
JSON_NESTING = 32
UNPACKED_BYTES = 1_000_000_000


def check_rows(file: str, rows: int) -> None:
    if rows > ROWS:
        raise InputError(f"{file} has {rows:,} rows; the limit is {ROWS:,}. Give --engine duckdb.")


def check_labels(holder: str, labels: int) -> None:
    if labels > CLASSES:
        raise InputError(f"{holder} holds {labels:,} labels; the limit is {CLASSES:,}.")


SEARCHED_COLUMNS = 200
FETCHED_ROWS = 1_000_000
"""From an engine. More are reduced where they are."""
REDUCED_MODELS = 12

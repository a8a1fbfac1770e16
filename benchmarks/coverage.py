"""Simulate each interval's coverage and each test's false-positive rate, and print the tables of docs/coverage.md."""

import argparse
import zlib
from collections.abc import Callable

import numpy as np
from coverage_intervals import SETTINGS, coverage
from coverage_tests import TRIALS, false_positives

LEAST_COVERAGE = 90
MOST_FALSE_POSITIVES = 10


def print_table(title: str, columns: dict[str, dict[str, float]], poor: Callable[[int], bool]) -> None:
    def cell(share: float | None) -> str:
        return "" if share is None else f"**{share * 100:.0f}**" if poor(round(share * 100)) else f"{share * 100:.0f}"

    print(f"## {title}\n\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"| {row} | {' | '.join(cell(column.get(row)) for column in columns.values())} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*SETTINGS, *TRIALS], help="titles of the tables to print")
    parser.add_argument("--runs", type=int, default=300, help="test sets per column")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    def rng(column: str) -> np.random.Generator:
        return np.random.default_rng([arguments.seed, zlib.crc32(column.encode())])

    for title in arguments.tables:
        if title in SETTINGS:
            columns = {s.name: coverage(s, arguments.runs, rng(s.name)) for s in SETTINGS[title]}
            print_table(f"Coverage: {title.lower()}", columns, lambda percent: percent < LEAST_COVERAGE)
        else:
            columns = {name: false_positives(trial, arguments.runs, rng(name)) for name, trial in TRIALS[title].items()}
            print_table(f"False positives: {title.lower()}", columns, lambda percent: percent > MOST_FALSE_POSITIVES)


if __name__ == "__main__":
    main()

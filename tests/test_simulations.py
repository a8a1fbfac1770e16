"""The simulations behind the manual's tables still run."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize(
    ("command", "row"),
    [
        (["claims.py", "--runs", "1", "--most-rows", "100", "--processes", "1"], "| Biased |"),
        (["coverage.py", "--runs", "1"], "| `fold_t` |"),
        (["crossed_claims.py", "--runs", "1", "--pages", "2", "--only", "graded", "rows alone"], "| graded |"),
    ],
)
def test_a_short_run(command, row):
    done = subprocess.run([sys.executable, *command], cwd=BENCHMARKS, capture_output=True, encoding="utf-8", check=True)
    assert row in done.stdout

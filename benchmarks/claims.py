"""Simulate how often each claim of page one is made when it is false and when it is true, for docs/claims.md."""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from claims_trials import CLAIMS, World

SIZES = ((100, 0.3), (1000, 0.7), (4000, 0.1), (20_000, 0.005), (1_000_000, 0.05))
"""Rows, and the share of positives."""
_FEWER_RUNS_FROM = 100_000


def row(runs: int, most_rows: int, key: tuple[str, str, str]) -> str:
    def rate(rows: int, prevalence: float, real: bool) -> str:
        world = World(rows, prevalence, real, np.random.default_rng([zlib.crc32("".join(key).encode()), rows, real]))
        count = runs if rows < _FEWER_RUNS_FROM else runs // 20
        return f"{100 * np.mean([CLAIMS[key](world) for _ in range(count)]):.0f}"

    cells = [f"{rate(*size, False)} / {rate(*size, True)}" for size in SIZES if size[0] <= most_rows]
    return f"| {' | '.join([*key, *cells])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="only the claims that hold one of these")
    parser.add_argument("--runs", type=int, default=200, help="test sets per cell; a twentieth of it for the largest")
    parser.add_argument("--most-rows", type=int, default=SIZES[-1][0])
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    chosen = [key for key in CLAIMS if any(word in " ".join(key) for word in arguments.words)]
    sizes = [f"{rows:,}, {100 * prevalence:g}%" for rows, prevalence in SIZES if rows <= arguments.most_rows]
    print(f"| Claim | False when | True when | {' | '.join(sizes)} |\n|---|---|---|{'--:|' * len(sizes)}")
    with ProcessPoolExecutor(arguments.processes) as pool:
        for line in pool.map(partial(row, arguments.runs, arguments.most_rows), chosen):
            print(line, flush=True)


if __name__ == "__main__":
    main()

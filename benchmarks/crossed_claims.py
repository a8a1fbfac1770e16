"""How often the verdict's claims are made when false and when true, over every design of `designs.crossing`."""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
from designs import SIZES, SOURCES, TASKS, Design, crossing, drawn

import reportgen
from reportgen.results import Evaluation

GAIN = 0.6
COLUMNS = ("A false winner", "A true winner", "No worse, falsely", "No worse, truly", "The interval misses")
_COUNTS = {"few_of_class", "few_groups", "imbalance", "pooled_datasets", "few_rows"}


def judged(design: Design, rng: np.random.Generator, gain: float, **more: object) -> Evaluation:
    table, options = drawn(design, rng, {"old": 0, "new": gain})
    return reportgen.evaluate(table, baseline="old", **options, **more).evaluation


@cache
def population(task: str, sources: tuple[str, ...], skewed: bool) -> tuple[float, float]:
    """The baseline's true primary metric, and how far a model with a gain of -GAIN / 2 falls short of it."""
    draws = 300 if {"dates", "runs"} & set(sources) else 60
    rng, design = np.random.default_rng(0), Design(task, tuple(set(sources) - {"datasets"}), skewed, 400)
    tables = pd.concat(drawn(design, rng, {"old": 0, "new": -GAIN / 2}, twins=True)[0] for _ in range(draws))
    old, new = (
        _plain_value(task, own) ** (0.5 if task == "regression" else 1)
        for _, own in tables.groupby("model", sort=False)
    )
    return old, abs(old - new)


def _plain_value(task: str, table) -> float:
    if task == "scores":
        ranks, positive = table.y_score.rank().to_numpy(), table.y_true.to_numpy() == 1
        return (ranks[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum()
    if task == "regression":
        return float(np.mean((table.y_pred - table.y_true) ** 2))
    return float((table.y_pred == table.y_true).mean() if task == "labels" else table.grade.mean())


def trials(runs: int, seed: int, designs: list[Design]) -> list[tuple[Design, list[bool]]]:
    """Of designs that differ only in size, and so share their truth."""
    found = []
    for design in designs:
        rng = np.random.default_rng([seed, crossing().index(design)])
        value, margin = population(design.task, design.sources, design.skewed)
        for _ in range(runs):
            equal, better = judged(design, rng, 0, margin=margin), judged(design, rng, GAIN)
            worse, own = judged(design, rng, -GAIN / 2, margin=margin), equal.model("old").metrics[equal.primary_metric]
            claims = [
                equal.verdict.standings[0].outcome in ("better", "worse"),
                better.verdict.standings[0].outcome == "better",
                bool(worse.verdict.standings[0].no_worse),
                bool(equal.verdict.standings[0].no_worse),
                own.low is None or not own.low <= value <= own.high,
            ]
            found.append((design, claims))
    return found


def levels(design: Design) -> list[str]:
    sources = design.sources if len(design.sources) == 1 else ["two sources" if design.sources else "rows alone"]
    return ["all", design.task, *sources, "skewed" if design.skewed else "even", f"{design.rows:,} rows"]


def healthy_page(index: int) -> list[str]:
    """The findings on one sound model, with four slices and a year of uneven days, none of which matter."""
    rng = np.random.default_rng([1, index])
    design = Design(TASKS[index % len(TASKS)], (), bool(index // len(TASKS) % 2), int(rng.choice([500, 2000, 8000])))
    table, options = drawn(design, rng, {"model": 0})
    busy = rng.lognormal(0, 1.2, 365)
    table["date"] = np.datetime64("2026-01-01") + rng.choice(365, len(table), p=busy / busy.sum()).astype("m8[D]")
    findings = reportgen.evaluate(table, by="site", **options).evaluation.findings
    true = _COUNTS | ({"heavy_tails"} if design.skewed else set())
    return sorted({finding.code for finding in findings} - true)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="test sets for each design and claim")
    parser.add_argument("--pages", type=int, default=1000, help="healthy reports")
    parser.add_argument("--only", nargs="*", default=[], help="the designs that have all of these levels")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    alike, rates = defaultdict(list), defaultdict(list)
    for design in crossing():
        if set(arguments.only) <= {*levels(design), *design.sources}:
            alike[design.task, design.sources, design.skewed].append(design)
    with ProcessPoolExecutor() as pool:
        for found in pool.map(
            partial(trials, arguments.runs, arguments.seed), alike.values() if arguments.runs else []
        ):
            for design, claims in found:
                for level in levels(design):
                    rates[level].append(claims)
        pages = list(pool.map(healthy_page, range(arguments.pages), chunksize=10))
    print(f"| Designs | Test sets | {' | '.join(COLUMNS)} |\n|---|--:|{'--:|' * len(COLUMNS)}")
    sizes = (f"{rows:,} rows" for rows in SIZES)
    for level in ("all", *TASKS, "rows alone", *SOURCES, "two sources", "even", "skewed", *sizes):
        if own := rates[level]:
            print(f"| {level} | {len(own):,} | {' | '.join(f'{rate:.1f}' for rate in 100 * np.mean(own, axis=0))} |")
    if pages:
        codes = {code: sum(code in page for page in pages) for code in sorted({own for page in pages for own in page})}
        print(f"\nHealthy pages with a warning: {100 * np.mean(list(map(bool, pages))):.1f}% of {len(pages)}, {codes}")


if __name__ == "__main__":
    main()

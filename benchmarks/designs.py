"""Test sets whose truth is known, for any crossing of task, sources of variation, skew and size."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

TASKS = ("scores", "labels", "regression", "graded", "judged")
SOURCES = ("groups", "dates", "lasting", "runs", "datasets")
"""Patients or passages; six dates with a shock each; 120 days whose shocks persist; four seeds; four data sets."""
SIZES = (200, 2000)
_RUNS = 4


@dataclass(frozen=True)
class Design:
    task: str
    sources: tuple[str, ...]
    skewed: bool
    """A rare class, lognormal errors, or rare failures."""
    rows: int


def crossing() -> list[Design]:
    """With no source beyond the rows, with each alone, and with each two."""
    pairs = [pair for pair in itertools.combinations(SOURCES, 2) if pair != ("dates", "lasting")]
    sources = [(), *((source,) for source in SOURCES), *pairs]
    return list(itertools.starmap(Design, itertools.product(TASKS, sources, (False, True), SIZES)))


def drawn(
    design: Design, rng: np.random.Generator, gains: dict[str, float], twins: bool = False
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A long table and its options. Models with equal `gains` are equal over all that the design could have drawn.

    Each source moves each model's skill in its own way, as well as the difficulty that the models share. `twins`
    have the same luck, which shows their true gap in fewer draws.
    """
    n, sources = design.rows, design.sources
    cases = pd.DataFrame({"id": np.arange(n), "site": rng.choice(list("NESW"), n)})
    group, day = np.arange(n) // 8, rng.integers(6 if "dates" in sources else 120, size=n)
    if "groups" in sources:
        cases["passage_id" if design.task in ("graded", "judged") else "patient_id"] = group
    if {"dates", "lasting"} & set(sources):
        cases["date"] = np.datetime64("2026-01-01") + day.astype("m8[D]")
    if "datasets" in sources:
        cases["dataset"] = rng.choice(list("wxyz"), n, p=[0.5, 0.2, 0.15, 0.15])

    def shifts() -> np.ndarray:
        lasting = lfilter([0.6], [1, -0.8], rng.normal(size=170))[50:]
        each = {
            "groups": 0.5 * rng.normal(size=n)[group],
            "dates": 0.4 * rng.normal(size=120)[day],
            "lasting": 0.4 * lasting[day],
        }
        return sum((each[source] for source in sources if source in each), np.zeros(n))

    difficulty, shared = shifts(), rng.normal(size=n)
    truth = _truth(design, rng)
    tables, luck = [], rng.bit_generator.state
    for name, gain in gains.items():
        if twins:
            rng.bit_generator.state = luck
        skill, quirks = gain + 0.7 * (shifts() + difficulty), rng.normal(size=n)
        for _ in range(_RUNS if "runs" in sources else 1):
            run = {"seed": int(rng.integers(10**6))} if "runs" in sources else {}
            noise = 0.7 * shared + 0.5 * quirks + 0.51 * rng.normal(size=n)
            own = skill + 0.2 * rng.normal() * bool(run)
            tables.append(cases.assign(model=name, **run, **_answers(design, truth, own, noise)))
    return pd.concat(tables, ignore_index=True), {"grade": "grade"} if design.task in ("graded", "judged") else {}


def _truth(design: Design, rng: np.random.Generator) -> np.ndarray:
    if design.task == "regression":
        return 4 * rng.lognormal(size=design.rows) if design.skewed else 4 * rng.normal(size=design.rows)
    return (rng.random(design.rows) < (0.12 if design.skewed else 0.5)).astype(int)


def _answers(design: Design, truth: np.ndarray, skill: np.ndarray, noise: np.ndarray) -> dict[str, np.ndarray]:
    if design.task == "regression":
        errors = (np.exp(0.8 * noise) - np.exp(0.32)) / 1.3 if design.skewed else noise
        return {"y_true": truth, "y_pred": truth + errors * np.exp(-0.4 * skill)}
    if design.task == "graded":
        return {"grade": (skill + noise > (-1.5 if design.skewed else -0.3)).astype(int)}
    if design.task == "judged":
        quality = skill + noise
        return {"grade": np.where(quality < -1.9, 1, 5) if design.skewed else np.rint(3.5 + quality).clip(1, 5)}
    separation, prior = 1.5 + skill, np.log(0.12 / 0.88) * design.skewed
    evidence = 1.5 * (separation * (truth - 0.5) + noise)
    if design.task == "scores":
        return {"y_true": truth, "y_score": expit(evidence + prior)}
    return {"y_true": truth, "y_pred": (evidence > 0).astype(int)}

"""Simulate how often nights fail the history rules or are called unusual, for the tables of docs/nightly.md."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import expit, ndtri

import reportgen
from reportgen.analysis.gates import Gates, gated_keys
from reportgen.analysis.past import nights_of, recall
from reportgen.analysis.rules import parse_rules
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.samples import BinarySample, Context
from reportgen.options import Options
from reportgen.predictions import Rows
from reportgen.results import Evaluation, Model, Presentation, Run, Settings, StoredModel, Verdict

SIZES = (1000, 5000, 20_000)
NIGHTS, FALL_AT, SLIDE_CAUGHT_BY = 60, 30, 45
RULES = parse_rules(Options(require=("roc_auc >= previous - 0.01", "roc_auc >= best - 0.03"), history="runs"))


def _evaluation(model: Model) -> Evaluation:
    return Evaluation(
        schema_version=1,
        created="",
        task="binary",
        primary_metric="roc_auc",
        headline_metrics=[],
        inputs=[],
        settings=Settings(),
        presentation=Presentation(),
        versions={},
        verdict=Verdict(model.name, model.name, "higher"),
        models=[model],
    )


def failures(rows: int, auc_of: Callable[[int], float], rng: np.random.Generator) -> list[bool]:
    """Night by night, on fresh rows of which 30% are positive."""
    runs: list[Run] = []
    for night in range(NIGHTS):
        truth = rng.random(rows) < 0.3
        scores = np.sqrt(2) * ndtri(auc_of(night)) * truth + rng.standard_normal(rows)
        metrics = {"roc_auc": ROC_AUC.estimate(BinarySample(Rows(truth, scores=scores), Context()))}

        def entry(passed: bool, night: int = night, metrics: dict = metrics) -> Run:
            stored = StoredModel("model", "model", rows, str(night), passed, metrics)
            return Run(1, "", "binary", "1", Settings(), {}, [stored], ["roc_auc"])

        evaluation = _evaluation(Model("model", rows, metrics))
        past = recall(runs, entry(True), gated_keys(evaluation, RULES))
        runs.append(entry(all(gate.passed for gate in Gates(evaluation, past, nights_of(entry(True)), {}).of(RULES))))
    return [not run.models[0].passed for run in runs]


TROUBLES = {
    "rows_fell": ("A third of the rows", {"share_of_rows": 1 / 3}),
    "labels_lost": ("A fifth without truth, from 2%", {"lost": 0.2}),
    "prevalence_shift": ("40% positive, from 30%", {"prevalence": 0.4}),
    "score_shift": ("Scores up by half their spread", {"shift": 0.6}),
    "metric_fell": ("AUC 0.75, from 0.85", {"auc": 0.75}),
    "baseline_fell": ("The same, of the baseline", {"baseline_auc": 0.75}),
    "slice_fell": ("AUC 0.60 in one slice of four", {"slice_auc": 0.6}),
}


def found(folder: Path, rows: int, rng: np.random.Generator, **trouble: float) -> set[str]:
    """The findings of one more night, with two models and four slices."""
    rows = round(rows * trouble.get("share_of_rows", 1))
    truth, site = rng.random(rows) < trouble.get("prevalence", 0.3), rng.integers(4, size=rows)
    own = np.where(site, trouble.get("auc", 0.85), trouble.get("slice_auc", trouble.get("auc", 0.85)))
    columns = {"y_true": np.where(rng.random(rows) < trouble.get("lost", 0.02), np.nan, truth), "site": site}
    for name, auc in (("prob_old", trouble.get("baseline_auc", 0.85)), ("prob_new", own)):
        columns[name] = expit(np.sqrt(2) * ndtri(auc) * truth + rng.standard_normal(rows) + trouble.get("shift", 0) - 1)
    report = reportgen.evaluate(columns, history=folder, baseline="old", by="site")
    return {finding.code for finding in report.evaluation.findings}


def finding_rates(rows: int, nights: int, rng: np.random.Generator) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder, healthy = Path(name), []
        for _ in range(nights):
            healthy.append(found(folder, rows, rng))
            for entry in sorted(folder.iterdir())[:-10]:
                entry.unlink()

        def speaks(code: str) -> bool:
            codes = found(folder, rows, rng, **TROUBLES[code][1])
            max(folder.iterdir()).unlink()
            return code in codes

        false = {code: 100 * np.mean([code in codes for codes in healthy]) for code in TROUBLES}
        return [
            f"{false[code]:.1f} / {100 * np.mean([speaks(code) for _ in range(nights // 10)]):.0f}" for code in TROUBLES
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="histories per cell")
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)
    print("| Rows a night | Healthy nights that fail | After a fall of 0.05 | Slides caught by night 45 |")
    print("|--:|--:|--:|--:|")
    for rows in SIZES:
        healthy, fallen, sliding = (
            np.array([failures(rows, auc_of, rng) for _ in range(runs)])
            for auc_of in (
                lambda _: 0.85,
                lambda night: 0.85 - 0.05 * (night >= FALL_AT),
                lambda night: 0.85 - night / 1000,
            )
        )
        caught = sliding[:, SLIDE_CAUGHT_BY - 1].mean()
        print(f"| {rows:,} | {healthy.mean():.1%} | {fallen[:, FALL_AT:].mean():.0%} | {caught:.0%} |", flush=True)
    print("\n| Finding | Trouble | " + " | ".join(f"{rows:,}" for rows in SIZES) + " |\n|---|---|--:|--:|--:|")
    for (code, (trouble, _)), *cells in zip(
        TROUBLES.items(), *(finding_rates(rows, 4 * runs, rng) for rows in SIZES), strict=True
    ):
        print(f"| `{code}` | {trouble} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

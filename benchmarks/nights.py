"""Simulate how often the manual's two history rules fail a night, and print the table of docs/nightly.md."""

import argparse
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.gates import Gates, gated_keys
from reportgen.analysis.past import nights_of, recall
from reportgen.analysis.rules import parse_rules
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.samples import BinarySample, Context
from reportgen.options import Options
from reportgen.predictions import Rows
from reportgen.results import Evaluation, Model, Presentation, Run, Settings, StoredModel, Verdict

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="histories per cell")
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)
    print(
        "| Rows a night | Healthy nights that fail | Nights that fail after a fall of 0.05 | Slides caught by night 45 |"
    )
    print("|--:|--:|--:|--:|")
    for rows in (1000, 5000, 20_000):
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


if __name__ == "__main__":
    main()

"""Write the pages that follow from the code: the metrics, the options and the JSON's schema."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from reportgen.language.voice import Words
from reportgen.metrics.record import Metric
from reportgen.options import DECLARATIONS, flag
from reportgen.render.explanations import symbolic
from reportgen.results import Evaluation
from reportgen.tasks import TASKS

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by tools/make_docs.py. -->"
WORDS = Words("en")
WORDS.common |= {"positive": "positive", "negative": "negative", "beta": "β", "k": "k"}


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def metric_row(metric: Metric) -> list[str]:
    methods = [WORDS(f"interval_methods.{method}") for method in (metric.interval.methods if metric.interval else ())]
    return [
        f"`{metric.id}`",
        WORDS(f"{metric.text_key}.name"),
        f"`{symbolic(metric)}`",
        metric.direction or "",
        "{:.3g} to {:.3g}".format(*metric.range).replace("inf", "∞"),
        metric.needs.replace("_", " ").replace("labels", ""),
        "; ".join(methods),
        WORDS(f"{metric.text_key}.trap"),
    ]


def metrics_page() -> str:
    heads = ["Id", "Name", "Formula", "Better", "Range", "Needs", "Interval", "Trap"]
    parts = [
        f"# Metrics\n\n{NOTICE}\n\nAn id serves in `--metric`, in `--require` and in the JSON. A report explains each "
        "symbol beside its own numbers, and [methods](methods.md) describes the intervals."
    ]
    for task in TASKS.values():
        if task.has_rows:
            parts.append(f"## {WORDS(f'tasks.{task.name}')}\n\n{table(heads, [metric_row(m) for m in task.suite])}")
    return "\n\n".join(parts) + "\n"


def options_page() -> str:
    parts = [
        f"# Options\n\n{NOTICE}\n\nEach is a flag, a key of the `--config` file, and a keyword of `reportgen.evaluate` "
        "(`--cost-fp` is `cost_fp`). The command also has `--dry-run`, which shows how the input would be read, and "
        "`--version`."
    ]
    for panel, options in groupby(DECLARATIONS.items(), lambda entry: entry[1].panel):
        rows = [
            [
                f"`{' '.join(filter(None, (o.short and f'{o.short},', flag(name), o.metavar)))}`",
                o.help,
            ]
            for name, o in options
        ]
        parts.append(f"## {panel}\n\n{table(['Option', 'Meaning'], rows)}")
    return "\n\n".join(parts) + "\n"


def with_infinities(node: Any) -> Any:
    if isinstance(node, dict):
        return (
            {"$ref": "#/$defs/Number"}
            if node == {"type": "number"}
            else {k: with_infinities(v) for k, v in node.items()}
        )
    return [with_infinities(item) for item in node] if isinstance(node, list) else node


def schema() -> str:
    found = with_infinities(msgspec.json.schema(Evaluation))
    found["$defs"]["Number"] = {"anyOf": [{"type": "number"}, {"enum": ["inf", "-inf"]}]}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | found, indent=1) + "\n"


PAGES = {"metrics.md": metrics_page, "options.md": options_page, "report.schema.json": schema}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make(), "utf-8")

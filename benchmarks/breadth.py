"""Every task, format and design, small and large: the command writing all three files, and the API's numbers alone.

python benchmarks/breadth.py [WORD...]    only the cases whose names hold one of the words

RUNS=1 in the environment takes single runs in the place of medians of three.
"""

import json
import os
import sys

from timing import REPORTGEN, in_own_process, median, once, print_row

_API = "import json, sys, reportgen; files, options = json.loads(sys.argv[1]); reportgen.evaluate(*files, **options)"

CASES = {
    "Binary, CSV": ("plain", ".csv", 10**3, 10**6),
    "Binary, gzipped CSV": ("plain", ".csv.gz", 10**3, 10**6),
    "Binary, Parquet": ("plain", ".parquet", 10**3, 10**7),
    "Binary, JSON Lines": ("plain", ".jsonl", 10**3, 10**6),
    "Binary, JSON": ("plain", ".json", 10**3, 10**6),
    "Binary, Excel": ("plain", ".xlsx", 10**3, 10**5),
    "500 columns": ("wide", None, 10**3, 10**5),
    "20 models": ("models", 20, 10**3, 10**6),
    "20 models, a file each": ("files", 20, 10**3, 10**6),
    "200 models": ("models", 200, 10**3, 10**5),
    "2 models, shuffled string ids": ("shuffled", None, 10**3, 10**6),
    "Weights": ("weights", None, 10**3, 10**6),
    "Groups of 10 rows": ("groups", None, 10**3, 10**6),
    "Three --by columns": ("slices", None, 10**3, 10**6),
    "Scores that need a tuned threshold": ("marker", None, 10**3, 10**6),
    "2 models, 100 repeats of 10 folds": ("repeats", 100, 10**2, 10**4),
    "Chinese": ("chinese", None, 10**3, 10**6),
    "1,000 runs in the history": ("history", 1000, 10**3, 10**6),
    "Regression": ("regression", None, 10**3, 10**6),
    "10 classes": ("multiclass", 10, 10**3, 10**6),
    "1,000 classes, .npz": ("logits", 1000, 5000, 50_000),
    "20 labels": ("multilabel", 20, 10**3, 10**5),
    "Benchmark of 20 models, by data sets": ("benchmark", 20, 10, 1000),
    "--brief": ("brief", None, 10**3, 10**6),
    "2 models, 2,000 classes, --by": ("many_classes", 2000, 20_000, 200_000),
    "Graded items, 4 models": ("graded", 4, 10**3, 10**6),
    "Retrieval, 2 models, 100 documents a query": ("retrieval", 100, 10**4, 10**6),
    "Forecasts with cutoffs, 2 models": ("forecasts", 500, 10**3, 10**6),
    "3 models with groups, weights, dates, --by, --find-slices and a gate": ("review", None, 10**4, 10**6),
    "Binary, Parquet, at scale": ("huge", None, 10**8),
}


def measure(kind: str, detail: object, rows: int) -> list[str]:
    files, options = json.loads(in_own_process(f"cases.prepared({kind!r}, {detail!r}, {rows})"))
    flags = [
        word
        for name, values in options.items()
        for value in (values if isinstance(values, list) else [values])
        for word in (f"--{name.replace('_', '-')}", value)
        if word is not True
    ]
    runs = int(os.environ.get("RUNS", 3)) if rows < 10**8 else 1
    command = median([once([REPORTGEN, *files, *flags]) for _ in range(runs)])
    api = median([once([sys.executable, "-c", _API, json.dumps([files, options])]) for _ in range(runs)])
    return [f"{rows:,}", f"{command.seconds:.1f} s", f"{api.seconds:.1f} s", f"{command.gigabytes:.1f} GB"]


def main(words: list[str]) -> None:
    print_row("Case", *["Rows", "Command", "API"] * 2, "Peak memory")
    print_row("---", *["--:"] * 7)
    for name, (kind, detail, *sizes) in CASES.items():
        if not words or any(word.lower() in name.lower() for word in words):
            *small, large = (measure(kind, detail, rows) for rows in sizes)
            print_row(name, *(small[0][:3] if small else [""] * 3), *large)


if __name__ == "__main__":
    main(sys.argv[1:])

"""What rounding the scores before a GROUP BY costs, on the ten million rows of the other benchmarks."""

import numpy as np
from inputs import binary
from timing import print_row

import reportgen

METRICS = ("roc_auc", "average_precision", "accuracy", "log_loss")

if __name__ == "__main__":
    table = binary(10**7)
    exact = reportgen.evaluate(table["y_true"], table["y_score"]).models[0].metrics
    print_row("Decimals", "Lines", *(f"`{id}`" for id in METRICS))
    print_row(*["--:"] * (2 + len(METRICS)))
    for decimals in (2, 3, 4):
        lines, counts = np.unique(table["y_true"] * 2 + table["y_score"].round(decimals), return_counts=True)
        rounded = reportgen.evaluate(lines >= 2, (lines % 2).round(decimals), count=counts).models[0].metrics
        print_row(decimals, f"{len(lines):,}", *(f"{abs(rounded[id].value - exact[id].value):.0e}" for id in METRICS))
    print_row("Width of the interval", "", *(f"{exact[id].high - exact[id].low:.0e}" for id in METRICS))

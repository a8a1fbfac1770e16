"""The ROC convex hull, and its dual: the lower envelope of the cost lines."""

from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.cells import Cells

_SMALL, _FEW = 512, 64


@dataclass(frozen=True)
class Hull:
    """The thresholds that are cheapest for some costs, from "flag nothing" to "flag all"."""

    thresholds: Array
    cells: Cells

    @classmethod
    def of(cls, thresholds: Array, cells: Cells) -> Hull:
        """From a ROC curve that begins with "flag nothing" and ends with "flag all"."""
        kept = vertices(cells.fp, cells.tp)
        kept = np.append(0, kept) if kept[0] else kept
        return cls(thresholds[kept], Cells(*(cell[kept] for cell in cells)))

    @property
    def tpr(self) -> Array:
        return self.cells.tp / self.cells.positives

    @property
    def fpr(self) -> Array:
        return self.cells.fp / self.cells.negatives

    @property
    def switches(self) -> Array:
        """The probability costs at which the cheapest threshold moves to the next."""
        across, up = np.diff(self.fpr), np.diff(self.tpr)
        return across / (across + up)

    def envelope(self) -> tuple[Array, Array]:
        x = self.switches
        y = (1 - self.tpr[1:]) * x + self.fpr[1:] * (1 - x)
        return np.r_[0.0, x, 1.0], np.r_[0.0, y, 0.0]

    def area(self) -> float:
        return float(np.diff(self.tpr) @ self.switches / 2)


def cost_curve_areas(fpr: Array, tpr: Array) -> Array:
    """`Hull.area` of many short ROC curves at once, one to a row."""
    curve, x, y = np.repeat(np.arange(len(fpr)), fpr.shape[1]), fpr.ravel(), tpr.ravel()
    kept = np.append(True, (x[1:] != x[:-1]) | (y[1:] != y[:-1]))
    while True:
        curve, x, y = curve[kept], x[kept], y[kept]
        across, up, within = x[1:] - x[:-1], y[1:] - y[:-1], curve[1:] == curve[:-1]
        kept = np.ones(len(x), bool)
        kept[1:-1] = (up[:-1] * across[1:] > up[1:] * across[:-1]) | ~(within[1:] & within[:-1])
        if kept.all():
            return np.bincount(curve[1:], within * up * across / (across + up)) / 2


def vertices(fp: Array, tp: Array) -> Array:
    """Indices of the hull of a ROC curve's points. Of those with equally many false positives, the last counts."""
    corners = np.flatnonzero(np.append(fp[1:] != fp[:-1], True))
    return corners[upper_hull(fp[corners], tp[corners])]


def upper_hull(x: Array, y: Array) -> Array:
    """Indices of the upper convex hull of points whose x strictly rises."""
    candidates = np.arange(len(x))
    if len(x) > _SMALL:
        # A point under the hull of a subset is under the whole hull, which rules out nearly all at array speed.
        subset = np.append(candidates[:-1:16], len(x) - 1)
        rough = subset[upper_hull(x[subset], y[subset])]
        above = y > np.interp(x, x[rough], y[rough])
        above[rough] = True
        candidates = np.flatnonzero(above)
    # So is a point under the line between its neighbours. Each round of that leaves about half.
    while len(candidates) > _FEW:
        across, up = (own[1:] - own[:-1] for own in (x[candidates], y[candidates]))
        kept = np.ones(len(candidates), bool)
        np.greater(up[:-1] * across[1:], up[1:] * across[:-1], out=kept[1:-1])
        candidates = candidates[kept]
        if len(candidates) > 0.8 * len(kept):
            break
    chain: list[tuple[float, float, int]] = []
    for px, py, index in zip(x[candidates].tolist(), y[candidates].tolist(), candidates.tolist(), strict=True):
        while len(chain) > 1:
            (ax, ay, _), (bx, by, _) = chain[-2:]
            if (bx - ax) * (py - ay) < (by - ay) * (px - ax):
                break
            chain.pop()
        chain.append((px, py, index))
    return np.array([index for _, _, index in chain])

"""For each task: which rows are alike enough to be one cell, what is summed in it, and the row that stands for it."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.engines.tables import Expression, nw
from reportgen.metrics.means import CLIP
from reportgen.predictions import Array, ModelPredictions, Rows, Summary
from reportgen.stats.codes import combine, densify

type Columns = dict[str, Array]
_GOLDEN = (5**0.5 - 1) / 2
_CLASSES_TOLD_APART = 40


@dataclass(frozen=True)
class Scheme:
    """One model's cells. A stratum is `merged` bins of each key that is named there, and the `exact` keys."""

    keys: dict[str, Expression]
    exact: tuple[str, ...]
    merged: dict[str, int] = field(default_factory=dict)
    sums: dict[str, Expression] = field(default_factory=dict)
    terms: tuple[Expression, ...] = ()
    ranged: Expression | None = None
    """What the lowest and the highest are kept of."""
    origin: float = 0.0
    stages: dict[str, Expression] = field(default_factory=dict)
    """Columns to work out first, each after the one before."""


class Cells:
    """`coarser` is a power of two, by which there are fewer cells where they are also cut by something else."""

    def __init__(self, model: ModelPredictions, position: int) -> None:
        self.model = model
        self.threshold: float | None = None
        self.truth, self.label, self.score = nw.col("truth"), nw.col(f"label{position}"), nw.col(f"score{position}")

    def scheme(self, coarser: int) -> Scheme:
        raise NotImplementedError

    def rows(self, cells: Columns, scheme: Scheme) -> Rows:
        """`cells` has the keys, the means of the sums, and n, mass, low, high and stratum."""
        raise NotImplementedError

    @property
    def outcome(self) -> Expression | None:
        """A key with two values that says how the model did on a row, if there is one."""
        return None


def _centre_and_spread(values: Array) -> tuple[float, float]:
    least, low, middle, high, most = np.quantile(values, [0.001, 0.25, 0.5, 0.75, 0.999]).tolist()
    return middle, max(high - low, min(most - least, 30 * (high - low) or np.inf) / 6) or abs(middle) or 1.0


def _binning(value: Expression, centre: float, spread: float, count: int) -> dict[str, Expression]:
    """Stages that end in `bin`: so many on each side of the centre, narrow there and wide in the tails."""
    z = nw.col("z")
    return {"z": (value - centre) * (1 / spread), "bin": (z / (z.abs() + 1) * count).floor().cast(nw.Int32)}


def _pooled(cells: Columns, keys: list[str]) -> tuple[Array, Array, Array]:
    """Each cell's bin, by these keys alone, and that bin's lowest and highest value."""
    bins = densify(combine(*(densify(cells[key] - cells[key].min())[0] for key in keys)))[0]
    low, high = np.full(bins.max() + 1, np.inf), np.full(bins.max() + 1, -np.inf)
    np.minimum.at(low, bins, cells["low"])
    np.maximum.at(high, bins, cells["high"])
    return bins, low[bins], high[bins]


class TwoClasses(Cells):
    @property
    def outcome(self) -> Expression:
        own = self.label if self.threshold is None else self.score >= self.threshold
        return own.cast(nw.Int32)

    def scheme(self, coarser: int) -> Scheme:
        scores, labelled = self.model.rows.scores, self.threshold is not None or self.model.rows.predicted is not None
        keys = {"truth": self.truth} | ({"label": self.outcome} if labelled else {})
        if scores is None:
            return Scheme(keys, tuple(keys))
        exact, sums, count, score = tuple(keys), {"score": self.score}, 2**14 // coarser, self.score
        if self.model.score_kind == "probability":
            middle, spread = _centre_and_spread(np.log(scores.clip(CLIP, 1)) - np.log1p(-scores.clip(0, 1 - CLIP)))
            held = nw.col("held")
            # The sample holds a score next to 0 or 1 if any row does, and clipping takes the engine long.
            stages = {"held": score if 1e-12 < scores.min() <= scores.max() < 1 - 1e-12 else score.clip(CLIP, 1 - CLIP)}
            stages["odds"] = held / (1 - held)
            stages |= _binning(nw.col("odds").log(), middle, 1.5 * spread, count)
            # The edges of the calibration bins, and of the decision curve's steps.
            keys["edge"] = (score * (100 if coarser == 1 else 10) + 1e-9).floor().cast(nw.Int32)
            stages["chance"] = (held - (1 - self.truth)).abs()
            sums |= {"log_loss": nw.col("chance").log() * -1, "brier": (score - self.truth) * (score - self.truth)}
        else:
            middle, spread = _centre_and_spread(scores)
            far = nw.col("far")
            stages = {"far": (score - middle) * (1 / spread)}
            stages |= _binning((far + (far * far + 1).sqrt()).log() if scores.min() >= 0 else far, 0.0, 1.5, count)
        keys["bin"], place, merged = (
            nw.col("bin"),
            nw.col("bin").cast(nw.Float64),
            count // (32 if coarser == 1 else 16),
        )
        return Scheme(keys, exact, {"bin": merged}, sums, (place, place * place), score, stages=stages)

    def rows(self, cells: Columns, scheme: Scheme) -> Rows:
        truth, nothing = cells["truth"] == 1, np.zeros(len(cells["n"]))
        labels = cells["label"] == 1 if "label" in cells and self.threshold is None else None
        if "bin" not in cells:
            return Rows(truth, labels, summary=Summary(cells["stratum"], nothing[:, None], nothing, nothing))
        # A threshold parts a bin. The file's own labels do not: they need not follow the scores.
        parts = [key for key in ("bin", "edge", *["label"] * (self.threshold is not None)) if key in cells]
        bins, low, high = _pooled(cells, parts)
        scores = (np.bincount(bins, cells["score"] * cells["mass"]) / np.bincount(bins, cells["mass"]))[bins]
        low, high = (low.clip(0, 1), high.clip(0, 1)) if "brier" in cells else (low, high)
        losses: Columns = {id: cells[id] for id in ("log_loss", "brier") if id in cells}
        summary = Summary(cells["stratum"], cells["bin"][:, None] ** np.array([1.0, 2.0]), low, high, losses)
        return Rows(truth, labels, scores.clip(low, high), summary=summary)


class ManyClasses(Cells):
    def __init__(self, model: ModelPredictions, position: int, right: Expression, classes: int) -> None:
        super().__init__(model, position)
        self.right, self.classes = right, classes

    @property
    def outcome(self) -> Expression:
        return self.right.cast(nw.Int32)

    def scheme(self, coarser: int) -> Scheme:
        keys = {"truth": self.truth, "label": self.label, "right": self.outcome}
        return Scheme(keys, ("truth", "label" if self.classes * coarser <= _CLASSES_TOLD_APART else "right"))

    def rows(self, cells: Columns, scheme: Scheme) -> Rows:
        nothing = np.zeros(len(cells["n"]))
        return Rows(
            cells["truth"], cells["label"], summary=Summary(cells["stratum"], nothing[:, None], nothing, nothing)
        )


class Grades(Cells):
    def __init__(self, model: ModelPredictions, position: int, right_or_wrong: bool) -> None:
        super().__init__(model, position)
        self.right_or_wrong = right_or_wrong

    @property
    def outcome(self) -> Expression | None:
        return self.label.cast(nw.Int32) if self.right_or_wrong else None

    def scheme(self, coarser: int) -> Scheme:
        count, value = 2**12 // coarser, self.label.cast(nw.Float64)
        stages = _binning(value, *_centre_and_spread(np.asarray(self.model.rows.predicted)), count)
        return Scheme(
            {"bin": nw.col("bin")}, (), {"bin": max(count // 8, 1)}, {"value": value}, (value,), value, stages=stages
        )

    def rows(self, cells: Columns, scheme: Scheme) -> Rows:
        values = cells["value"].clip(cells["low"], cells["high"])
        summary = Summary(cells["stratum"], values[:, None], cells["low"], cells["high"])
        return Rows(np.zeros(len(values)), values, values=values[:, None], summary=summary)


class Quantities(Cells):
    def scheme(self, coarser: int) -> Scheme:
        rows, halvings = self.model.rows, 2 ** (coarser.bit_length() // 2)
        middle, spread = _centre_and_spread(rows.truth)
        sizes = np.abs(rows.predicted - rows.truth)
        usual = float(np.median(sizes[sizes > 0])) if sizes.any() else spread
        error, truth, per_unit, count = self.label - self.truth, self.truth - middle, 128 // halvings, 256 // halvings
        stages = _binning(self.truth, middle, spread, count) | {"times": error.abs() * (1 / usual) + 1}
        stages |= {"steps": nw.col("times").log() * per_unit, "small": self.truth.abs().clip(1e-300, 2 * spread)}
        steps = nw.col("steps")
        keys = {"size": steps.ceil(), "side": error > 0, "bin": nw.col("bin")}
        # Finer still around the median.
        keys["finer"] = (steps.clip(0.65 * per_unit, 0.74 * per_unit) * 8).ceil()
        keys = {name: key.cast(nw.Int32) for name, key in keys.items()}
        sums = {"e": error, "ee": error * error, "y": truth, "yy": truth * truth, "ey": error * truth}
        zero = self.truth == 0
        sums |= {
            "volume": self.truth.abs(),
            "zeros": zero.cast(nw.Float64),
            "mape": (error / nw.when(zero).then(nw.lit(1.0)).otherwise(self.truth)).abs(),
        }
        # Near zero, relative errors differ widely within a bin of the truth.
        keys["scale"] = (nw.col("small").log() * 2).floor().cast(nw.Int32)
        merged = {"size": max(per_unit // (4 if coarser == 1 else 2), 1), "bin": count // (4 if coarser == 1 else 2)}
        return Scheme(
            keys,
            ("side",),
            merged,
            sums,
            (error, sums["ee"], truth, sums["yy"], sums["mape"]),
            error.abs(),
            middle,
            stages,
        )

    def rows(self, cells: Columns, scheme: Scheme) -> Rows:
        """Two rows for each cell, one deviation to either side of its means, so that sums of squares are exact."""
        _, low, high = _pooled(cells, ["size", "finer"])
        of_truth, of_error = (np.sqrt(np.maximum(cells[2 * own] - cells[own] ** 2, 0)) for own in "ye")
        of_error = np.where(cells["low"] == cells["high"], 0, of_error)
        of_truth = np.where(of_truth > 1e-7 * np.abs(cells["y"]), of_truth, 0)
        correlation = (cells["ey"] - cells["e"] * cells["y"]) / np.maximum(of_truth * of_error, 1e-300)
        # Two rows correlate fully, so their sign is dealt out to give the cell's correlation on average.
        together = np.where(np.arange(len(low)) * _GOLDEN % 1 < (1 + correlation) / 2, 1, -1)
        truth = np.r_[cells["y"] + of_truth, cells["y"] - of_truth]
        errors = np.r_[cells["e"] + together * of_error, cells["e"] - together * of_error]
        mape = np.where(cells["zeros"] > 0, np.inf, cells["mape"])
        losses = {"mae": np.abs(cells["e"]), "mape": mape, "volume": cells["volume"], "max_error": cells["high"]}
        summary = Summary(cells["stratum"], np.empty((len(low), 0)), low, high, losses)[np.tile(np.arange(len(low)), 2)]
        summary = replace(
            summary, terms=np.column_stack([errors, errors * errors, truth, truth * truth, np.tile(cells["mape"], 2)])
        )
        predicted, seen = truth + scheme.origin + errors, np.asarray(self.model.rows.predicted)
        constant = np.ptp(seen) == 0 and np.allclose(predicted, seen[0], rtol=0, atol=np.ptp(truth) / 100)
        return Rows(truth + scheme.origin, np.full(len(truth), seen[0]) if constant else predicted, summary=summary)

"""Seeded inputs, written once into benchmarks/.work."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

WORK = Path(__file__).parent / ".work"
_BATCH = 10_000_000


def cached(name: str, write: Callable[[Path], object]) -> str:
    path = WORK / name
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        partial = path.with_name(f"partial-{name}")
        write(partial)
        partial.rename(path)
    return str(path)


def table_file(name: str, columns: Callable[[], dict]) -> str:
    def write(path: Path) -> None:
        table = pa.table(columns())
        if path.suffix == ".parquet":
            pyarrow.parquet.write_table(table, path)
        elif path.suffix == ".xlsx":
            table.to_pandas().to_excel(path, index=False)
        elif path.suffix in (".json", ".jsonl"):
            table.to_pandas().to_json(path, orient="records", lines=path.suffix == ".jsonl")
        else:
            with pa.output_stream(path) as stream:
                pyarrow.csv.write_csv(
                    table, stream, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
                )

    return cached(name, write)


def scores_for(truth: np.ndarray, seed: int, skill: float = 1.5) -> np.ndarray:
    """Calibrated probabilities for 30% positives."""
    evidence = np.random.default_rng([seed, 1]).normal(size=len(truth)) + skill * truth
    return 1 / (1 + np.exp(skill * skill / 2 - skill * evidence - np.log(0.3 / 0.7)))


def binary(rows: int, seed: int = 0) -> dict:
    truth = (np.random.default_rng(seed).random(rows) < 0.3).astype(np.int64)
    return {"id": np.arange(rows), "y_true": truth, "y_score": scores_for(truth, seed)}


def binary_csv(rows: int) -> str:
    """With scores in full precision, as pandas saves them: the slower case, since hardly any tie."""
    return table_file(f"binary-{rows}.csv", lambda: binary(rows))


def huge_parquet(rows: int) -> str:
    def write(path: Path) -> None:
        batches = (
            pa.table(binary(_BATCH, start) | {"id": np.arange(start, start + _BATCH)})
            for start in range(0, rows, _BATCH)
        )
        with pyarrow.parquet.ParquetWriter(path, pa.table(binary(1)).schema) as writer:
            for batch in batches:
                writer.write_table(batch)

    return cached(f"binary-{rows}.parquet", write)


def class_logits(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    truth, logits = rng.integers(classes, size=rows), rng.standard_normal((rows, classes), np.float32)
    logits[np.arange(rows), truth] += 1 + np.log10(classes)
    return truth, 2 * logits


def multiclass(rows: int, classes: int) -> dict:
    truth, logits = class_logits(rows, classes)
    chances = np.exp(logits, dtype=np.float64)
    chances /= chances.sum(axis=1, keepdims=True)
    return {"y_true": truth} | {f"p_{k}": chances[:, k].round(6) for k in range(classes)}


def regression(rows: int) -> dict:
    rng = np.random.default_rng(0)
    predicted = rng.normal(100, 20, rows)
    return {"y_true": (predicted + 8 * rng.standard_t(5, rows)).round(4), "y_pred": predicted.round(4)}

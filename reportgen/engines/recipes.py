"""What the usual reader made of the sample's columns, as expressions that do the same to all rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from reportgen.engines.sampling import Sample
from reportgen.engines.tables import Expression, among, nw, refuse
from reportgen.predictions import Array
from reportgen.reading.labels import find_label
from reportgen.reading.sources.values import text_of
from reportgen.reading.wording import quoted

_READINGS: tuple[Callable[[Expression], Expression], ...] = (
    lambda x: x,
    lambda x: 1 - x,
    lambda x: x * -1,
    lambda x: x / 100,
    lambda x: 1 - x / 100,
    lambda x: x.exp(),
    lambda x: 1 - x.exp(),
)


def number(sample: Sample, names: Sequence[str], positions: Array, read: Array) -> Expression:
    """Of the usual readings of these columns, the one that gives what was read."""
    for source, values in _sources(sample, names):
        own = nw.from_native(pa.table({"x": values[positions]}))
        for reading in _READINGS:
            if np.allclose(
                own.select(x=reading(nw.col("x")))["x"].to_numpy(),
                read,
                rtol=1e-9,
                atol=1e-11 + 1e-6 * (0 <= read.min() <= read.max() <= 1),
            ):
                return reading(source)
    return refuse(f"the kind of number in {quoted(names[0])}: it must be one plain score or value a row")


def _sources(sample: Sample, names: Sequence[str]) -> Iterator[tuple[Expression, Array]]:
    for name in names:
        if name not in sample.names:
            refuse(f"the nested column {quoted(name)}")
        column, kind = sample.column(name), sample.raw(name).type
        if not column.bracketed:
            yield sample.table.number(name), column.loose_numbers
        elif pa.types.is_nested(kind) and column.vectors is not None:
            vectors = (
                sample.table.raw(name).struct.field("values") if pa.types.is_struct(kind) else sample.table.raw(name)
            )
            vectors = vectors.cast(nw.List(nw.Float64))
            yield from ((vectors.list.get(at), values) for at, values in enumerate(column.vectors.T[:2]))


def meanings(
    sample: Sample, name: str, positions: Array, read: Array, classes: Sequence[str] = ()
) -> dict[object, float]:
    """What each of a column's labels was read as. Those that stand for no value are left out."""
    if name not in sample.census or (labels := sample.census[name].labels) is None:
        refuse(f"labels such as those of {quoted(name)}")
    found = dict(zip(sample.raw(name).take(positions).to_pylist(), read.tolist(), strict=True))
    # A rare label's only row in the sample may have been left out for another column's sake.
    others = {label: find_label(text_of(label), classes) for label in labels if label not in found}
    return found | {label: code for label, code in others.items() if code is not None}


def looked_up(column: Expression, values: dict[object, float]) -> Expression:
    """For a few distinct values."""
    first, *others = sorted(set(values.values()))
    labels = {own: [label for label, value in values.items() if value == own] for own in others}
    return reduce(
        lambda rest, own: nw.when(among(column, labels[own])).then(nw.lit(own * 1)).otherwise(rest),
        others,
        nw.lit(first * 1),
    )

"""A short mark of a test set, by which a history knows it again."""

import hashlib

import numpy as np
import pyarrow.compute as pc

from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.sources.arrow import from_numpy, to_numpy

_IDS = 2000


def fingerprint(model: EncodedModel) -> str | None:
    """From the lowest ids and their truths. The truths alone would not do: sorted ones look alike every night."""
    ids = model.cohort.table.design.id
    if ids is None:
        return None
    own = ids.take(model.kept.of(model.cohort.places.of(np.arange(len(ids)))))
    cells = from_numpy(own.cells) if isinstance(own.cells, np.ndarray) else own.cells
    lowest = to_numpy(pc.bottom_k_unstable(cells, _IDS)).astype(np.intp)
    pairs = sorted(zip(own.texts(lowest), model.rows.truth[lowest].tolist(), strict=True))
    return hashlib.sha256(repr(pairs).encode()).hexdigest()

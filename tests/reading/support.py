"""Short ways to write a table and read it back. In a table's text, `|` between spaces ends a line."""

from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.options import parse_options
from reportgen.predictions import Predictions, Rows
from reportgen.reading import gather, read


def save(name: str, text: str) -> str:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes((text.replace(" | ", "\n") + "\n").encode())
    return name


def load(*inputs: object, **keywords: object) -> Predictions:
    sources, options = gather(inputs, keywords)
    return read(sources, parse_options(options))


def load_text(*texts: str, **keywords: object) -> Predictions:
    return load(*(save(f"{name}.csv", text) for name, text in zip("abcdef", texts, strict=False)), **keywords)


def rows_of(text: str, **keywords: object) -> Rows:
    (model,) = load_text(text, **keywords).models
    return model.rows


def refusal(*texts: str, **keywords: object) -> str:
    with pytest.raises(InputError) as caught:
        load_text(*texts, **keywords)
    return str(caught.value)


def codes_of(predictions: Predictions) -> list[str]:
    return [note.code for note in predictions.notes]


def names_of(predictions: Predictions) -> list[str]:
    return [model.name for model in predictions.models]


def assert_close(actual: object, expected: object) -> None:
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol=1e-6, atol=1e-12)

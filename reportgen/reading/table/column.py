"""One column of a table, seen as labels, numbers or vectors."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor
from reportgen.reading import limits
from reportgen.reading.labels import label_key, natural_order
from reportgen.reading.numerals import (
    CURRENCY,
    MAYBE_LABELS,
    MISSING,
    Mark,
    decimal_mark,
    is_number,
    parse_number,
    spell,
)
from reportgen.reading.sources import values as forms
from reportgen.reading.sources.arrow import Arrow, encode, from_numpy, to_numpy
from reportgen.reading.sources.values import Values
from reportgen.reading.table.factors import relabel, reorder
from reportgen.reading.wording import quoted
from reportgen.results import Note
from reportgen.stats.arrays import has_fraction, sample

_VECTOR = r"^\s*(?:[\w.]+\()?[\[(]+\s*|\s*[\])]+(?:,\s*\w+=.*)?\)?\s*$"
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\ufeff]")
_BETWEEN = r"\s*[,;]\s*|\s+"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Values
    file: str
    locate: Callable[[int], str]
    """The file and row of a position, for messages."""
    mark: Mark = "."
    """The decimal mark of the file's other numbers."""
    headers: tuple[str, ...] | None = None
    """What each column of a matrix stands for."""
    parts: tuple[str, ...] = ()
    """The table's columns that a matrix was put together from."""
    open_ended: bool = False
    """Whether a matrix was made of lists of labels, so that a label without a column is absent from every row."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def title(self) -> str:
        return f"{self.file}: column {quoted(self.name)}"

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.cells, np.ndarray) and self.cells.ndim == 2

    @property
    def sources(self) -> list[str]:
        return list(self.parts or [self.name])

    def take(self, rows: Array) -> Column:
        return replace(self, cells=forms.take(self.cells, rows), locate=lambda row: self.locate(int(rows[row])))

    def texts(self, rows: Array) -> list[str]:
        return [_stripped(self.text(row)) or "" for row in rows.tolist()]

    def text(self, row: int) -> str:
        return forms.text_of(self.cells[row] if isinstance(self.cells, np.ndarray) else self.cells[row].as_py()).strip()

    def note(self, code: str, **values: str | int) -> Note:
        return Note(code, {"file": self.file, "column": self.name, **values})

    def refuse(self, row: int, cause: str) -> NoReturn:
        shown = quoted(text) if (text := self.text(row)) else "nothing"
        raise InputError(f"{self.locate(row)}: column {quoted(self.name)} holds {shown}, {cause}")

    @cached_property
    def encoded(self) -> tuple[Array, Arrow]:
        if not isinstance(self.cells, np.ndarray):
            return encode(self.cells)
        return encode(forms.as_text(self.cells) if self.cells.ndim == 2 else from_numpy(self.cells))

    @property
    def distinct(self) -> int:
        """How many spellings there are. Cheaper than `factor`, where they may be millions."""
        return len(self.encoded[1])

    @cached_property
    def factor(self) -> Factor:
        """The cells as written, without stray spaces and invisible characters. Empty cells are missing."""
        codes, values = self.encoded
        if values.type == pa.float32():
            values = values.cast(pa.string())
        return relabel(Factor(codes, tuple(map(forms.text_of, values.to_pylist()))), _stripped)

    @cached_property
    def categories(self) -> Factor:
        """Levels in natural order, with NA and the like as missing, and 1.0 as 1."""
        named = relabel(self.factor, _category)
        return reorder(named, sorted(named.levels, key=natural_order))

    @cached_property
    def keys(self) -> frozenset[str]:
        """The distinct labels."""
        return frozenset(map(label_key, self.factor.levels))

    @cached_property
    def _examples(self) -> list[str]:
        """Some distinct cells of text that hold a value."""
        slices = (self.cells[start : start + 100] for start in range(0, len(self), max(100, len(self) // 4)))
        texts = {(text or "").strip() for part in slices for text in forms.as_text(part).to_pylist()}
        if texts <= {""}:
            texts = set(self.factor.levels[:200])
        return [text for text in texts if text.casefold() not in MISSING]

    @cached_property
    def bracketed(self) -> bool:
        """Whether each cell is a list."""
        if isinstance(self.cells, np.ndarray):
            return self.cells.ndim == 2
        lists = all(re.fullmatch(r"(?s)(?:[\w.]+\()?[\[({].*[\])}]", text) for text in self._examples)
        return lists and not all(map(is_number, self._examples))

    @cached_property
    def numeric(self) -> bool:
        """Whether the column is meant to hold one number a row. Stray text does not change that."""
        if isinstance(self.cells, np.ndarray):
            return self.cells.ndim == 1
        return 2 * sum(map(is_number, self._examples)) >= len(self._examples) and not self.bracketed

    @cached_property
    def fractional(self) -> bool:
        """Whether it is numeric, with values that are not whole."""
        if not self.numeric or (isinstance(self.cells, np.ndarray) and self.cells.dtype.kind != "f"):
            return False
        if isinstance(self.cells, np.ndarray) or self.distinct > 10_000:
            return has_fraction(self._parsed[0])
        return has_fraction(self._parse(self.factor.levels)[0])

    def _parse(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """The numbers, and which texts are none."""
        mark = decimal_mark(text for text in texts if "," in text or "." in text)
        # Where nothing shows what its mark means, 1,234 is not read. Nor is 1.234 among decimal commas.
        unclear = "" if mark else "." if self.mark == "," else ","
        parsed = [None if unclear and unclear in text else parse_number(text, mark or self.mark) for text in texts]
        return np.array(parsed, dtype=np.float64), np.array([number is None for number in parsed], dtype=bool)

    @cached_property
    def _parsed(self) -> tuple[Array, int | None]:
        """The numbers, and the first row of text."""
        if isinstance(self.cells, np.ndarray):
            return self.cells.astype(np.float64, copy=False), None
        if self.mark == "." and (numbers := self._cast()) is not None:
            return numbers, None
        numbers, bad = self._parse([*self.factor.levels, ""])
        codes = self.factor.codes
        return numbers[codes], int(bad[codes].argmax()) if bad.any() else None

    def _cast(self) -> Array | None:
        """Arrow's reading of plain numbers and of dollars, which is many times quicker than ours."""
        cells: Arrow = self.cells
        codes, texts = (None, cells) if forms.is_text(cells.type) else self.encoded
        texts = pc.utf8_trim_whitespace(texts)
        if "$" in self.text(0):
            dollars = pc.match_substring_regex(texts, r"^-?\$\d{1,3}(,?\d{3})*(\.\d+)?$")
            texts = pc.if_else(dollars, pc.replace_substring_regex(texts, "[$,]", ""), texts)
        try:
            numbers = to_numpy(texts.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        return numbers if codes is None else np.concatenate([numbers, [np.nan]])[codes]

    @property
    def currencies(self) -> set[str]:
        if isinstance(self.cells, np.ndarray) or not re.search(CURRENCY, "".join(self._examples)):
            return set()
        return set(re.findall(CURRENCY, "".join(self.encoded[1].drop_null().to_pylist())))

    @property
    def empty(self) -> bool:
        if isinstance(self.cells, np.ndarray):
            return self.cells.dtype.kind == "f" and bool(np.isnan(self.cells[0]).all() and np.isnan(self.cells).all())
        return not self._examples and not self.keys - (MISSING - MAYBE_LABELS)

    def without(self, rows: Array) -> Column:
        """With these rows emptied."""
        return replace(self, cells=forms.take(self.cells, np.where(rows, -1, np.arange(len(self)))))

    @property
    def all_numbers(self) -> bool:
        return self.numeric and self._parsed[1] is None

    @property
    def loose_numbers(self) -> Array:
        """For a look at a column that may have no role: text is NaN, and nothing is refused."""
        return self._parsed[0]

    @cached_property
    def within_one(self) -> bool:
        return self.numeric and not ((self.loose_numbers < 0).any() or (self.loose_numbers > 1).any())

    @cached_property
    def numbers(self) -> Array:
        """float64, finite or NaN."""
        if self.is_matrix:
            self.refuse(0, "where one number belongs.")
        numbers, row = self._parsed
        if row is not None and is_number(self.text(row)):
            self.refuse(row, "whose mark may part decimals or thousands. Write all numbers like 1234.5.")
        if row is not None:
            self.refuse(row, "where a number belongs. Mend or remove the row.")
        if (infinite := np.isinf(numbers)).any():
            self.refuse(int(infinite.argmax()), "which is infinite. Clip the value, or remove the row.")
        return numbers

    @cached_property
    def vectors(self) -> Array | None:
        """(n, k) with NaN for missing, where every cell is a list of k numbers."""
        if isinstance(self.cells, np.ndarray) or not self.bracketed:
            return self.cells if self.bracketed else None
        given = ~self.matches("|".join(map(re.escape, MISSING)))
        inner = pc.replace_substring_regex(forms.take(self.cells, np.flatnonzero(given)), _VECTOR, "")
        items = pc.split_pattern_regex(inner, _BETWEEN)
        widths = to_numpy(pc.list_value_length(items))
        try:
            flat = to_numpy(pc.list_flatten(items).cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        if (widths != widths[0]).any():
            return None
        matrix: Array = forms.take(flat.reshape(len(widths), -1), np.where(given, np.cumsum(given) - 1, -1))
        return matrix

    @property
    def matrix(self) -> Array:
        if self.vectors is None:
            raise InputError(
                f"{self.title} should hold equally long lists of numbers, but starts {self.text(0)!r:.60}."
            )
        return self.vectors

    def matches(self, pattern: str) -> Array:
        """Which cells of text match, whatever their case and surrounding spaces. Null counts as empty."""
        if isinstance(self.cells, np.ndarray):
            if self.cells.dtype.kind != "f" or not re.fullmatch(pattern, ""):
                return np.zeros(len(self), bool)
            return np.asarray(np.isnan(self.cells if self.cells.ndim == 1 else self.cells[:, 0]))
        whole = rf"(?i)^[\s\xa0]*(?:{pattern})[\s\xa0]*$"
        null = bool(re.fullmatch(pattern, ""))
        if forms.is_text(self.cells.type):
            return to_numpy(pc.match_substring_regex(self.cells, whole), null=null)
        codes, values = self.encoded
        found = np.append(to_numpy(pc.match_substring_regex(values, whole)), null)
        return found[codes] if found[:-1].any() else (codes < 0) & null


def stack(columns: Sequence[Column], headers: Sequence[str] | None) -> Column:
    """Several columns as one matrix."""
    numbers = [_stackable(column) for column in columns]
    names = tuple(column.name for column in columns)
    labels = None if headers is None else tuple(headers)
    return replace(columns[0], name=f"{names[0]} … {names[-1]}", cells=np.stack(numbers).T, headers=labels, parts=names)


def sampled(columns: Sequence[Column], size: int = 2000) -> Array:
    """Some rows of the matrix that these columns would make."""
    return np.stack([sample(_stackable(column), size) for column in columns]).T


def _stackable(column: Column) -> Array:
    if isinstance(column.cells, np.ndarray) and column.cells.ndim == 1:
        return column.loose_numbers
    if column.numeric or not column.keys - MISSING <= {"0", "1"}:
        return column.numbers
    values = [{"0": 0.0, "1": 1.0}.get(label_key(level), np.nan) for level in column.factor.levels]
    return np.asarray(np.array([*values, np.nan])[column.factor.codes])


def _stripped(text: str) -> str | None:
    # Quotes stay on a cell that has a space before them.
    unquoted = re.sub(r'^\s+"(.*)"\s*$', r"\1", text)
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", unquoted)).split()) or None


def _category(text: str) -> str | None:
    # "None" is as often a level, as in a column of treatments, as a missing value.
    if text.casefold() in MISSING - {"none"}:
        return None
    return spell(float(text)) if re.fullmatch(r"-?[0-9]{1,15}\.0+", text) else text


def is_discrete(column: Column) -> bool:
    return not column.bracketed and not column.fractional and column.distinct <= limits.CLASSES

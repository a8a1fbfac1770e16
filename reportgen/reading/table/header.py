"""Which sheet holds the table, and which of its rows is the header."""

from collections import Counter
from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.labels import polarity
from reportgen.reading.numerals import is_number
from reportgen.reading.sources.raw import NUMBERED, Columnar, Grid, Header, Sheet, Sheets, unique_names
from reportgen.reading.table.table import named_columns
from reportgen.reading.vocabulary import parse_name, split_words, squash
from reportgen.reading.wording import listed

_TITLE_ROWS = 40


def usual_width(rows: Grid) -> tuple[int, int]:
    """The number of cells that most rows have, and how many rows have it."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))


def known_names(row: Sequence[str], options: Options) -> int:
    named = set(map(squash, named_columns(options)))
    words = {cell for cell in row if cell.strip("0123456789.,-+eE")}
    return sum(1 for cell in words if squash(cell) in named or parse_name(cell).known)


def table_below_header(found: Sheets, options: Options) -> Columnar:
    filled = [sheet for sheet in found.sheets if sheet.header or any(map(any, sheet.head))]
    if not filled:
        raise InputError(f"{found.file} is empty.")
    headers = {sheet.name: sheet.header or _find_header(_uncommented(sheet, options), options) for sheet in filled}
    likely = [sheet for sheet in filled if known_names(headers[sheet.name].names, options) > 1] or filled
    if len(likely) > 1:
        names = listed(sheet.name for sheet in likely)
        raise InputError(f"{found.file} has tables on the sheets {names}. Choose one with --sheet.")
    return likely[0].below(headers[likely[0].name])


def _uncommented(sheet: Sheet, options: Options) -> Grid:
    """NumPy writes its header as a comment."""
    known = known_names(sheet.comment, options)
    if known and known > max((known_names(row, options) for row in sheet.head[1:]), default=0):
        return [sheet.comment, *sheet.head[1:]]
    return sheet.head


def _find_header(rows: Grid, options: Options) -> Header:
    """The first full row, unless one below it has more names that are known. `rows` are stripped, not all empty."""
    width = usual_width(rows)[0]
    filled = [sum(map(bool, row)) for row in rows]
    typical = Counter(count for count in filled if count).most_common(1)[0][0]
    # An index has no name, so its header is one short.
    first = next(at for at, count in enumerate(filled) if count >= max(typical - 1, min(typical, 2)))
    known = {at: known_names(rows[at], options) for at in range(min(len(rows), first + _TITLE_ROWS))}
    best = max(known, key=lambda at: known[at] if filled[at] > 1 else 0)
    # One known word may be a label, unless the numbers start just below it.
    tops_numbers = best + 1 < len(rows) and any(map(is_number, rows[best + 1])) and not any(map(is_number, rows[best]))
    # The header of a long vector has too few names to look full.
    in_place = best > first or (best == first - 1 and known[best] > 2)
    at = best if in_place and known[best] >= max(2 - tops_numbers, known[first] + 1) else first
    header, below = list(rows[at]), [row for row in rows[at + 1 :] if len(row) == width]
    if len(header) == width and _is_data(header, below, options):
        return Header([NUMBERED.format(number + 1) for number in range(width)], at)
    if any(cell.startswith("*") and is_number(cell) for row in below for cell in row[len(header) - 1 :]):
        header += [""] * (width - len(header))
    elif len(header) == width - 1 and len(below) > 1:
        # Either every row ends in a separator, or it starts with a name of its own, as R writes it.
        if not any(row[-1] for row in below):
            header.append("")
        elif len({row[0] for row in below}) == len(below) and not any("." in row[0] for row in below):
            header.insert(0, "")
    return Header(unique_names(header), at + 1)


def _is_data(row: list[str], below: Grid, options: Options) -> bool:
    """Whether the first row is like those below it, so that the file has no header."""
    if not row[0] or (len(row) > 1 and row == list(map(str, range(len(row)))) and _has_decimals(*below)):
        return False
    columns = [[other[at] for other in below if other[at]] for at in range(len(row))]
    words = [cell for cell in row if polarity(cell) is None]
    # A text may well hold a word such as "true", but a header holds no decimals.
    telling = [cell for cell in words if len(split_words(cell)) <= 2] if _has_decimals(row) else words
    if known_names(telling, options):
        return False
    pairs = list(zip(row, columns, strict=True))
    if all(is_number(cell) or cell in column for cell, column in pairs):
        return True
    ordinary = [(cell, column) for cell, column in pairs if not _is_free_text(cell, column)]
    return bool(ordinary) and all(_is_like(cell, column) for cell, column in ordinary)


def _has_decimals(*rows: Sequence[str]) -> bool:
    return any(is_number(cell) and ("." in cell or "," in cell) for row in rows for cell in row)


def _is_free_text(cell: str, column: list[str]) -> bool:
    """An id or a sentence, which cannot be told from its column's name."""
    return cell not in column and not any(map(is_number, [cell, *column])) and 2 * len(set(column)) > len(column)


def _is_like(cell: str, column: list[str]) -> bool:
    """Columns that are named 0 and 1, or 2026 and 2027, hold other kinds of number."""
    if cell in column:
        return not _has_decimals(column) or _has_decimals([cell])
    return is_number(cell) and _has_decimals([cell]) and _has_decimals(column)

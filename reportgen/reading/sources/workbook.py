"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.reading.sources.content import Content, refusing_damage
from reportgen.reading.sources.raw import Columnar, Header, NoRowsError, Sheet, Sheets, unique_names
from reportgen.reading.sources.values import Values, text_of, values_of_objects
from reportgen.reading.wording import listed, quoted


def read_workbook(content: Content, options: Options) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with content.open() as stream, refusing_damage(content.file, CalamineError):
        workbook = CalamineWorkbook.from_filelike(stream)
        names = workbook.sheet_names
        # A truth file's only sheet need not be called as the predictions' is.
        asked = options.sheet if len(names) > 1 else None
        if asked is not None and asked not in names:
            hint = f"{did_you_mean(asked, names)} Its sheets are {listed(names)}."
            raise InputError(f"{content.file} has no sheet {quoted(asked)} for --sheet.{hint}")
        visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        wanted = (visible or names) if asked is None else [asked]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in wanted
        }
    return Sheets(content.file, [_sheet(content.file, name, rows) for name, rows in sheets.items()])


def _sheet(file: str, name: str, rows: Sequence[Sequence[Any]]) -> Sheet:
    def below(header: Header) -> Columnar:
        body, names = rows[header.body :], unique_names(header.names)
        if not body:
            raise NoRowsError(f"{file} has a header but no rows.")

        def read(wanted: list[str]) -> dict[str, Values]:
            return {column: _column(body, names.index(column)) for column in wanted}

        return Columnar(file, names, read, header.body + 1)

    return Sheet(name, [[text_of(cell).strip() for cell in row] for row in rows[:100]], below)


def _column(rows: Sequence[Sequence[Any]], position: int) -> Values:
    return values_of_objects([None if row[position] == "" else row[position] for row in rows])

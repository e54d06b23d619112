"""Read one sheet of a spreadsheet."""

import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from noisefilter.errors import InputError, listing, nearest_hint
from noisefilter.preparing.names import match_names
from noisefilter.reading.grid import table_from_grid
from noisefilter.reading.header import ROWS_SEARCHED, Expected, find_header
from noisefilter.reading.limits import MOST_CELL_BY_CELL_BYTES, check_size
from noisefilter.reading.raw import RawTable, column_of_cells, spelled
from noisefilter.settings import ReadingOptions

# A shorter sheet beside a longer one is taken for notes.
_FEWEST_ROWS_OF_A_TABLE = 20


def read_workbook(path: Path, options: ReadingOptions, expected: Expected) -> RawTable:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path.name, sum(part.file_size for part in archive.infolist()), MOST_CELL_BY_CELL_BYTES)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, path.name, options.sheet, expected)
            notes = [f"Read the sheet {sheet.name!r}."] * (len(workbook.sheet_names) > 1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path.name}: it is cut off, protected, or no workbook ({error}).") from error

    head = _first_rows(sheet, ROWS_SEARCHED + (options.header_row or 0))
    header = find_header(head, expected, options.header_row)
    body = sheet.to_python(skip_empty_area=False)[header.data_start :] if head else []
    table = table_from_grid([column_of_cells(cells) for cells in zip(*body, strict=True)], header)
    table.notes[:0] = notes
    return table


def _first_rows(sheet: CalamineSheet, n_rows: int) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False, nrows=n_rows) if sheet.height else []
    return [[spelled(cell) for cell in row] for row in rows]


def _choose_sheet(workbook: CalamineWorkbook, file_name: str, wanted: str | None, expected: Expected) -> CalamineSheet:
    def load(name: str) -> CalamineSheet:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)

    names = workbook.sheet_names
    if wanted is not None:
        if found := match_names([wanted], names):
            return load(found[wanted])
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return load(names[int(wanted) - 1])
        raise InputError(f"{file_name} has no sheet {wanted!r}. {nearest_hint(wanted, names)}")
    if expected.sheet in names:
        return load(expected.sheet)

    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    sheets = [load(sheet.name) for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    for suits in (
        lambda sheet: sheet.height > 0,
        lambda sheet: _has_any_column(sheet, expected),
        lambda sheet: sheet.height > _FEWEST_ROWS_OF_A_TABLE,
    ):
        sheets = (len(sheets) > 1 and [sheet for sheet in sheets if suits(sheet)]) or sheets
    if len(sheets) != 1:
        choices = listing([sheet.name for sheet in sheets] or names, most=20)
        raise InputError(f"{file_name} has several sheets that could hold the table: {choices}. Choose with --sheet.")
    return sheets[0]


def _has_any_column(sheet: CalamineSheet, expected: Expected) -> bool:
    # Found without the expected names, which a sheet that describes the columns mentions too.
    header = find_header(_first_rows(sheet, ROWS_SEARCHED), Expected(), None)
    return bool(match_names(expected.names, header.names or []))

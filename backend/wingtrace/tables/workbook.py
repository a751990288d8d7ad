"""Reads the sheets of a spreadsheet as tables of text."""

import re
import zipfile
from datetime import datetime, time, timedelta

from python_calamine import CalamineError, CalamineWorkbook

from wingtrace.errors import InputError
from wingtrace.tables.delimited import read_delimited
from wingtrace.tables.sources import Source
from wingtrace.tables.table import POSITIONS, NotATable, TextTable, Wanted, check_size, find_header, is_header, table_of


def read_tables(source: Source, wanted: Wanted = POSITIONS) -> list[TextTable]:
    """The tables in a spreadsheet or a text file."""
    return read_workbook(source, wanted) if source.is_workbook() else [read_delimited(source, wanted=wanted)]


def sheets_of(source: Source) -> dict[str, list[list[str]]]:
    _check_extent(source)
    try:
        with source.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            return {
                name: [
                    [_text(cell) for cell in row]
                    for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
                ]
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise NotATable(f"the spreadsheet cannot be opened ({error}). Save it again as xlsx or CSV.") from error


def read_workbook(source: Source, wanted: Wanted) -> list[TextTable]:
    """Every sheet with the wanted headings, or else the longest sheet."""
    sheets = sheets_of(source)
    names = [name for name, rows in sheets.items() if any(is_header(row, wanted) for row in rows[:200])]
    names = names or [max(sheets, key=lambda name: len(sheets[name]))]
    return [table_of(sheets[name], find_header(sheets[name][:200], wanted), name) for name in names]


def _check_extent(source: Source) -> None:
    """A sheet is read as a full rectangle, so one stray cell far to the right could fill the memory."""
    if not zipfile.is_zipfile(source.path):
        return
    with zipfile.ZipFile(source.path) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                try:
                    letters = set(re.findall(rb'<c r="([A-Z]{3})\d+"[^>/]*>', archive.read(name)))
                except zipfile.BadZipFile as error:
                    raise InputError("the spreadsheet is damaged. Save or copy it again.") from error
                for a, b, c in letters:
                    check_size(0, (a - 64) * 676 + (b - 64) * 26 + c - 64)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    if isinstance(cell, timedelta) and timedelta(0) <= cell < timedelta(days=1):
        cell = (datetime.min + cell).time()
    if isinstance(cell, datetime | time):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else str(cell)

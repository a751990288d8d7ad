"""Writes result tables for other programs."""

from pathlib import Path
from typing import IO

import polars as pl
import polars.selectors as cs
lazy import xlsxwriter

from wingtrace.errors import InputError
from wingtrace.tables.geometry import shapes_as_text
from wingtrace.tables.spreadsheet import escape, escape_name

_XLSX_ROWS = 1_048_575
_XLSX_CELL_CHARACTERS = 32_767


class _EveryDigit(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).upper()


def plain_text(table: pl.LazyFrame) -> pl.LazyFrame:
    return table.with_columns((cs.enum() | cs.categorical()).cast(pl.String))


def for_spreadsheets(table: pl.LazyFrame) -> pl.LazyFrame:
    """Text that cannot run as a formula, and empty text as an empty cell."""
    table = plain_text(shapes_as_text(table))
    return table.with_columns(escape(cs.string().as_expr()).replace("", None)).rename(escape_name)


def iso_times(table: pl.LazyFrame) -> pl.LazyFrame:
    return table.with_columns(iso_time(cs.datetime().as_expr()))


def iso_time(time: pl.Expr) -> pl.Expr:
    return time.dt.convert_time_zone("UTC").dt.replace_time_zone(None).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")


def has_microseconds(time: pl.Expr) -> pl.Expr:
    """Whether milliseconds would lose anything."""
    return (time.dt.nanosecond() % 1_000_000 != 0).any()


def write_csv(table: pl.LazyFrame, path: Path | IO[bytes]) -> None:
    iso_times(for_spreadsheets(table)).sink_csv(path)


def write_xlsx(table: pl.LazyFrame, path: Path) -> None:
    if table.select(pl.len()).collect().item() > _XLSX_ROWS:
        raise InputError(f"A spreadsheet holds at most {_XLSX_ROWS:,} rows, and this table has more. Download the CSV.")
    rows = iso_times(for_spreadsheets(table)).collect()
    for column in rows.select(cs.string()):
        if (column.str.len_chars() > _XLSX_CELL_CHARACTERS).any():
            raise InputError(
                f"A spreadsheet's cell holds at most {_XLSX_CELL_CHARACTERS:,} characters, and '{column.name}' has "
                "more. Download the CSV."
            )
    rows = rows.with_columns(cs.by_dtype(pl.Float32).cast(pl.String).cast(pl.Float64))  # 0.1, not 0.10000000149
    settings = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, settings | {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # or {=1+1} would run
        sheet.add_write_handler(float, lambda sheet, row, at, x, *_: sheet.write_number(row, at, _EveryDigit(x)))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, rows.columns)
        for number, row in enumerate(rows.iter_rows(), 1):
            sheet.write_row(number, 0, row)

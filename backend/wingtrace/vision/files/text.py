"""What the readers here share: text, bare grids of numbers, named columns, and files that only lie beside the data."""

import csv
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chardet
import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.arrays import Floats
from wingtrace.errors import InputError, listed, reading
from wingtrace.tables.delimited import ENCODINGS
from wingtrace.tables.names import bare, words
from wingtrace.tables.numbers import MISSING, blank_missing, to_float
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable, TextTable, Wanted
from wingtrace.tables.workbook import read_tables, sheets_of
from wingtrace.vision.files.options import METRES, Unit

_HEAD_BYTES = 1 << 16
FRAME = "frame(number|num|no|nr|id|idx|index)?"
SECONDS = "(time|t)(s|secs?|seconds)?|seconds"

_UNITS: dict[Unit, str] = {
    "m": "m|met(re|er)s?",
    "cm": "cm|centimet(re|er)s?",
    "mm": "mm|millimet(re|er)s?",
    "ft": "ft|feet|foot",
    "in": "in|inch(es)?",
}
UNIT = f"({'|'.join(_UNITS.values())})"


def read_each[T](sources: Sequence[Source], read: Callable[[Source], T], what: str) -> dict[Source, T]:
    """In a folder or a zip, files of another kind are passed over."""
    found = {}
    for source in sources:
        try:
            with reading(source.name):
                found[source] = read(source)
        except NotATable:
            if not source.bundled:
                raise
    if not found:
        raise InputError(f"None of these files holds {what}: {listed([one.name for one in sources])}.")
    return found


def head_text(source: Source) -> str:
    return source.head(_HEAD_BYTES).decode(_encoding(source), errors="replace")


def text_of(source: Source, most: int = limits.CAMERA_FILE_BYTES) -> str:
    encoding = _encoding(source)
    if source.path.stat().st_size > most:
        error = NotATable if most == limits.CAMERA_FILE_BYTES else InputError
        raise error(f"it is larger than {most / 1e6:g} MB, which is the limit for a file of its kind.")
    return source.path.read_text(encoding, errors="replace")


def head_rows(source: Source) -> list[list[str]]:
    if source.is_workbook():
        return rows_of(source)[:50]
    return _split(re.split("\r\n|\r|\n", head_text(source), maxsplit=50)[:50])


def rows_of(source: Source, most: int = limits.CAMERA_FILE_BYTES) -> list[list[str]]:
    """A row for each line. Unlike a table it keeps rows of empty cells, which are frames in DLTdv's files."""
    if source.is_workbook():
        return [[cell.strip() for cell in row] for row in max(sheets_of(source).values(), key=len)]
    return _split(text_of(source, most).split("\n"))


def _encoding(source: Source) -> str:
    head = source.head(_HEAD_BYTES)
    encoding = "utf-8" if head.isascii() and b"\0" not in head else None
    encoding = encoding or chardet.detect(head, include_encodings=ENCODINGS)["encoding"]
    if not head or not encoding or re.search("[\0-\x08]", head[:512].decode(encoding, errors="replace")):
        raise NotATable("it is empty, or is not text. Export or copy it again.")
    return encoding


def _split(lines: list[str]) -> list[list[str]]:
    lines = ["" if line.startswith("sep=") else unicodedata.normalize("NFKC", line) for line in lines]
    sample = [line for line in lines[:200] if line.strip() and not line.startswith("#")]
    # Commas come last, as they can be decimal marks.
    separator = next((one for one in "\t;|," if 2 * sum(one in line for line in sample) > len(sample)), " ")
    try:
        split = (next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), []) for line in lines)
        return [[cell.strip() for cell in row] for row in split]
    except csv.Error as error:
        raise NotATable("a line runs on without separators. Save it again as CSV.") from error


def is_numeric(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell]
    return bool(cells) and all(cell in MISSING or re.fullmatch(r"[-+−]?[.,]?\d[\d.,eE+-]*", cell) for cell in cells)


@dataclass(frozen=True)
class Numbers:
    names: list[str]
    """Empty without a header."""
    values: Floats
    """NaN where a cell is empty."""


def numbers_in(
    rows: Sequence[Sequence[str]], is_header: Callable[[Sequence[str]], bool] = lambda row: False
) -> Numbers:
    first = next((index for index, row in enumerate(rows) if is_numeric(row) and len(row) > 1), None)
    if first is None:
        raise NotATable("it has no rows of numbers. Export it again.")
    header = next((index for index in range(first) if is_header(rows[index])), None)
    start = max((index + 1 for index in range(first) if any(rows[index])), default=0)
    if header is not None and any(re.search(r"\d", cell) for row in rows[header + 1 : start] for cell in row):
        start = header + 1  # a faulty first row is not one of units
    data = [(line, row) for line, row in enumerate(rows[start:], start + 1) if row and not row[0].startswith("# ")]
    # An empty row is a frame in which nothing is seen, unless it follows a title or the file writes NaN for that.
    if any("NaN" in row for _, row in data):
        data = [(line, row) for line, row in data if set(row) - {"", "-"}]
    elif start and header is None:
        data = [(line, row) for line, row in data if line > first]
    names = list(rows[header]) if header is not None else []
    width = max(
        max((index + 1 for index, cell in enumerate(row) if cell), default=0)
        for row in ([names] if names else [row for _, row in data])
    )
    for line, row in data:
        if any(row[width:]) or (len(row) < width and any(row)):
            raise InputError(f"line {line} has {len(row)} fields where others have {width}. Mend or export it again.")
    text = pl.Series([cell for _, row in data for cell in (row[:width] if any(row) else [""] * width)], dtype=pl.String)
    lines = pl.Series(np.repeat([line for line, _ in data], width))
    return Numbers(names[:width], _floats(text.replace("", None), lines).to_numpy().reshape(-1, width))


def table_in(source: Source, has_headings: Callable[[Sequence[str]], bool], needs: str) -> TextTable:
    tables = read_tables(source, Wanted(has_headings))
    table = tables[0]
    if not has_headings(table.cells.columns):
        raise NotATable(f"it needs {needs}, and has the columns {listed(table.cells.columns)}.")
    if len(tables) > 1:
        raise InputError(f"several sheets hold such a table: {listed([str(one.sheet) for one in tables])}. Keep one.")
    if len(faulty := table.faults.is_not_null().arg_true()):
        raise InputError(f"line {table.lines[faulty[0]]} has {table.faults[faulty[0]]}. Mend or remove it.")
    return table


def column_like(names: Sequence[str], pattern: str) -> str | None:
    found = [name for name in names if re.fullmatch(pattern, bare(name))]
    return min(found, key=len, default=None)


def floats(table: TextTable, column: str) -> pl.Series:
    return _floats(table.cells[column], table.lines).alias(column)


def filled(table: TextTable, values: pl.Series, needed: pl.Series) -> pl.Series:
    if len(empty := (values.is_null() & needed).arg_true()):
        raise InputError(f"line {table.lines[empty[0]]} has no '{values.name}'. Fill it in, or remove the line.")
    return values


def frames(table: TextTable, column: str) -> pl.Series:
    values = floats(table, column)
    if len(odd := ((values != values.round()) | (values.abs() > 1e12)).arg_true()):
        raise InputError(f"line {table.lines[odd[0]]} has the frame {values[odd[0]]}. Give whole numbers.")
    return values.cast(pl.Int64)


def seconds(table: TextTable, column: str) -> pl.Series:
    label = words(table.label(column))
    if other := {"min", "minutes", "h", "hours", "frames", "us", "μs"} & set(label):
        raise InputError(f"its times are in '{min(other)}'. Give seconds, or a column called frame.")
    return floats(table, column) / (1000 if {"ms", "msec", "milliseconds"} & set(label) else 1)


def unit_in(text: str) -> Unit | None:
    """The last one named, so that "distance in cm" is not in inches."""
    if other := {"yd", "yard", "yards", "km", "um", "μm", "px", "pixel", "pixels"} & set(words(text)):
        raise InputError(f"it has lengths in the unit '{min(other)}'. Convert them to one of: {', '.join(METRES)}.")
    named = [unit for word in words(text) for unit, spelt in _UNITS.items() if re.fullmatch(spelt, word)]
    return named[-1] if named else None


def metres(table: TextTable, column: str, default: Unit | None = None) -> pl.Series:
    return floats(table, column) * METRES[unit_in(table.label(column)) or default or "m"]


def _floats(text: pl.Series, lines: pl.Series) -> pl.Series:
    text = blank_missing(text)
    values = to_float(text)
    if len(odd := (values.is_null() & text.is_not_null()).arg_true()):
        raise InputError(f"line {lines[odd[0]]} has '{text[odd[0]]:.40}' where a number belongs. Mend or empty it.")
    commas = text.str.contains(",", literal=True).fill_null(False)
    if commas.any():
        # 1,024 among numbers like 980 is no decimal.
        grouped = text.filter(commas).str.contains(r"^-?[1-9]\d?,\d{3}$").all() and (values.abs() >= 100).any()
        if grouped or text.str.contains(".", literal=True).any():
            at = commas.arg_true()[0]
            raise InputError(
                f"line {lines[at]} has '{text[at]}' among numbers without decimal commas. Write them all the same "
                "way, without separators of thousands."
            )
    return values

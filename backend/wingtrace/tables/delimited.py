"""Reads delimited text, keeping every row's line number."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import chardet
import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from wingtrace import limits
from wingtrace.errors import InputError
from wingtrace.tables.sources import Source
from wingtrace.tables.table import (
    FAULT,
    LINE,
    POSITIONS,
    TOO_SHORT,
    Header,
    NotATable,
    Rows,
    TextTable,
    Wanted,
    check_size,
    find_header,
    frame_of,
    is_header,
    name_columns,
    table_of,
    tidy,
)

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932"]
_SAMPLE_BYTES = 1 << 23
_SAMPLE_LINES = 200
_SEPARATORS = ",;\t| "


def read_delimited(
    source: Source, separator: str | None = None, header: Header | None = None, wanted: Wanted = POSITIONS
) -> TextTable:
    """Read a text table. A logger's reader gives the `separator` and `header` that its files leave unsaid."""
    if source.path.stat().st_size > limits.TABLE_BYTES:
        raise InputError(f"it is larger than {limits.TABLE_BYTES / 1e9:g} GB, the limit for a table. Split it.")
    encoding, lines = _sample(source)
    separator = separator or _find_separator(lines, wanted)
    rows = _split(lines, separator)
    header = header or find_header(rows, wanted)
    try:
        # Arrow's parser is much the faster, but takes neither runs of spaces nor a space before a quote.
        if separator == " " or any(re.search(f'[{separator}] +"[^"]+"', line) for line in lines):
            with source.path.open(encoding=encoding) as stream:
                return table_of(_split(stream, separator), header)
        width = max(len(header.names), _usual_width(rows[header.first_row :])[0])
        return name_columns(_parse(source, encoding, separator, header.first_row, width), header)
    except (UnicodeError, pa.ArrowInvalid) as error:
        if "straddl" in str(error):
            raise InputError("a quotation mark is never closed, or a line has no end. Mend the file.") from error
        raise InputError("part of it is not readable text. Save it again as CSV UTF-8.") from error


def first_rows(source: Source, wanted: Wanted = POSITIONS) -> Rows:
    _, lines = _sample(source)
    return _split(lines, _find_separator(lines, wanted))


def _sample(source: Source) -> tuple[str, list[str]]:
    head = source.head(_SAMPLE_BYTES)
    encoding = chardet.detect(head, max_bytes=_SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    text = head[: 1 << 20].decode(encoding, errors="replace")
    if not text.strip():
        raise NotATable("the file is empty. Export or copy it again.")
    if len(re.findall("[\0-\x08\x0e-\x1f]", text[:512])) > 2 or head.startswith((b"%PDF", b"BZh", b"GRIB")):
        raise NotATable(
            "it is not a table of text. Give CSV, xlsx, GPX, NetCDF or GIS files, plain, gzipped or zipped."
        )
    if re.match(r'\s*(<[?!a-z]|[{\[]\s*["{])', text) and not re.match(r"<\w+>[,;\t]", text):
        raise NotATable("it is XML, JSON or a web page of a kind that is not read. Export it as CSV or GPX.")
    return encoding, re.split("\r\n|\r|\n", text, maxsplit=_SAMPLE_LINES)[:_SAMPLE_LINES]


def _split(lines: Iterable[str], separator: str) -> list[list[str]]:
    """Split each line alone, so that a stray quote in a title cannot swallow the lines below it."""
    trim = "\r\n"
    if separator == " ":
        trim, lines = " \r\n", _with_whole_timestamps(list(lines))
    try:
        return [next(csv.reader([line.strip(trim)], delimiter=separator, skipinitialspace=True), []) for line in lines]
    except csv.Error as error:
        raise NotATable("a line runs on without separators. Give a table with one fix on each line.") from error


def _with_whole_timestamps(lines: list[str]) -> list[str]:
    """Quote "2021-06-01 10:00" where spaces separate the fields, unless the header has a date and a time apart."""
    if any(re.search(r"(?i)date\S*\s+\S*time", line) for line in lines[:20]):
        return lines
    return [re.sub(r"(?<!\S)(\d+[-/.]\d+[-/.]\d+ \d+:[\d:.]+)(?!\S)", r'"\1"', line) for line in lines]


def _find_separator(lines: list[str], wanted: Wanted) -> str:
    def fitness(separator: str) -> tuple[bool, bool, int, int]:
        rows = _split(lines, separator)
        width, count = _usual_width(rows)
        headed = any(is_header(row, wanted) for row in rows)
        return headed, separator != " " and (headed or width >= 3), count * (width >= 3), width

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    if any(score[1] for score in scores.values()):
        del scores[" "]
    return max(scores, key=lambda separator: scores[separator])


def _usual_width(rows: Rows) -> tuple[int, int]:
    """The commonest number of fields, and how many rows have it."""
    return next(iter(Counter(len(row) for row in rows if row).most_common(1)), (0, 0))


def _parse(source: Source, encoding: str, separator: str, skip: int, width: int) -> pl.DataFrame:
    check_size(0, width)
    names = [str(index) for index in range(width)]
    ragged: dict[int, str] = {}

    def keep(row: Any) -> str:
        ragged[row.number] = row.text
        return "skip"

    def numbered(cells: pl.DataFrame, first: int) -> pl.DataFrame:
        lines = pl.int_range(first, first + len(cells)).alias(LINE)
        return tidy(cells).with_columns(pl.lit(None, pl.String).alias(FAULT), lines)

    batches = [numbered(pl.DataFrame(schema=dict.fromkeys(names, pl.String)), 0)]
    count = 0
    with source.path.open("rb") as stream:
        try:
            for batch in arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    skip_rows=skip, column_names=names, use_threads=False, block_size=1 << 23, encoding=encoding
                ),
                arrow_csv.ParseOptions(
                    delimiter=separator, ignore_empty_lines=False, newlines_in_values=True, invalid_row_handler=keep
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ):
                batches.append(numbered(pl.DataFrame(batch), skip + 1 + count))
                check_size((count := count + batch.num_rows) + len(ragged), width)
        except pa.ArrowInvalid as error:
            if not re.search("Empty CSV file|Could not skip initial", str(error)):  # a header and nothing more
                raise
    frame = pl.concat(batches)
    if ragged:
        frame = _with_ragged_rows(frame, ragged, skip, separator, width)
    return _number_lines(frame, names, separator)


def _with_ragged_rows(
    frame: pl.DataFrame, ragged: dict[int, str], skip: int, separator: str, width: int
) -> pl.DataFrame:
    """Put back the rows that have too few or too many fields.

    A short row is sound where the last column is often left empty. Elsewhere its fields may have shifted or been cut.
    """
    # A row that spans lines stays in one piece, for _number_lines to judge.
    rows = [[text] if re.search("[\r\n]", text) else _split([text], separator)[0] for text in ragged.values()]
    short = np.array([len(row) < width and any(map(str.strip, row)) for row in rows])
    total = len(frame) + len(rows)
    numbers = np.array(list(ragged))
    optional = short.sum() + frame[str(width - 1)].null_count() >= max(2, 0.05 * total)
    cut = short & (not optional or (numbers == skip + total) & (short.sum() == 1))
    extra = frame_of(rows, width).with_columns(
        pl.when(pl.Series(cut)).then(pl.lit(TOO_SHORT)).otherwise(FAULT).alias(FAULT), pl.Series(LINE, numbers)
    )
    others = pl.Series(LINE, np.delete(np.arange(skip + total + 1), numbers)[skip + 1 :])
    return pl.concat([frame.with_columns(others), extra]).sort(LINE)


def _number_lines(frame: pl.DataFrame, names: list[str], separator: str) -> pl.DataFrame:
    """Turn row numbers into line numbers, which run ahead where quoted text holds line breaks."""
    broken = [name for name in names if frame[name].str.contains("[\r\n]").any()]
    if not broken:
        return frame
    breaks = pl.sum_horizontal(pl.col(broken).str.count_matches("\r\n|\r|\n"))
    frame = frame.with_columns(pl.col(LINE) + (breaks.cum_sum() - breaks).cast(pl.Int64))
    holds_rows = pl.col(broken).str.contains(f"[\r\n](?:[^\r\n{separator}]*[{separator}]){{{max(2, len(names) - 1)}}}")
    swallowing = frame.filter(pl.any_horizontal(holds_rows))
    if len(swallowing):
        raise InputError(
            f"line {swallowing[LINE][0]} opens a quotation mark that it does not close, which hides the rows below. "
            "Remove or close it."
        )
    return frame

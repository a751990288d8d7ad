"""The Movebank CSV that Wingtrace writes, as the table that it was written from."""

import re
from dataclasses import replace

import polars as pl

from wingtrace.errors import InputError
from wingtrace.tables.delimited import read_delimited
from wingtrace.tables.sources import Source
from wingtrace.tables.table import TextTable
from wingtrace.trajectory import movebank
from wingtrace.trajectory.tracks import COLUMNS

NAME = "Movebank"


def recognises(source: Source) -> bool:
    return bool(re.match(re.escape(",".join(movebank.HEADER + COLUMNS[4:-1])).encode() + rb"[,\r\n]", source.head()))


def read(source: Source) -> TextTable:
    table = read_delimited(source, ",")
    # Movebank's columns say whether a fix is left out, as they may have been edited since. Ours says why.
    hidden = pl.lit(movebank.flags(table))
    columns = {old: pl.col(new) for old, new in movebank.NAMES.items()}
    columns["flag"] = pl.when(hidden.is_not_null()).then(pl.coalesce(movebank.FLAG_TEXT, hidden))
    columns |= {
        name.removeprefix(movebank.SET_ASIDE): pl.col(name) for name in table.cells.columns[len(movebank.HEADER) :]
    }
    if absent := [name for name in COLUMNS if name not in columns]:
        raise InputError(f"its column '{absent[0]}' is missing. Export it again.")
    cells = table.cells.select(columns[name].alias(name) for name in dict.fromkeys(COLUMNS + list(columns)))
    return replace(table, cells=cells, units={"time": "UTC"})

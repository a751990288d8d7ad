"""Reads paths: a table with a row for each position, or DLTdv's xyzpts."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from wingtrace.errors import InputError
from wingtrace.tables.names import bare
from wingtrace.tables.numbers import typed, uses_decimal_comma
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files import dltdv, text
from wingtrace.vision.files.options import METRES, PathOptions, ask_fps
from wingtrace.vision.files.text import FRAME, SECONDS, UNIT, column_like
from wingtrace.vision.paths import FlightPaths, joined

PATH = "path(id|name)?"
_OTHER_NAMES = ("(track|trajectory|flight)(id)?", "(individual|animal|bat)(id)?", "id")
_TIME = f"({SECONDS})(ms)?"
_APART = "Each file is taken as a recording with its own clock. If they were filmed at once, set recordings=one."
_TOGETHER = "The files are taken as animals that were filmed at once. If they were not, set recordings=each."


def names_paths(names: Sequence[str]) -> bool:
    return all(column_like(names, pattern) for pattern in (f"x{UNIT}?", f"y{UNIT}?", f"{FRAME}|{_TIME}"))


def read_paths(sources: Sequence[Source], options: PathOptions) -> FlightPaths:
    # A result's folder has other tables with positions in them, and DLTdv's files come in sets.
    own = [one for one in sources if one.bundled and one.stem == "paths"]
    is_result = len(own) == 1 and any(one.name.endswith("provenance.json") for one in sources)
    parts = {one: dltdv.part_of(one)[1] for one in sources}
    sources = own if is_result else [one for one in sources if parts[one] in ("", "xyzpts")] or sources
    notes: list[str] = []
    tables = text.read_each(sources, lambda source: _read(source, options, notes), "paths")
    crowded = any(table["path"].n_unique() > 1 for table in tables.values())
    apart = len(tables) > 1 and (options.recordings == "each" if options.recordings else crowded)
    stems = [source.stem for source in tables]
    names = stems if len(set(stems)) == len(stems) else [source.name for source in tables]
    paths = joined(list(zip(names, tables.values(), strict=True)), apart)
    if len(tables) > 1 and not options.recordings:
        notes.append(_APART if apart else _TOGETHER)
    return replace(paths, notes=notes + paths.notes)


def _read(source: Source, options: PathOptions, notes: list[str]) -> pl.DataFrame:
    rows = text.head_rows(source)
    is_bare = dltdv.is_bare(rows) and (not source.bundled or "pts" in source.stem.lower())
    if any(map(dltdv.names_xypts, rows)):
        raise NotATable("it is of 2D points. Give the xyzpts file, or import this one as points.")
    if is_bare or any(map(dltdv.names_xyzpts, rows)):
        table = dltdv.read_xyzpts(source)
        scaled = pl.col("x", "y", "z") * METRES[options.unit or "m"]
        table = table.select("path", _times(table["frame"], options), scaled, "frame")
    else:
        table = _read_table(source, options, notes)
    if table.is_empty():
        raise InputError("it has no positions. Export it again.")
    table = table.unique(maintain_order=True)
    for part in ("pair", "recording"):
        overlap = table.select(pl.struct("path", "time_s").is_duplicated().any()).item()
        if part in table.columns and overlap:
            table = table.with_columns(path=pl.concat_str(part, "path", separator=" ", ignore_nulls=True))
            notes.append(
                f"The {part}s of {source.stem} use the same names for their paths, so each name starts with its "
                f"{part}'s."
            )
    if len(twice := table.filter(pl.struct("path", "time_s").is_duplicated())):
        raise InputError(
            f"the path '{twice['path'][0]}' has two positions at {twice['time_s'][0]:g} s. Give each animal its own "
            "name in a column called path, and write times with enough decimals."
        )
    return table


def _times(frames: pl.Series, options: PathOptions) -> pl.Series:
    if not options.fps:
        raise ask_fps("it has frames and no times")
    return (frames / options.fps).alias("time_s")


def _read_table(source: Source, options: PathOptions, notes: list[str]) -> pl.DataFrame:
    table = text.table_in(source, names_paths, "the columns path, time_s (or frame), x, y and, in 3D, z")
    names = table.cells.columns
    axes = {axis: name for axis in "xyz" if (name := column_like(names, f"{axis}{UNIT}?"))}
    stated = next((unit for name in axes.values() if (unit := text.unit_in(table.label(name)))), None)
    positions = {axis: text.metres(table, name, stated or options.unit) for axis, name in axes.items()}
    if "z" in positions and positions["z"].is_null().all():
        del positions["z"]
    placed = pl.DataFrame(positions).select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    if not placed.all():
        notes.append(f"{(~placed).sum():,} rows of {source.stem} have no whole position, and are left out.")
    time, frame = column_like(names, "times") or column_like(names, _TIME), column_like(names, FRAME) or ""
    if time and frame and table.cells[time].str.contains(":", literal=True).any():
        time = None
    when = text.filled(table, text.seconds(table, time) if time else text.frames(table, frame), placed)
    who = next((name for pattern in (PATH, *_OTHER_NAMES) if (name := column_like(names, pattern))), None)
    path = text.filled(table, table.cells[who], placed).str.normalize("NFC") if who else source.stem
    if who and len(placed) > 1 and re.fullmatch("(?i)total|sum|mean|average", table.cells[who][-1] or ""):
        raise InputError(f"line {table.lines[-1]} is a row of totals, and no position. Remove it.")
    labels = {column_like(names, f"{label}(id)?"): label for label in ("pair", "recording")}
    used = {who, time, *axes.values()}
    others = {name: table.cells[name] for name in names if name not in used and bare(name) not in ("path", "times")}
    kept = {
        labels.get(name, name): cells if name in labels else typed(cells, uses_decimal_comma(cells))
        for name, cells in others.items()
    }
    columns = {"path": path, "time_s": when if time else _times(when, options), **positions}
    return pl.DataFrame(columns | {name: cells for name, cells in kept.items() if name not in columns}).filter(placed)

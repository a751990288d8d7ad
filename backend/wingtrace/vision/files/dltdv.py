"""DLTdv's and Argus's files of points, which have a row for each frame and columns for each point."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError, Question
from wingtrace.tables.sources import Source
from wingtrace.vision.files.argus import Rows
from wingtrace.vision.files.text import FRAME, column_like, is_numeric, numbers_in, rows_of

_XY = re.compile(r"(?i)#?\s*(.+?)[\W_]*cam[\W_]*(\d+)[\W_]*([xy])")
_XYZ = re.compile(r"(?i)#?\s*(.+?)[\W_]+([xyz])")


@dataclass(frozen=True)
class Cells:
    """Those that hold a value."""

    names: list[str]
    width: int
    rows: Ints
    columns: Ints
    values: Floats


def names_xypts(names: Sequence[str]) -> bool:
    return sum(bool(_XY.fullmatch(name)) for name in names) >= 2


def names_xyzpts(names: Sequence[str]) -> bool:
    points = sum(bool(_XYZ.fullmatch(name)) for name in names)
    return points >= max(3, sum(map(bool, names)) - 2) and not names_xypts(names)


def names_companion(names: Sequence[str]) -> bool:
    return any(names) and all(re.search("(?i)(offset|dltres)$", name) for name in names if name)


def part_of(source: Source) -> tuple[str, str]:
    """The trial that a file's name says it belongs to, and which of the trial's files it is."""
    path = PurePosixPath(source.name)
    found = re.fullmatch(r"(?i)(.*?)[\W_]*(xypts|xyzpts|xyzres|xyzCI|offsets)", path.stem)
    return (str(path.parent / found[1]), found[2].lower()) if found else (source.name, "")


def is_bare(rows: Rows) -> bool:
    """Numbers with at most a title above them."""
    first = next((row for row in rows if sum(map(bool, row)) > 1), None)
    return first is not None and is_numeric(first)


def read_xypts(source: Source, cameras: int | None) -> pl.DataFrame:
    """frame, camera, point, u, v. Argus writes zeros for what is not seen."""
    cells = _cells(source)
    labels = [found.groups() if (found := _XY.fullmatch(name)) else None for name in cells.names]
    if not labels:
        possible = [n for n in range(2, limits.CAMERAS + 1) if cells.width % (2 * n) == 0]
        if not possible and cells.width != 2:
            raise InputError(f"it has no headings, and {cells.width} columns are not an x and a y for each camera.")
        cameras = cameras or (possible[0] if len(possible) == 1 else None if possible else 1)
        if not cameras or cells.width % (2 * cameras):
            choices = {str(n): f"{n} cameras, {cells.width // (2 * n)} of each one's points" for n in possible}
            raise Question(f"it has {cells.width} columns and no headings. How many cameras?", "cameras", choices)
        labels = [(f"pt{n // 2 // cameras + 1}", str(n // 2 % cameras + 1), "xy"[n % 2]) for n in range(cells.width)]
    table = _long(cells, labels, ["point", "camera"], "xy").filter((pl.col("x") != 0) | (pl.col("y") != 0))
    return table.select("frame", pl.col("camera").cast(pl.Int64).cast(pl.String), "point", u="x", v="y")


def read_xyzpts(source: Source) -> pl.DataFrame:
    """path, frame, x, y, z."""
    cells = _cells(source)
    if not cells.names and (cells.width % 3 or part_of(source)[1] == "xypts"):
        raise InputError("it has no headings, and is not an x, a y and a z for each point. Give the xyzpts file.")
    labels = [found.groups() if (found := _XYZ.fullmatch(name)) else None for name in cells.names]
    labels = labels or [(f"pt{n // 3 + 1}", "xyz"[n % 3]) for n in range(cells.width)]
    return _long(cells, labels, ["path"], "xyz")


def offsets_note(source: Source) -> list[str]:
    """The rows of an xypts file are already matched by these offsets, to the nearest frame."""
    cells = _cells(source)
    used = {
        int(column) + 1: cells.values[(cells.columns == column) & (cells.values != 0)] for column in set(cells.columns)
    }
    offsets = [f"{np.median(values):+g} for camera {camera}" for camera, values in sorted(used.items()) if len(values)]
    note = "Frames are the file's rows, in which the cameras are already matched. A video's own frame is that"
    return [f"{note} {', '.join(offsets)}."] if offsets else []


def _cells(source: Source) -> Cells:
    rows = rows_of(source, limits.WIDE_FILE_BYTES)
    if header := next((row for row in rows[:50] if names_xypts(row) or names_xyzpts(row)), None):
        others = [n for n, name in enumerate(header) if name and not (_XY.fullmatch(name) or _XYZ.fullmatch(name))]
        if notes := {n for n in others if not column_like([header[n]], FRAME)}:
            rows = [[cell for n, cell in enumerate(row) if n not in notes] for row in rows]
    grid = numbers_in(rows, lambda row: names_xypts(row) or names_xyzpts(row) or names_companion(row))
    values = grid.values
    # A sparse file has a title, then the counts of its rows, columns and entries, and then those entries.
    if not grid.names and values.shape[1] == 3 and not is_numeric(rows[0]) and not (values[:, :2] % 1).any():
        (height, width, count), entries = values[0], values[1:]
        if count != len(entries) or not ((entries[:, :2] >= 1) & (entries[:, :2] <= [height, width])).all():
            raise InputError(f"it has {len(entries):,} of the {count:,.0f} entries that it lists. Export it again.")
        if width > limits.WIDE_FILE_COLUMNS:
            raise InputError(f"it has more than {limits.WIDE_FILE_COLUMNS:,} columns, which is the limit.")
        return Cells([], int(width), entries[:, 0].astype(int) - 1, entries[:, 1].astype(int) - 1, entries[:, 2])
    at_rows, at_columns = np.nonzero(~np.isnan(values))
    frames = at_rows
    if frame := column_like(grid.names, FRAME):  # someone has added it, perhaps to leave out rows
        if not ((stated := values[at_rows, grid.names.index(frame)]) % 1 == 0).all():
            raise InputError(f"its column '{frame}' is not a whole number in every row. Mend or remove it.")
        frames = stated.astype(int)
    return Cells(grid.names, values.shape[1], frames, at_columns, values[at_rows, at_columns])


def _long(cells: Cells, labels: Sequence[tuple[str, ...] | None], keys: list[str], axes: str) -> pl.DataFrame:
    known = [(column, *label[:-1], label[-1].lower()) for column, label in enumerate(labels) if label]
    columns = pl.DataFrame(known, schema=["column", *keys, "axis"], orient="row")
    if (columns.group_by(keys).agg(pl.col("axis").sort().str.join())["axis"] != axes).any():
        raise InputError(f"a point lacks one of its {len(axes)} columns, or has one twice. Export it again.")
    table = pl.DataFrame({"frame": cells.rows, "column": cells.columns, "value": cells.values}).join(columns, "column")
    wide = table.group_by("frame", *keys).agg(
        pl.col("value").filter(pl.col("axis") == axis).first().alias(axis) for axis in axes
    )
    return wide.drop_nulls().sort(*keys, "frame")

"""Sorts a heap of dropped files into datasets: the tracks together, the videos too, and each grid product apart."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from wingtrace.analysis.contract import Kind
from wingtrace.environment.netcdf import gridded_variables
from wingtrace.environment.netcdf_file import open_netcdf
from wingtrace.environment.variables import partner_names
from wingtrace.errors import InputError
from wingtrace.process.shapes import SIDECARS, shape_format
from wingtrace.saved_model import is_model
from wingtrace.tables.delimited import first_rows
from wingtrace.tables.names import AXIS_WORDS, axis_columns, axis_rank, bare, names_a_position
from wingtrace.tables.numbers import to_float
from wingtrace.tables.sources import Source
from wingtrace.tables.table import TextTable, Wanted, find_header, table_of
from wingtrace.tables.time_columns import find_time_columns
from wingtrace.tables.workbook import read_workbook
from wingtrace.trajectory.animal_table import names_an_animal
from wingtrace.trajectory.individuals import animal_columns, find_individual
from wingtrace.trajectory.positions import with_point_columns
from wingtrace.trajectory.readers import find_reader
from wingtrace.trajectory.sensors import has_a_time
from wingtrace.vision.files.looks import groups_of

_Key = tuple[Kind, tuple[str, ...]]
_TRACKS: _Key = ("tracks", ())


def sort_sources(sources: Sequence[Source]) -> list[tuple[Kind, list[Source]]]:
    """A file that fits nowhere stands alone, so that its error does not hold up the others."""
    groups: dict[_Key, list[Source]] = defaultdict(list)
    of_cameras = groups_of(sources)
    for source in sources:
        groups[of_cameras.get(source) or _key(source)].append(source)
    for kind, names in list(groups):  # v joins u
        for partner in (partner for name in names[:1] for partner in partner_names(name) if len(names) == 1):
            if (kind, names) in groups:
                groups[kind, names] += groups.pop((kind, (partner,)), [])
    return [(kind, group) for (kind, _), group in groups.items()]


def _key(source: Source) -> _Key:
    try:
        if is_model(source):
            return "model", (str(source.path),)
        if source.is_netcdf():
            with open_netcdf(source) as dataset:
                return "grid", tuple(sorted(variable.name for variable in gridded_variables(dataset)))
        if find_reader(source):
            return _TRACKS
        if shape_format(source) or PurePosixPath(source.name).suffix.lower() in SIDECARS:
            return "shapes", (
                source.name.split(".shp")[0]
                if ".shp" in source.name
                else str(PurePosixPath(source.name).with_suffix("")),
            )
        if source.is_workbook():
            table = read_workbook(source, Wanted(_is_known))[0]
        else:
            rows = first_rows(source, Wanted(_is_known))
            table = table_of(rows, find_header(rows, Wanted(_is_known)))
    except InputError:
        return "grid" if source.is_netcdf() else "tracks", ("unreadable", str(source.path))
    columns = tuple(table.cells.columns)
    if not names_a_position(with_point_columns(table).cells.columns):
        return _without_positions(table), ("unplaced", *columns)
    if not names_a_position(columns):
        return _TRACKS
    if _has_only_acceleration_axes(columns):
        return "sensors", columns
    return ("grid", columns) if _is_grid(table) else _TRACKS


def _is_known(names: Sequence[str]) -> bool:
    return names_a_position(names) or (has_a_time(names) and len(names) > 1) or names_an_animal(names)


def _without_positions(table: TextTable) -> Kind:
    """A table with about one row for each animal is of animals, and one with many rows in time is of sensors."""
    who = next(iter(animal_columns(table.cells.columns)), None)
    timed = has_a_time(table.cells.columns)
    if who and (not timed or table.cells[who].n_unique() > len(table.cells) / 2):
        return "animals"
    return "sensors" if timed else "tracks"


def _has_only_acceleration_axes(columns: Sequence[str]) -> bool:
    plain = {bare(name) for name in columns}
    return {"x", "y", "z"} <= plain and all(axis_rank(name, "lon") in (None, 2) for name in columns)


def _is_grid(table: TextTable) -> bool:
    """A grid's first rows go along a row of cells at one time, or stay in one cell from day to day."""
    lon, lat = (to_float(table.cells[axis_columns(table.cells.columns, axis)[0]]) for axis in AXIS_WORDS)
    placed = ((lon != 0) | (lat != 0)).fill_null(False) & (lat.abs() <= 90)
    rows = int(placed.sum())
    if (
        rows < 4
        or find_individual(table)
        or min(lon.filter(placed).n_unique(), lat.filter(placed).n_unique()) > rows / 2
    ):
        return False
    when = find_time_columns(table)
    if not when:
        return True
    times = when[0].text(table.cells).filter(placed)
    one_cell = lon.filter(placed).n_unique() * lat.filter(placed).n_unique() <= rows / 10
    return times.n_unique() <= rows / 4 or (one_cell and not times.str.contains(r":(0[1-9]|[1-9]\d)").any())

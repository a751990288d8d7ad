"""Tape measurements between cameras, as people type them."""

import re
from collections.abc import Sequence

from wingtrace.errors import InputError
from wingtrace.tables.names import bare, squash
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files.options import METRES, DistanceOptions, Unit
from wingtrace.vision.files.text import UNIT, column_like, read_each, rows_of, unit_in
from wingtrace.vision.inputs import Distances, Tape

_LENGTH = f"(dist(ance)?|length|tape|baseline)(in)?{UNIT}?|{UNIT}"
_CAMERA = "(cam(era)?)?(a|b|1|2|from|to)|(from|to|first|second)cam(era)?|cam(era)?"
_VALUE = re.compile(rf"(?i)([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*{UNIT}?")


def names_distances(names: Sequence[str]) -> bool:
    return len(_camera_columns(names)) == 2 and column_like(names, _LENGTH) is not None


def read_distances(sources: Sequence[Source], options: DistanceOptions) -> Distances:
    found = read_each(sources, lambda source: _read(source, options.unit), "distances between cameras")
    return Distances(tapes=[tape for tapes in found.values() for tape in tapes])


def _camera_columns(names: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(names) if re.fullmatch(_CAMERA, bare(name))]


def _read(source: Source, unit: Unit | None) -> list[Tape]:
    rows = [(line, row) for line, row in enumerate(rows_of(source), 1) if any(row)]
    rows = [(line, row) for line, row in rows if not row[0].startswith("#") or names_distances(row)]
    header = next((index for index, (_, row) in enumerate(rows) if names_distances(row)), None)
    if header is not None:
        names, start = rows[header][1], header + 1
        columns = [*_camera_columns(names), names.index(column_like(names, _LENGTH) or "")]
    else:
        cells = [[index for index, cell in enumerate(row) if cell] for _, row in rows]
        start = next((n for n, at in enumerate(cells) if len(at) == 3 and _VALUE.fullmatch(rows[n][1][at[2]])), -1)
        if start < 0 or any(len(at) > 3 for at in cells[start:]):
            raise NotATable("it needs the columns camera_a, camera_b and metres, as in cam1,cam2,12.95.")
        columns = cells[start]
        names = rows[start - 1][1] if start and cells[start - 1] == columns else []
        if names and {names[index] for index in columns[:2]} & {cell for _, row in rows[start:] for cell in row}:
            names, start = [], start - 1  # it names a camera, so it is a faulty row and no header
    unit = (unit_in(names[columns[2]]) if names else None) or unit
    units = column_like(names, "units?")
    tapes: list[Tape] = []
    for line, row in rows[start:]:
        row = row + [""] * (max(len(names), columns[2] + 1) - len(row))
        a, b, length = (row[index] for index in columns)
        if {a, b} <= {"", "-"} and not tapes and not re.search(r"\d", length):  # a row of units
            unit = unit_in(length) or unit
            continue
        if any(row[max(len(names), columns[2] + 1) :]):
            raise InputError(f"line {line} has more fields than the header. Write 12.95, not 12,95, between commas.")
        if not (value := _VALUE.fullmatch(length)) or not 0 < (number := float(value[1].replace(",", "."))) < 1e9:
            raise InputError(f"line {line} has '{length:.40}' where a distance belongs. Write it as 12.95 or 12.95 m.")
        if not a or not b or squash(a) == squash(b):
            raise InputError(f"line {line} does not name two cameras. Write it as cam1,cam2,12.95.")
        stated = value[2] or (row[names.index(units)] if units else "")
        if stated and not unit_in(stated):
            raise InputError(f"line {line} has the unit '{stated:.40}'. Use one of: {', '.join(METRES)}.")
        tapes.append(Tape(camera_a=a, camera_b=b, metres=number * METRES[unit_in(stated) or unit or "m"]))
    if not tapes:
        raise InputError("it has no distances. Add rows such as cam1,cam2,12.95.")
    return tapes

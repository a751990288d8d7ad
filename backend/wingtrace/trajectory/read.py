"""Reads logger files into one set of tracks."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import polars as pl

from wingtrace.errors import InputError, reading
from wingtrace.tables.names import find_column, names_a_position
from wingtrace.tables.sources import Source, local_sources, unpack
from wingtrace.tables.table import NotATable, TextTable, check_size
from wingtrace.tables.workbook import read_tables
from wingtrace.tables.zones import stated_zone
from wingtrace.trajectory import movebank
from wingtrace.trajectory.individuals import IMPOSSIBLE_MS
from wingtrace.trajectory.options import TrackOptions
from wingtrace.trajectory.order import settle
from wingtrace.trajectory.readers import find_reader
from wingtrace.trajectory.rows import Origin, named_columns, read_rows
from wingtrace.trajectory.tracks import FileReading, Tracks


def read_tracks(*paths: str | Path, **options: str) -> Tracks:
    """Read files, folders or archives, with the options of TrackOptions."""
    with TemporaryDirectory() as scratch:
        return read_sources(unpack(local_sources(paths), Path(scratch)), TrackOptions.model_validate(options))


def read_sources(
    sources: Sequence[Source], options: TrackOptions, progress: Callable[[float], None] = lambda done: None
) -> Tracks:
    parts = _read_files(sources, options, progress)
    if not parts.tracks:
        raise InputError(f"None of the files holds a track. {' '.join(parts.notes[:3])}")
    rejected = pl.concat(part.rejected for part in parts.tracks)
    readings = [reading for part in parts.tracks for reading in part.readings]
    _check_date_orders(readings)
    for later in readings[1:]:
        later.first_rows = []
    notes = _gather_notes(parts.tracks) + parts.notes
    fixes = pl.concat((part.fixes for part in parts.tracks), how="diagonal_relaxed")
    del parts
    if fixes.is_empty():
        reasons = ", ".join(f"{reason}: {n:,}" for reason, n in rejected["reason"].value_counts(sort=True).iter_rows())
        line, _, value, file = rejected.row(0)
        raise InputError(
            f"{file}: none of the {len(rejected):,} rows is a fix ({reasons}; line {line} has '{value or ''}'). "
            "Check that this is the logger's file of positions."
        )
    fixes = settle(movebank.separate_studies(fixes))
    return Tracks(fixes, rejected, readings, notes + _look_alike_names(fixes) + _speed_note(fixes))


class _Parts:
    def __init__(self) -> None:
        self.tracks: list[Tracks] = []
        self.notes: list[str] = []


def _read_files(sources: Sequence[Source], options: TrackOptions, progress: Callable[[float], None]) -> _Parts:
    """Among several files, an option that names a column applies to the files that have it."""
    parts = _Parts()
    named = named_columns(options)
    unmatched = dict(named)
    stems = Counter(source.stem for source in sources)
    in_utc = [source for source in sources if options.timezone and stated_zone(source.stem) == 0]
    in_utc *= len(in_utc) < len(sources)  # or the option would have been given for nothing
    parts.notes += [f"{one.name} was read as UTC, as its name says, unless it states a zone." for one in in_utc[:5]]
    rows = 0
    for index, source in enumerate(sources):
        progress(index / len(sources))
        with reading(source.name):
            try:
                for table, origin in _tables(source, animal_name(source, stems[source.stem] > 1)):
                    found = {option for option, name in named.items() if find_column(table.cells.columns, name)}
                    if source.bundled and not ({"lon", "lat"} & found or names_a_position(table.cells.columns)):
                        raise NotATable("it has no columns for longitude and latitude (give deployments as `animals`).")
                    if len(sources) > 1 and table.cells.is_empty():
                        parts.notes.append(f"{origin.file} was left out: it has no rows.")
                        continue
                    absent = dict.fromkeys(named.keys() - found) if len(sources) > 1 else {}
                    own = absent | ({"timezone": "UTC"} if source in in_utc else {})
                    check_size(rows := rows + len(table.cells), 0)
                    parts.tracks.append(read_rows(table, origin, options.model_copy(update=own)))
                    unmatched = {option: name for option, name in unmatched.items() if option not in found}
            except NotATable as error:
                if not source.bundled:
                    raise
                parts.notes.append(f"{source.name} was left out: {error.message.split('. ')[0].rstrip('.')}.")
    for option, name in unmatched.items():
        raise InputError(f"None of the files has a column '{name}'. Check the option '{option}'.")
    return parts


def _tables(source: Source, animal: str) -> Iterator[tuple[TextTable, Origin]]:
    if source.is_netcdf():
        raise NotATable("it is a NetCDF grid, not a track. Give it as a grid.")
    if reader := find_reader(source):
        yield reader.read(source), Origin(source.name, reader.NAME, animal)
        return
    tables = read_tables(source)
    for table in tables:
        if table.sheet and len(tables) > 1:
            yield table, Origin(f"{source.name}, sheet {table.sheet}", "Spreadsheet", table.sheet)
        else:
            yield table, Origin(source.name, "Spreadsheet" if table.sheet else "Delimited text", animal)


def animal_name(source: Source, stem_is_shared: bool) -> str:
    """Files of one name in several folders (A/gps.csv, B/gps.csv) are several animals."""
    folder = PurePosixPath(source.name).parent.name
    return unicodedata.normalize("NFC", f"{folder}/{source.stem}" if stem_is_shared and folder else source.stem)


def _gather_notes(parts: list[Tracks]) -> list[str]:
    """Each note once, with the files that it is about unless it is about all of them."""
    files = defaultdict(list)
    for part in parts:
        for note in part.notes:
            files[note].append(part.readings[0].file)
        if part.fixes.is_empty():
            files["No row is a fix."].append(part.readings[0].file)
    return [
        note if len(names) == len(parts) else f"{', '.join(names[:3])}{' and others' * (len(names) > 3)}: {note}"
        for note, names in files.items()
    ]


def _check_date_orders(readings: list[FileReading]) -> None:
    """One answer covers every file that leaves the order open, but two makes of logger may not agree."""
    for one in readings:
        if one.order_in_doubt and any(not other.order_in_doubt and other.columns != one.columns for other in readings):
            raise InputError(
                f"{one.file}: the order of day and month that you gave spreads its dates over months, and its "
                "columns differ from the other files', so it may use the other order. Import it apart from them."
            )


def _speed_note(fixes: pl.DataFrame) -> list[str]:
    share = (fixes["speed_ms"] > IMPOSSIBLE_MS).mean()
    if not isinstance(share, float) or share < 0.2 or share * fixes["speed_ms"].count() < 3:
        return []
    return [
        f"Warning: {share:.0%} of the steps are faster than {IMPOSSIBLE_MS} m/s. Check the animal, time and "
        f"position columns."
    ]


def _look_alike_names(fixes: pl.DataFrame) -> list[str]:
    spellings = defaultdict(list)
    for name in fixes["individual"].rle().struct.field("value"):
        spellings[name.casefold()].append(f"'{name}'")
    alike = [" and ".join(names) for names in spellings.values() if len(names) > 1]
    return [f"{names} differ only in letter case, and were read as different animals." for names in alike[:5]]

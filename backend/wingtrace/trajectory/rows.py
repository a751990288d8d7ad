"""Turns each row of one table into a fix or a rejected row."""

from dataclasses import dataclass

import polars as pl

from wingtrace.errors import InputError
from wingtrace.tables.names import ask_column, bare, find_column, words
from wingtrace.tables.numbers import typed, uses_decimal_comma
from wingtrace.tables.table import LINE, TextTable
from wingtrace.tables.time_columns import TimeColumns, find_time_columns
from wingtrace.tables.times import read_times
from wingtrace.trajectory import movebank
from wingtrace.trajectory.individuals import animal_columns, check_animals, find_individual
from wingtrace.trajectory.options import FILE_NAME, TrackOptions
from wingtrace.trajectory.positions import find_axis, read_positions, with_point_columns
from wingtrace.trajectory.tracks import COLUMNS, UTC_TIME, FileReading, Tracks, free_name


@dataclass(frozen=True)
class Origin:
    file: str
    format: str
    animal: str
    """The name of the animal if no column gives one."""


def named_columns(options: TrackOptions) -> dict[str, str]:
    """The options that name a column."""
    named = options.model_dump(include={"lon", "lat", "time", "date", "individual"}, exclude_none=True)
    return {option: name for option, name in named.items() if (option, name) != ("individual", FILE_NAME)}


def read_rows(table: TextTable, origin: Origin, options: TrackOptions) -> Tracks:
    """The table's fixes in file order, without kinematics."""
    table = with_point_columns(table)
    cells = table.cells
    if cells.is_empty():
        raise InputError("it has a header but no rows. Export it again with its fixes.")
    _check_fields(table)
    own_export = cells.columns[: len(COLUMNS)] == COLUMNS
    chosen = {name: name for name in COLUMNS[:4]} if own_export else {}
    chosen |= {option: named_column(table, option, name) for option, name in named_columns(options).items()}
    lon = chosen.get("lon") or find_axis(table, "lon")
    lat = chosen.get("lat") or find_axis(table, "lat")
    if lon == lat and "lat" not in chosen:  # the guessed latitude was named as the longitude, so they are swapped
        lat = find_axis(table, "lon")
    elif lon == lat and "lon" not in chosen:
        lon = find_axis(table, "lat")
    if lon == lat:
        raise ask_column(f"'{lon}' cannot be both longitude and latitude. Which is the latitude?", "lat", cells.columns)
    positions = read_positions(table, lon, lat, options.crs)
    when = time_columns(table, chosen)
    who = None if options.individual == FILE_NAME else chosen.get("individual") or find_individual(table)

    animals = _names(cells[who]) if who else pl.repeat(origin.animal, len(cells), eager=True)
    flags = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    used = {lon, lat, who, *when.names}
    from_movebank = movebank.is_movebank(table)
    if from_movebank:
        animals, undeployed = movebank.outside_deployments(table, animals)
        flags = movebank.flags(table).fill_null(undeployed)
    if own_export:
        flags = cells["flag"]
        used |= set(COLUMNS)
    times = read_times(
        table,
        when,
        timezone=options.timezone,
        order=options.date_order,
        implied_zone=0 if from_movebank and when.names == (find_column(cells.columns, "timestamp"),) else None,
        groups=animals,
    )

    nameless = pl.when(animals.is_null()).then(pl.lit("no individual"))
    reasons = pl.select(pl.coalesce(table.faults, positions.reasons, times.reasons, nameless)).to_series()
    sound, bad = reasons.is_null(), reasons.is_not_null().arg_true()
    _check_later_headers(table, (positions.reasons.is_not_null() | times.reasons.is_not_null()).arg_true())
    position_text = cells[lon].gather(bad).fill_null("") + ", " + cells[lat].gather(bad).fill_null("")
    about_position = positions.reasons.gather(bad).is_not_null() & (position_text != ", ")
    rejected = pl.DataFrame(
        {
            "line": table.lines.gather(bad),
            "reason": reasons.gather(bad),
            "value": position_text.zip_with(about_position, times.text.gather(bad)).str.head(100),
        }
    ).with_columns(file=pl.lit(origin.file))

    core = {"individual": animals, "time": times.micros.cast(UTC_TIME), "lon": positions.lon, "lat": positions.lat}
    fixes = pl.DataFrame(core | {"flag": flags.fill_null("")}).filter(sound)
    decimal_comma = uses_decimal_comma(cells[lon]) or uses_decimal_comma(cells[lat])
    others = [name for name in cells.columns if name not in used]
    for name in others:
        new_name = free_name(name, COLUMNS + others) if name in COLUMNS else name
        values = table.values[name].filter(sound) if name in table.values else None
        values = typed(cells[name].filter(sound), decimal_comma) if values is None else values
        fixes = fixes.with_columns(movebank.restore_truths(values).alias(new_name))
    if options.individual is None and not from_movebank and not own_export:
        check_animals(fixes, [name for name in others if name not in COLUMNS], who)

    notes = positions.notes + times.notes
    if (
        who
        and "individual" not in chosen
        and bare(who) in ("id", "name")
        and (first := animal_columns(cells.columns)[0]) != who
    ):
        notes.append(f"'{who}' was taken to name the animals, and not '{first}'. If that is wrong, set `individual`.")
    if {"loc", "local"} & set(words(origin.animal)) and times.zone == "UTC" and not options.timezone:
        notes.append("The file's name suggests local time. If it is, set the time zone.")
    reading = FileReading(
        file=origin.file,
        format="Movebank" if from_movebank else origin.format,
        rows=len(cells),
        columns=cells.columns,
        lon=lon,
        lat=lat,
        time=list(when.names),
        individual=who,
        timezone=times.zone,
        date_order=times.order,
        order_in_doubt=times.order_in_doubt,
        first_rows=[list(row) for row in cells.head(5).iter_rows()],
    )
    return Tracks(fixes, rejected, [reading], notes)


def _check_fields(table: TextTable) -> None:
    if not table.faults.has_nulls():
        raise InputError(
            f"every row has {table.faults[0]}, from line {table.lines[0]} on. If commas are both the separator "
            "and the decimal mark, save the file again with semicolons or decimal points."
        )


def _check_later_headers(table: TextTable, rejected: pl.Series) -> None:
    """Files that were pasted together repeat their header, which does no harm unless its columns differ."""
    names = table.cells.columns
    rows = table.cells[rejected].with_columns(table.lines.gather(rejected).alias(LINE))
    is_heading = pl.sum_horizontal(pl.col(names).is_in(names)) >= 2
    for *row, line in rows.filter(is_heading).iter_rows():
        if any(cell in names and cell != name for cell, name in zip(row, names, strict=True)):
            raise InputError(
                f"line {line} is a second header, with the columns in another order. Split the file there."
            )


def named_column(table: TextTable, option: str, wanted: str) -> str:
    if name := find_column(table.cells.columns, wanted):
        return name
    raise ask_column(f"there is no column '{wanted}'. Which one is meant?", option, table.cells.columns)


def time_columns(table: TextTable, chosen: dict[str, str]) -> TimeColumns:
    found = find_time_columns(table, chosen.get("time"), chosen.get("date"))
    if not found:
        raise ask_column("no column looks like a date and time. Which one holds it?", "time", table.cells.columns)
    first = found[0].text(table.cells) if len(found) > 1 else None
    if first is not None and any(not other.text(table.cells).equals(first) for other in found[1:]):
        if len({other.names[-1] for other in found}) > 1:
            raise ask_column(
                "several columns could be the time of the fix. Which is?", "time", [f.names[-1] for f in found]
            )
        raise ask_column("several columns could be the date of the fix. Which is?", "date", [f.names[0] for f in found])
    return found[0]


def _names(text: pl.Series) -> pl.Series:
    """Names as written, with accents composed so that the same name from two computers is one animal."""
    return text if text.str.len_bytes().equals(text.str.len_chars()) else text.str.normalize("NFC")

"""Which animal each row belongs to."""

import re
from collections.abc import Sequence

import polars as pl

from wingtrace.errors import Question
from wingtrace.tables.names import bare
from wingtrace.tables.numbers import blank_missing
from wingtrace.tables.table import TextTable
from wingtrace.trajectory.options import FILE_NAME

IMPOSSIBLE_MS = 100
_ID = "(?:id|ident|identifier|localidentifier|name|no|nr|num|number|code|serial)"
DEVICE_NAME = (
    f"(?:ptt|tag|collar|logger|device|gps|transmitter|platform|unit){_ID}|ptt|tag|collar|logger|device|uuid|serial"
)
# The animal itself comes first, then its device, then whatever else may tell tracks apart.
_NAMES = (
    "individual(?:localidentifier)?",
    f"(?:individual|indiv|ind|animal|bird|bat|subject|organism){_ID}?|id(?:individual|ind|animal|bird)|個体(?:番号|id|名)?",
    f"(?:ring|band|darvic|metalring|metalband){_ID}?",
    "track(?:id|name)",
    "id|name",
    DEVICE_NAME,
    "(?:deploy|deployment)id",
    "(?:trip|traj|trajectory)(?:id|name)",
)


def animal_columns(names: Sequence[str], certain: bool = False) -> list[str]:
    """The columns that could name the animal, best first. With `certain`, none that could name a tag or a trip."""
    return [name for pattern in _NAMES[: 3 if certain else None] for name in names if re.fullmatch(pattern, bare(name))]


def find_individual(table: TextTable) -> str | None:
    names = animal_columns(table.cells.columns)
    for name in names:
        if (
            bare(name) in ("id", "name")
            and table.cells[name].n_unique() == 1
            and any(table.cells[other].n_unique() > 1 for other in names)
        ):
            continue  # the colony or the study, perhaps
        values = blank_missing(table.cells[name].drop_nulls().head(10_000)).drop_nulls()
        if len(values) and not _numbers_the_rows(name, values):
            return name
    return None


def _numbers_the_rows(name: str, values: pl.Series) -> bool:
    if bare(name) not in ("id", "name", "uuid", "gpsid", "serial") or not values.is_unique().all():
        return False
    steps = values.cast(pl.Int64, strict=False).diff().slice(1).abs()
    return len(values) >= 20 or (len(values) >= 3 and bool(steps.eq_missing(1).all()))


def check_animals(fixes: pl.DataFrame, others: list[str], who: str | None) -> None:
    """Ask before joining rows that another column sorts into several tracks, and that make no sense as one."""
    names = [n for n in others if not (fixes[n].dtype.is_float() or fixes[n].has_nulls())]
    names = [name for name in names if 2 <= fixes[name].n_unique() <= len(fixes) / 2]
    if not names:
        return
    rows = fixes.select("individual", "time", "lon", "lat", *names)
    by_time = rows.sort("time")
    disorder, jumps = 0 if who else _disorder(rows, ["individual"]), _jumps(by_time, ["individual"])
    for name in names:
        keys = ["individual", name]
        untangles = jumps >= max(2, len(rows) / 20) and _jumps(by_time, keys) <= jumps / 10
        if untangles or (disorder and _disorder(rows, keys) <= disorder / 10 and _overlap(rows, name)):
            raise Question(
                f"'{name}' sorts the rows into {fixes[name].n_unique()} tracks that overlap in time, "
                f"which would otherwise be joined{f' by {who!r}' if who else ''}. Does it name the animals?",
                "individual",
                {name: f"Yes, '{name}' names the animal"}
                | ({who: f"No, '{who}' does"} if who else {FILE_NAME: "No, the file holds one animal"}),
            )


def _disorder(rows: pl.DataFrame, keys: list[str]) -> int:
    """How many rows break the order of time, whichever way the file runs."""
    step = pl.col("time").to_physical().diff()
    return int(rows.group_by(keys).agg(_n=pl.min_horizontal((step >= 0).sum(), (step <= 0).sum()))["_n"].sum())


def _jumps(by_time: pl.DataFrame, keys: list[str]) -> int:
    """Roughly how many steps are longer than a kilometre and faster than any animal."""
    east = ((pl.col("lon").diff() + 180) % 360 - 180) * pl.col("lat").radians().cos()
    metres = (east**2 + pl.col("lat").diff() ** 2).sqrt() * 111_000
    jump = (metres > 1000) & (metres > IMPOSSIBLE_MS * pl.col("time").diff().dt.total_seconds())
    return int(by_time.group_by(keys).agg(_n=jump.sum())["_n"].sum())


def _overlap(rows: pl.DataFrame, name: str) -> bool:
    spans = rows.group_by(name).agg(_start=pl.min("time"), _end=pl.max("time")).sort("_start")
    return bool((spans["_start"] <= spans["_end"].cum_max().shift()).any())

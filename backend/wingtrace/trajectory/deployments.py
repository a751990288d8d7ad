"""Which animal wore which tag, and when."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import pairwise

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, field_validator

from wingtrace.errors import InputError
from wingtrace.tables.numbers import typed
from wingtrace.trajectory.tracks import COLUMNS, UTC_TIME, free_name

OUTSIDE = "outside its deployment"
LOGGED_AS = "logged_as"
"""A column with the name in the file, for rows that the table of animals has renamed."""

_LONG_AGO = datetime(1000, 1, 1, tzinfo=UTC)
_FIXED = pl.Schema({"individual": pl.String(), "tag": pl.String(), "start": UTC_TIME, "end": UTC_TIME})


class Deployment(BaseModel):
    """One row of the table of animals. Without times it holds always; without an end, until the tag's next start."""

    model_config = ConfigDict(str_strip_whitespace=True, from_attributes=True)

    individual: str = Field(min_length=1, max_length=200)
    tag: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    attributes: dict[str, str] = {}

    @field_validator("start", "end")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        return time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


def check_deployments(deployments: Sequence[Deployment]) -> None:
    """Rows of one tag with the same start say nothing of who wore it when, so `matching_rows` does not use the tag."""
    by_tag = defaultdict(list)
    for one in deployments:
        if one.start and one.end and one.end <= one.start:
            raise InputError(f"The deployment of '{one.individual}' ends before it starts. Check its dates.")
        if one.tag and one.start:
            by_tag[one.tag].append(one)
    for tag, uses in by_tag.items():
        for earlier, later in pairwise(sorted(uses, key=_start)):
            if earlier.individual != later.individual and (
                _start(later) == _start(earlier) or _start(later) < (earlier.end or _LONG_AGO)
            ):
                raise InputError(
                    f"Tag '{tag}' is on '{earlier.individual}' and '{later.individual}' at once, "
                    f"at {later.start:%Y-%m-%d %H:%M}. Correct their times. If it moved within a day, give the "
                    f"time of day."
                )


def _start(deployment: Deployment) -> datetime:
    return deployment.start or _LONG_AGO


def animal_table(deployments: Sequence[Deployment]) -> pl.DataFrame:
    """individual, tag, start, end, and a column for each attribute."""
    table = pl.DataFrame([one.model_dump(exclude={"attributes"}) for one in deployments], schema=_FIXED)
    for name in dict.fromkeys(name for one in deployments for name in one.attributes):
        values = pl.Series([one.attributes.get(name) or None for one in deployments], dtype=pl.String)
        safe = free_name(name.strip("^*") or "attribute", [*table.columns, *COLUMNS], "_animal")
        table = table.with_columns(typed(values, decimal_comma=False).alias(safe))
    return table


def within_name(name: str, known: Iterable[str]) -> str | None:
    """The one known name that a file's name holds as a whole word: GV37501 in GV37501_201606_DG.

    A short number is passed over, as it could be any part of a date.
    """
    usable = (one for one in known if one in name and not re.fullmatch(r"\d{1,4}|.", one))
    found = {one for one in usable if re.search(rf"(?<![^\W_]){re.escape(one)}(?![^\W_])", name)}
    longest = [one for one in found if not any(one != other and one in other for other in found)]
    return longest[0] if len(longest) == 1 else None


def matching_rows(names: Iterable[str], deployments: Sequence[Deployment]) -> dict[str, list[int]]:
    """For each name that a file uses, the rows with that animal, else that tag, else either within the name."""
    animals, tags = defaultdict(list), defaultdict(list)
    for row, one in enumerate(deployments):
        animals[one.individual].append(row)
        tags[one.tag or ""].append(row)
    clear = {
        tag: rows
        for tag, rows in tags.items()
        if tag
        and len({(deployments[r].individual, deployments[r].start) for r in rows})
        == len({deployments[r].start for r in rows})
    }
    folded = {name.casefold(): rows for name, rows in (clear | animals).items()}
    alike = Counter(name.casefold() for name in clear | animals)
    names = list(names)
    # A spreadsheet drops an id's leading zeros.
    numbers = {name.lstrip("0"): rows for name, rows in (clear | animals).items() if name.isdigit()}
    twins = [Counter(name.lstrip("0") for name in own) for own in (set(names), clear | animals)]
    return {
        name: animals.get(name)
        or clear.get(name)
        or (folded[name.casefold()] if alike[name.casefold()] == 1 else None)
        or (numbers.get(name.lstrip("0")) if all(own[name.lstrip("0")] == 1 for own in twins) else None)
        or animals.get(within_name(name, animals) or "")
        or clear.get(within_name(name, clear) or "")
        or []
        for name in names
    }


def assign(
    rows: pl.DataFrame, deployments: Sequence[Deployment], attributes: bool = True
) -> tuple[pl.DataFrame, pl.Series]:
    """Give rows with an individual and a time their animal and its attributes. Also returns which are undeployed."""
    logged = rows[LOGGED_AS].fill_null(rows["individual"]) if LOGGED_AS in rows.columns else rows["individual"]
    table = animal_table(deployments)
    matches = matching_rows(logged.unique(), deployments)
    pairs = [(name, row, _start(deployments[row])) for name, found in matches.items() for row in found]
    starts = pl.DataFrame(pairs, {"logged": pl.String, "row": pl.UInt32, "since": UTC_TIME}, orient="row").sort("since")
    timed = pl.DataFrame({"logged": logged, "time": rows["time"]}).with_row_index("index").sort("time")
    found = timed.join_asof(starts, left_on="time", right_on="since", by="logged", check_sortedness=False).sort(
        "index"
    )["row"]
    inside = found.is_not_null() & (rows["time"] <= table["end"].gather(found)).fill_null(True)
    # Outside its deployments, a tag that only one animal wore still belongs to that animal.
    sole = {
        name: found[0] for name, found in matches.items() if len({deployments[row].individual for row in found}) == 1
    }
    fallback = logged.replace_strict(sole, default=None, return_dtype=pl.UInt32)
    row = pl.select(pl.when(inside | fallback.is_not_null()).then(found.fill_null(fallback))).to_series()
    names = table["individual"].gather(row).fill_null(logged)
    rows = rows.with_columns(names.alias("individual"), *([] if names.equals(logged) else [logged.alias(LOGGED_AS)]))
    for name in table.columns[len(_FIXED) :] if attributes else []:
        values = table[name].gather(row)
        if name in rows.columns:  # the table outranks the file
            kind = (
                values.dtype
                if values.dtype == rows[name].dtype
                else pl.Float64
                if values.dtype.is_numeric() and rows[name].dtype.is_numeric()
                else pl.String
            )
            values = values.cast(kind).fill_null(rows[name].cast(kind))
        rows = rows.with_columns(values)
    return rows, logged.is_in([name for name, found in matches.items() if found]) & ~inside

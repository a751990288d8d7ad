"""Chooses the fixes, and the unit, that an analysis works on."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from wingtrace.arrays import from_micros, to_micros
from wingtrace.errors import InputError
from wingtrace.trajectory.deployments import LOGGED_AS
from wingtrace.trajectory.order import settle
from wingtrace.trajectory.paths import column, meaning, one_spelling
from wingtrace.trajectory.tracks import IN_USE, RESUMES, Tracks, truth, with_new_columns
from wingtrace.trajectory.trips import TRIP

ANIMAL = "animal"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def select(tracks: Tracks, where: Sequence[str] = (), by_trip: bool = False) -> Tracks:
    """With `by_trip`, each trip becomes an individual, and ANIMAL says whose it is. Every condition must hold."""
    fixes = tracks.fixes
    conditions = [_condition(fixes, text) for text in where]
    fixes = fixes.with_columns(pl.all_horizontal(True, *conditions).fill_null(False).alias("\0chosen"))
    if by_trip:
        if TRIP not in fixes.columns:
            raise InputError("These tracks have no trips yet. Run `trips` and use the tracks that it makes.")
        fixes = fixes.drop_nulls(TRIP).drop(LOGGED_AS, strict=False)
        fixes = with_new_columns(fixes, fixes["individual"].alias(ANIMAL))
        fixes = settle(
            fixes.with_columns(individual=pl.format("{} trip {}", ANIMAL, pl.col(TRIP).cast(pl.String).str.zfill(2)))
        )
    chosen = pl.col("\0chosen")
    if where:
        # Steps keep their true speeds, but nothing may be joined up across what is dropped.
        skipped = (~chosen & IN_USE).cum_sum()
        last_chosen = pl.when(chosen & IN_USE).then(skipped).shift().forward_fill()
        resumes = fixes.select(
            (chosen & IN_USE & (skipped > last_chosen).over("individual")).fill_null(False)
            | truth(fixes.schema, RESUMES)
        ).to_series()
        fixes = (fixes.with_columns(resumes.alias(RESUMES)) if resumes.any() else fixes).filter(chosen)
    if fixes.is_empty():
        raise InputError(f"No fix is selected by {' and '.join(where) or 'the trips'}. Check the values.")
    return replace(tracks, fixes=fixes.drop("\0chosen"))


def by_animal(tracks: Tracks) -> Tracks:
    """Tracks that an analysis made with each trip as an individual, under their animals' names again."""
    if not names_trips(fixes := tracks.fixes):
        return tracks
    starts = pl.col("individual").ne_missing(pl.col("individual").shift())
    fixes = fixes.with_columns(
        (starts | truth(fixes.schema, RESUMES)).alias(RESUMES), individual=pl.col(ANIMAL).cast(pl.String)
    )
    return replace(tracks, fixes=settle(fixes.drop(ANIMAL)))


def names_trips(fixes: pl.DataFrame) -> bool:
    return ANIMAL in fixes.columns and bool(fixes["individual"].unique().str.contains(r" trip \d+$").all())


def _condition(fixes: pl.DataFrame, text: str) -> pl.Series:
    match = re.fullmatch(r"\s*(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.*?)\s*", text)
    if not match:
        raise InputError(f"'{text}' is not a condition. Write it like sex=female, colony=A|B or speed_ms>3.")
    values, sign, wanted = column(fixes, match[1]), match[2], pl.Series(match[3].split("|"))
    if values.dtype.is_numeric():
        wanted = wanted.cast(values.dtype if values.dtype.is_float() else pl.Float64, strict=False)
        values = values.cast(wanted.dtype)
    elif values.dtype.is_temporal():
        if wanted.str.contains(r"^\d{4}-?\d\d-?\d\d$").all():  # a date stands for its whole day
            values = values.dt.truncate("1d")
        wanted = pl.Series([_time(one) for one in wanted], dtype=values.dtype)
    else:
        values = values.cast(pl.String)
        if sign in _ORDERS:
            raise InputError(f"'{match[1]}' holds text, which {sign} cannot compare. Use = or !=.")
        if match[1] != "individual":
            values = one_spelling(values)
            spellings = values.drop_nulls().unique()
            wanted = meaning(wanted, values.name).replace(meaning(spellings, values.name), spellings)
        if unknown := [one for one in wanted if not (values == one).any()]:
            known = ", ".join(values.drop_nulls().unique().sort().head(12))
            raise InputError(f"No fix has {match[1]} '{unknown[0]}'. It has: {known}.")
    if wanted.has_nulls():
        raise InputError(
            f"'{match[3]}' cannot be compared with '{match[1]}'. Give a number, or a time like 2021-06-01."
        )
    if sign in _ORDERS:
        return pl.Series(_ORDERS[sign](values, wanted[0]))
    return values.is_in(wanted.implode()).fill_null(False) ^ (sign == "!=")


def _time(text: str) -> datetime | None:
    try:
        return from_micros(to_micros(datetime.fromisoformat(text)))
    except ValueError:
        return None

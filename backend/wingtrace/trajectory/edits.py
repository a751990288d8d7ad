"""What people have added to a study: animals, overruled flags, labels and corrections. Its files never change."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from wingtrace.arrays import to_micros
from wingtrace.corrections import Correction
from wingtrace.errors import listed
from wingtrace.tables.numbers import blank_missing
from wingtrace.trajectory.deployments import LOGGED_AS, OUTSIDE, Deployment, animal_table, assign, matching_rows
from wingtrace.trajectory.order import CONFLICT, settle
from wingtrace.trajectory.paths import meaning
from wingtrace.trajectory.tracks import BY_HAND, COLUMNS, IN_USE, OVERRULED, UTC_TIME, Basis, Tracks, first_rows

LABEL = "label"
_HOME_COLUMNS = ("nest_lon", "nest_lat", "colony_lon", "colony_lat")
_CORRECTION_TEXTS = ("action", "camera", "to_camera", "outline", "recording")


class Overrule(BaseModel):
    """A fix, known by its time and place so that renaming its animal does not lose it, and whether to use it."""

    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)

    time: AwareDatetime
    lon: float
    lat: float
    use: bool
    individual: str = ""
    """Whose it is, should several animals share that time and place."""


class Label(BaseModel):
    """An animal's behaviour from start to end, both included. A later label covers an earlier one; "" rubs it out."""

    model_config = ConfigDict(from_attributes=True, str_strip_whitespace=True)

    individual: str
    start: AwareDatetime
    end: AwareDatetime
    label: str = Field(max_length=100)
    author: str = ""


class Edits(BaseModel):
    animals: list[Deployment] = []
    overrules: list[Overrule] = []
    labels: list[Label] = []
    # Left out when empty, as stored tracks hold hashes of edits that have no such field.
    corrections: list[Correction] = Field([], exclude_if=lambda corrections: not corrections)

    def fingerprint(self) -> str:
        """Empty if there are no edits."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest() if self != Edits() else ""

    def concerning(self, tracks: bool, recordings: Collection[str] = ()) -> Edits:
        """Only those of tracks, if asked for, and those of the recordings or 2D points with these fingerprints."""
        corrections = [one for one in self.corrections if recordings and one.recording in ("", *recordings)]
        return (self if tracks else Edits()).model_copy(update={"corrections": corrections})

    def of_paths(self) -> Edits:
        """Only what decides which fixes are in use, whose they are, and where home is."""
        animals = [
            one.model_copy(update={"attributes": {k: v for k, v in one.attributes.items() if k in _HOME_COLUMNS}})
            for one in self.animals
        ]
        return Edits(
            animals=[one for one in animals if one.tag or one.start or one.end or one.attributes],
            overrules=self.overrules,
        )

    def expired(self, basis: Basis | None, name: str) -> str | None:
        """What to tell the user if these tracks were worked out from paths that have since been edited."""
        if not basis or basis.edits == self.of_paths().fingerprint():
            return None
        steps = " and ".join(f"`{analysis}`" for analysis in basis.analyses)
        return (
            f"Deployments, nests or overruled fixes have changed since {steps} made '{name}'. "
            f"Run {steps} again, starting from the uploaded or cleaned tracks."
        )

    def tables(self) -> dict[str, pl.DataFrame]:
        overrules: dict[str, Any] = {
            "time": UTC_TIME,
            "lon": pl.Float64,
            "lat": pl.Float64,
            "use": pl.Boolean,
            "individual": pl.String,
        }
        labels: dict[str, Any] = {
            "individual": pl.String,
            "start": UTC_TIME,
            "end": UTC_TIME,
            LABEL: pl.String,
            "author": pl.String,
        }
        corrections = {name: pl.String if name in _CORRECTION_TEXTS else pl.Float64 for name in Correction.model_fields}
        return {
            "animals": animal_table(self.animals),
            "overrules": pl.DataFrame([one.model_dump() for one in self.overrules], schema=overrules),
            "labels": pl.DataFrame([one.model_dump() for one in self.labels], schema=labels),
            "corrections": pl.DataFrame([one.model_dump() for one in self.corrections], schema=corrections),
        }

    def apply(self, tracks: Tracks) -> Tracks:
        """Applying edits to tracks that already carry earlier ones replaces those."""
        fixes, notes = tracks.fixes, list(tracks.notes)
        before = fixes.select("individual", "flag")
        fixes = fixes.with_columns(pl.col("flag").replace(OUTSIDE, ""))
        if self.animals:
            names = fixes[LOGGED_AS if LOGGED_AS in fixes.columns else "individual"].unique().drop_nulls().sort()
            notes += _unlisted([name for name, rows in matching_rows(names, self.animals).items() if not rows])
            fixes, outside = assign(fixes, self.animals)
            notes += _outranked(tracks.fixes, fixes, {name for one in self.animals for name in one.attributes})
            fixes = fixes.with_columns(flag=pl.when(IN_USE & outside).then(pl.lit(OUTSIDE)).otherwise("flag"))
        if self.overrules:
            fixes = _overruled(fixes, self.tables()["overrules"])
        if not fixes.select("individual", "flag").equals(before):
            fixes = settle(fixes)
        if self.labels:
            fixes = fixes.with_columns(label_column(fixes, self.labels))
        return replace(tracks, fixes=fixes, notes=list(dict.fromkeys(notes)))


def _unlisted(names: list[str]) -> list[str]:
    return (
        [f"Not in the table of animals, so used whole and as their files have them: {listed(names)}."] if names else []
    )


def _outranked(before: pl.DataFrame, after: pl.DataFrame, attributes: set[str]) -> list[str]:
    notes = []
    for name in sorted(attributes & set(before.columns) - set(COLUMNS)):
        if before[name].equals(after[name]):  # as for any tracks that an analysis made with this table
            continue
        numeric = before[name].dtype.is_numeric() and after[name].dtype.is_numeric()
        old, new = (
            one[name] if numeric else meaning(blank_missing(one[name].cast(pl.String)), name) for one in (before, after)
        )
        differs = (old != new) & (numeric or old != "unknown")
        if changed := after["individual"].filter(differs).unique().sort().to_list():
            notes.append(
                f"The table of animals gives another {name} than the tracks do, and outranks them, for "
                f"{listed(changed)}."
            )
    return notes


def _overruled(fixes: pl.DataFrame, overrules: pl.DataFrame) -> pl.DataFrame:
    key = ["time", "lon", "lat"]
    matches = fixes.select("individual", *key).with_row_index("row").join(overrules.with_row_index("order"), on=key)
    named = pl.col("individual") == pl.col("individual_right")
    latest = matches.filter(named | ~named.any().over("order")).sort("order").unique("row", keep="last")
    use = pl.Series("use", dtype=pl.Boolean).extend_constant(None, len(fixes)).scatter(latest["row"], latest["use"])
    restored = use.fill_null(False)
    if not use.count():
        return fixes
    rival = (
        fixes.with_columns(restored.alias(OVERRULED))
        .select(pl.col(OVERRULED).any().over("individual", "time") & IN_USE)
        .to_series()
    )
    flag = pl.when(restored).then(pl.lit("")).when(~use).then(pl.lit(BY_HAND)).when(rival).then(pl.lit(CONFLICT))
    return fixes.with_columns(restored.alias(OVERRULED), flag=flag.otherwise("flag"))


def label_column(fixes: pl.DataFrame, labels: list[Label]) -> pl.Series:
    """Each sorted fix's label. Where nobody has set one, a `label` column from the file shows through."""
    offsets = first_rows(fixes["individual"])
    time = fixes["time"].to_physical().to_numpy()
    runs: dict[str, list[slice]] = {}
    for name in {"individual", LOGGED_AS} & set(fixes.columns):
        for first, end in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
            runs.setdefault(fixes[name][first], []).append(slice(first, end))
    which = np.full(len(fixes), len(labels))
    for number, label in enumerate(labels):
        for rows in runs.get(label.individual, []):
            which[rows][slice(*np.searchsorted(time[rows], _span(label.start, label.end)))] = number
    texts = pl.Series(LABEL, [*(label.label for label in labels), None], pl.String).gather(which)
    return (texts.fill_null(fixes[LABEL].cast(pl.String)) if LABEL in fixes.columns else texts).replace("", None)


def _span(start: datetime, end: datetime) -> list[int]:
    return [to_micros(start), to_micros(end) + 1]

"""The fixes in use as plain arrays, with their gaps and the time that each stands for."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from wingtrace.arrays import MINUTE, SECOND, Bools, Floats, Ints, kernel
from wingtrace.errors import InputError
from wingtrace.tables.names import bare
from wingtrace.tables.numbers import blank_missing
from wingtrace.trajectory.kinematics import DIAMETER, cartesian
from wingtrace.trajectory.tracks import RESUMES, UTC_TIME, first_rows

NO_STEPS = "No two fixes follow each other without a gap. Give longer tracks, or allow longer steps."
_DIRECTION = re.compile("(?:heading|bearing|course|direction|azimuth|winddir|windfrom|circularmean)(?:deg|degrees)?$")
_SEXES = (
    dict.fromkeys(["f", "♀", "雌", "メス"], "female")
    | dict.fromkeys(["m", "♂", "雄", "オス"], "male")
    | dict.fromkeys(["u", "unk", "不明"], "unknown")
)


def gap_limit(time: Ints) -> int:
    """The longest step that is not a gap: four times the longest usual one, so that bursts of fixes stay joined."""
    usual = np.quantile(np.diff(time), 0.9, method="lower") if len(time) > 1 else 0
    return max(4 * int(usual), MINUTE)


class Paths:
    def __init__(self, fixes: pl.DataFrame, max_gap_minutes: float | None = None) -> None:
        self.in_use = fixes["flag"] == ""
        self.table = fixes if self.in_use.all() else fixes.filter(self.in_use)
        if self.table.is_empty():
            raise InputError("No fix is in use. Check the flags, the deployments and the selection.")
        self.offsets = first_rows(self.table["individual"])
        self.names = self.table["individual"].gather(self.offsets[:-1])
        self.time = self.table["time"].to_physical().to_numpy(writable=True)
        self._max_gap = None if max_gap_minutes is None else round(max_gap_minutes * MINUTE)

    def animals(self) -> Iterator[slice]:
        return map(slice, self.offsets[:-1].tolist(), self.offsets[1:].tolist(), strict=True)

    def require_steps(self) -> None:
        """For work that weighs each fix by its time."""
        if self.breaks.all():
            raise InputError(NO_STEPS)

    def numbers(self, name: str) -> Floats:
        """A numeric column, with NaN where it has no value."""
        return numbers(self.table, name)

    @cached_property
    def lon(self) -> Floats:
        return self.numbers("lon")

    @cached_property
    def lat(self) -> Floats:
        return self.numbers("lat")

    @cached_property
    def animal(self) -> Ints:
        return np.repeat(np.arange(len(self.names)), np.diff(self.offsets))

    @cached_property
    def xyz(self) -> Floats:
        return cartesian(self.lon, self.lat)

    @cached_property
    def breaks(self) -> Bools:
        """True at each animal's first fix and at the first after a gap."""
        breaks = np.ones(len(self.time), bool)
        for rows in self.animals():
            breaks[rows][1:] = np.diff(self.time[rows]) > (self._max_gap or gap_limit(self.time[rows]))
        if self.table.schema.get(RESUMES) == pl.Boolean:
            breaks |= self.table[RESUMES].to_numpy()
        return breaks

    @cached_property
    def segment(self) -> Ints:
        """Numbers the stretches between breaks."""
        return np.cumsum(self.breaks.astype(np.int64))

    @cached_property
    def step_s(self) -> Floats:
        """The duration of the step to each fix; 0 at a break."""
        return np.where(self.breaks, 0, np.diff(self.time, prepend=self.time[0]) / SECOND)

    @cached_property
    def weights(self) -> Floats:
        """The seconds that each fix stands for: half of each step beside it. A gap counts for nothing."""
        return np.convolve(self.step_s, [0.5, 0.5])[1:]

    @cached_property
    def travelled(self) -> Floats:
        """Metres along the fixes; only differences within one animal mean anything."""
        return np.cumsum(self.table["step_m"].fill_null(0).to_numpy())

    def spread(self, name: str, values: Floats | pl.Series) -> pl.Series:
        """A column for all the fixes from values for those in use."""
        series = values.alias(name) if isinstance(values, pl.Series) else pl.Series(name, values, nan_to_null=True)
        if len(series) == len(self.in_use):
            return series
        return series.gather((self.in_use.cum_sum().cast(pl.Int64) - 1).set(~self.in_use, None))


def column(table: pl.DataFrame, name: str) -> pl.Series:
    alike = [name] if name in table.columns else [one for one in table.columns if one.casefold() == name.casefold()]
    if len(alike) != 1:
        remedy = f"Add a table of animals that has their {name}, or choose" if is_sex(name) else "Choose"
        raise InputError(f"There is no column '{name}'. {remedy} from: {', '.join(table.columns)}.")
    return table[alike[0]]


def is_direction(name: str) -> bool:
    """Whether a column holds compass directions, of which 359 and 1 do not average to 180."""
    return bool(_DIRECTION.search(bare(name)))


def groups(table: pl.DataFrame, by: str | None) -> pl.Series:
    """Each row's group, as text; null where it has none."""
    if by is None:
        return pl.repeat("all", len(table), eager=True).alias("group")
    values = blank_missing(column(table, by).cast(pl.String))
    return (values if by == "individual" else one_spelling(values)).alias("group")


def meaning(text: pl.Series, column: str) -> pl.Series:
    """What two spellings share: they differ only in letter case, or are words for one sex."""
    plain = text.str.to_lowercase()
    return plain.replace(_SEXES) if is_sex(column) else plain


def is_sex(column: str) -> bool:
    return bare(column) in ("sex", "animalsex", "gender", "性別")


def one_spelling(values: pl.Series) -> pl.Series:
    """Text of one `meaning` in its commonest spelling."""
    spellings = values.drop_nulls().alias("text").value_counts().sort("count", "text", descending=[True, False])
    usual = spellings.select(pl.first("text").over(meaning(spellings["text"], values.name))).to_series()
    return values if usual.equals(spellings["text"]) else values.replace(spellings["text"], usual)


def numbers(table: pl.DataFrame, name: str) -> Floats:
    values = column(table, name)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise InputError(f"The column '{name}' holds text, not numbers. Choose a numeric one.")
    return values.cast(pl.Float64).to_numpy(writable=True)


def times(micros: Ints) -> pl.Series:
    return pl.Series(micros, dtype=pl.Int64).cast(UTC_TIME)


@kernel
def metres(a: Floats, b: Floats) -> float:
    """The distance over the ground between two rows of `cartesian`, for use inside other kernels."""
    chord = np.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)
    return float(chord if chord < 1e4 else DIAMETER * np.arcsin(min(chord / DIAMETER, 1.0)))

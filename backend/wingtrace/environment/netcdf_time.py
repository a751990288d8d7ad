"""Finds the time steps of a NetCDF variable, in any calendar."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import cftime
import netCDF4
import numpy as np

from wingtrace import limits
from wingtrace.arrays import DAY, SECOND, Floats, Ints, to_micros
from wingtrace.environment.netcdf_file import NcVariable, attribute, coordinate_values, is_numeric
from wingtrace.environment.options import Period
from wingtrace.environment.timeline import Steps, instants, static_step
from wingtrace.errors import InputError

_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
_PERIOD_ATTRIBUTES = ("frequency", "time_coverage_resolution", "temporal_range", "avg_period", "interval_write")


@dataclass(frozen=True)
class TimeAxis:
    dimension: str | None
    steps: Steps
    unplaced: frozenset[int] = frozenset()
    note: str = ""


def find_time(dataset: netCDF4.Dataset, variable: NcVariable, spare: list[str]) -> str | None:
    """The variable that holds the times, if it is a scalar or runs along one of the `spare` dimensions."""
    listed = attribute(variable, "coordinates").split()

    def rank(candidate: NcVariable) -> tuple[bool, ...]:
        standard = attribute(candidate, "standard_name")
        issued = "reference" in standard or bool(re.match("ref|init|analysis", candidate.name))
        return issued, candidate.ndim == 0, standard != "time", candidate.name not in (*listed, *spare)

    candidates = [
        candidate
        for candidate in dataset.variables.values()
        if is_numeric(candidate)
        and re.search(" since |^day as %y%m%d", attribute(candidate, "units").lower())
        and set(candidate.dimensions) <= set(spare)
    ]
    if candidates:
        return min(candidates, key=rank).name
    for name in spare:
        if re.match("(?i)time|t$|date|month|day", name) and len(dataset.dimensions[name]) > 1:
            raise InputError(
                f"its time axis '{name}' has no units like 'hours since 1900-01-01'. Add them to the file."
            )
    return None


def read_time(dataset: netCDF4.Dataset, name: str | None) -> TimeAxis:
    coverage = _coverage(dataset)
    if name is None:
        if coverage is None or coverage[1] - coverage[0] > 366 * DAY:
            return TimeAxis(None, static_step())
        steps = instants(np.array([sum(coverage) // 2]))
        steps["start"], steps["end"] = coverage
        return TimeAxis(None, steps)
    time = dataset[name]
    along = [dimension for dimension, size in zip(time.dimensions, time.shape, strict=True) if size != 1]
    if len(along) > 1:
        raise InputError(f"its times run along both '{along[0]}' and '{along[1]}'. Keep one forecast in the file.")
    if not 0 < time.size <= limits.GRID_STEPS:
        raise InputError(f"it has {time.size:,} time steps, and needs 1 to {limits.GRID_STEPS:,}. Download it again.")
    times, lags, real = _decode(time, coordinate_values(time).ravel())
    steps = instants(times)
    steps["lag"] = lags
    bounds = dataset.variables.get(attribute(time, "bounds") or attribute(time, "climatology") or f"{name}_bnds")
    if bounds is not None and bounds.size == 2 * len(steps) and np.isfinite(edges := coordinate_values(bounds)).all():
        starts, ends = np.sort(_decode(time, edges.ravel())[0].reshape(-1, 2)).T
        if ((starts <= times) & (times <= ends))[real].all():
            steps["start"], steps["end"] = starts, ends
    if coverage and (steps["start"] == steps["end"]).all():
        _apply_coverage(steps, *coverage)
    note = ""
    if (calendar := _calendar(time)) not in _REAL_CALENDARS:
        note = f"Dates in the {calendar} calendar were taken as the real dates of the same name."
        note += "" if real.all() else " Steps on dates that do not exist, such as 30 February, were left out."
    dimension = along[0] if along else next(iter(time.dimensions), None)
    return TimeAxis(dimension, steps, frozenset(np.flatnonzero(~real).tolist()), note)


def stated_period(dataset: netCDF4.Dataset, variable: NcVariable) -> Period | None:
    """Whether the file's wording calls the variable a daily or a monthly mean."""
    if "time: point" in attribute(variable, "cell_methods"):
        return None
    exact = [attribute(holder, name).lower() for holder in (variable, dataset) for name in _PERIOD_ATTRIBUTES]
    patterns: dict[Period, tuple[str, str]] = {
        "month": ("mon|p1m|(1 )?month|0000-01-00.*", r"\bmonthly\b"),
        "day": ("p1d|(1 ?)?d(ay)?|0000-00-01.*", r"(?<!sub-)\bdaily\b"),
    }
    for text in (*exact, attribute(variable, "long_name").lower(), attribute(dataset, "title").lower()):
        for period, (code, word) in patterns.items():
            if re.fullmatch(code, text) or re.search(word, text):
                return period
    return None


def _calendar(time: NcVariable) -> str:
    return attribute(time, "calendar").lower() or "standard"


def _decode(time: NcVariable, values: Floats) -> tuple[Ints, Ints, Any]:
    """Real times, how far each is ahead of the model's own count, and whether its date exists."""
    units, calendar = attribute(time, "units"), _calendar(time)
    try:
        if not np.isfinite(values).all():
            raise ValueError("some are missing")
        if units.startswith("day as"):  # CDO's absolute time axis
            days = np.array([to_micros(datetime.strptime(str(int(value)), "%Y%m%d")) for value in values])
            times = days + np.round(values % 1 * 86400).astype(np.int64) * SECOND
            return times, np.zeros_like(times), np.ones(len(times), bool)
        if units.lower().startswith("month") and calendar != "360_day":
            origin = cftime.num2date(0, "days " + units.split(None, 1)[1], calendar, has_year_zero=None)
            months = np.datetime64(f"{origin.year:04}-{origin.month:02}") + np.floor(values).astype(int)
            times = months.astype("M8[us]").astype(np.int64) + ((origin.day - 1 + values % 1 * 30) * DAY).astype(int)
            return times, np.zeros_like(times), np.ones(len(times), bool)
        dates = cftime.num2date(values, units, calendar, only_use_cftime_datetimes=True)
        counted = np.round(cftime.date2num(dates, "seconds since 1970-01-01", calendar)).astype(np.int64) * SECOND
    except (ValueError, OverflowError, TypeError) as error:
        raise InputError(f"its times in '{units}' cannot be read ({error}). Export the grid again.") from error
    if not all(1 <= date.year <= 9998 for date in dates):
        raise InputError(f"its times in '{units}' are not real dates. Export one step, without a time axis.")
    if calendar in _REAL_CALENDARS:
        return counted, np.zeros_like(counted), np.ones(len(counted), bool)
    month = np.array([(date.year - 1970) * 12 + date.month - 1 for date in dates]).astype("M8[M]")
    first, following = (edge.astype("M8[us]").astype(np.int64) for edge in (month, month + np.timedelta64(1, "M")))
    times = first + np.array([(d.day - 1) * 86400 + d.hour * 3600 + d.minute * 60 + d.second for d in dates]) * SECOND
    return np.minimum(times, following), np.minimum(times, following) - counted, times < following


def _coverage(dataset: netCDF4.Dataset) -> tuple[int, int] | None:
    for names in (("time_coverage_start", "time_coverage_end"), ("start_time", "stop_time")):
        texts = [attribute(dataset, name).removesuffix("UTC").strip() for name in names]
        with suppress(ValueError):
            start, end = (to_micros(datetime.fromisoformat(text)) for text in texts)
            end += DAY if len(texts[1]) <= 10 else SECOND if end % DAY == DAY - SECOND else 0
            if end > start:
                return start, end
    return None


def _apply_coverage(steps: Steps, start: int, end: int) -> None:
    """Subsets often keep the coverage of the whole product, so it is believed only where it fits the steps."""
    times = np.sort(steps["time"])
    if not start <= times[0] <= times[-1] <= end:
        return
    if len(steps) == 1:
        if end - start <= 32 * DAY:
            steps["start"], steps["end"] = start, end
        return
    spacing = np.diff(times).min()
    if times[0] - start <= spacing and end - times[-1] <= spacing:
        steps["start"][steps["time"].argmin()], steps["end"][steps["time"].argmax()] = start, end

"""Compares groups with one value for each animal, because an animal's fixes are not independent."""

import warnings
from itertools import combinations

import numpy as np
import polars as pl
from scipy import stats

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.process.wind import OF_TRAVEL
from wingtrace.trajectory.pace import travelling_above
from wingtrace.trajectory.paths import Paths, is_direction
from wingtrace.trajectory.trips import TRIP, TRIP_MEASURES
from wingtrace.trajectory.units import Units

MOST_GROUPS = 12


def animal_values(paths: Units, groups: pl.Series, measures: list[str], median: bool) -> pl.DataFrame:
    """individual, group, measure, value and animal.

    A value is a column's mean or median over time, or the mean over complete trips.
    """
    keys = pl.DataFrame({"individual": paths.table["individual"], "group": groups})
    parts = []
    for measure in measures:
        if is_direction(measure):
            raise InputError(
                f"'{measure}' is a direction, which these tests would treat as a plain number. Choose another."
            )
        if measure in TRIP_MEASURES:
            values = _trip_values(paths, keys, measure)
        else:
            # A speed belongs to the step that arrives at its fix; anything else to the fix itself.
            weights = paths.step_s if measure in ("speed_ms", "airspeed_ms") else paths.weights
            if measure in OF_TRAVEL:
                weights = weights * (paths.numbers("speed_ms") > least_travel(paths))
            values = (
                keys.with_columns(value=paths.numbers(measure), weight=weights).drop_nans().filter(pl.col("weight") > 0)
            )
        value, weight = pl.col("value"), pl.col("weight")
        middle = value.sort().filter(weight.sort_by(value).cum_sum() >= weight.sum() / 2).first()
        summary = middle if median else (value * weight).sum() / weight.sum()
        parts.append(values.drop_nulls().group_by("individual", "group").agg(measure=pl.lit(measure), value=summary))
    animal = paths.attribute(paths.animal_column or "individual").fill_null(paths.names)
    owners = pl.DataFrame({"individual": paths.names, "animal": animal})
    return pl.concat(parts).join(owners, "individual").sort("measure", "group", "individual")


def least_travel(paths: Paths) -> float:
    return travelling_above(paths.numbers("speed_ms"), paths.numbers("step_m"))


def _trip_values(paths: Paths, keys: pl.DataFrame, measure: str) -> pl.DataFrame:
    if not {TRIP, "trip_complete", measure} <= set(paths.table.columns):
        raise InputError(f"'{measure}' needs trips. Run `trips` and use the tracks that it makes.")
    trips = keys.hstack(paths.table.select(TRIP, "trip_complete", value=measure)).filter("trip_complete").unique()
    return trips.select("individual", "group", "value", weight=1.0)


def compare(values: pl.DataFrame) -> pl.DataFrame:
    """Welch's t-test, the Kolmogorov-Smirnov test and Hedges' g for each measure and pair of groups.

    An animal's several tracks count as their mean. The p-values with the ending _holm allow for the number of rows.
    """
    if not 2 <= (count := values["group"].n_unique()) <= MOST_GROUPS:
        raise InputError(
            f"A comparison needs 2 to {MOST_GROUPS} groups, and that column makes {count}. Choose another."
        )
    rows = []
    animals = values.group_by("measure", "group", "animal", maintain_order=True).agg(pl.mean("value"))
    for (measure,), part in animals.group_by("measure", maintain_order=True):
        samples = {group: one for (group,), one in part.group_by("group", maintain_order=True) if len(one) > 1}
        rows += [
            {"measure": measure, "group_a": a, "group_b": b} | _pair(samples[a], samples[b])
            for a, b in combinations(samples, 2)
        ]
    if not rows:
        raise InputError(
            "A comparison needs two groups of at least two animals each. Add animals, or choose another column."
        )
    tests = pl.DataFrame(rows).fill_nan(None)
    return tests.with_columns(
        pl.Series(f"{p}_holm", holm(tests[p].to_numpy()), nan_to_null=True) for p in ("t_p", "ks_p")
    )


def holm(p: Floats) -> Floats:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * (np.isfinite(p).sum() - np.arange(len(p)))), 1)
    return adjusted


def _t_test(a: Floats, b: Floats, both: Floats) -> tuple[float, float]:
    """The standard error of the difference, and its degrees of freedom. `both` has the animals that are in both groups.

    With none of those it is Welch's test, and with all the paired one. Between, it is the test for partially
    overlapping samples of Derrick and colleagues (2017).
    """
    errors, sizes, pairs = (
        np.array([one.var(ddof=1) / len(one) for one in (a, b)]),
        np.array([len(a), len(b)]),
        len(both),
    )
    welch = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    if pairs < 3:
        return np.sqrt(errors.sum()), welch
    shared = 2 * np.nan_to_num(stats.pearsonr(*both.T).statistic) * a.std(ddof=1) * b.std(ddof=1) * pairs / sizes.prod()
    return np.sqrt(errors.sum() - shared), pairs - 1 + (welch - pairs + 1) * (1 - 2 * pairs / sizes.sum())


def _pair(first: pl.DataFrame, second: pl.DataFrame) -> dict[str, float]:
    a, b = first["value"].to_numpy(), second["value"].to_numpy()
    both = first.join(second, "animal")["value", "value_right"].to_numpy()
    with warnings.catch_warnings(action="ignore"):  # groups without any spread get no t or g
        (spread, df), difference, ks = _t_test(a, b, both), a.mean() - b.mean(), stats.ks_2samp(a, b)
        t, margin = difference / spread if spread > 0 else np.nan, stats.t.ppf(0.975, df) * spread
        freedom = len(a) + len(b) - 2
        pooled = np.sqrt(((len(a) - 1) * a.var(ddof=1) + (len(b) - 1) * b.var(ddof=1)) / freedom)
        g = difference / pooled * (1 - 3 / (4 * freedom - 1)) if pooled else np.nan
    error = np.nan if len(both) else 1.96 * np.sqrt(1 / len(a) + 1 / len(b) + g**2 / (2 * (len(a) + len(b))))
    return {
        "n_a": len(a),
        "n_b": len(b),
        "mean_a": a.mean(),
        "mean_b": b.mean(),
        "difference": difference,
        "difference_low": difference - margin,
        "difference_high": difference + margin,
        "hedges_g": g,
        "g_low": g - error,
        "g_high": g + error,
        "t": t,
        "df": df,
        "t_p": 2 * stats.t.sf(abs(t), df),
        "ks_d": ks.statistic,
        "ks_p": np.nan if len(both) else ks.pvalue,
        "n_both": len(both),
    }

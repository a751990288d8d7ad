"""The work of `forecast`."""

from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace.analysis import movers
from wingtrace.analysis.catalogue.forecast import ForecastParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.fans import Fan, drawn
from wingtrace.analysis.figures import count, distance, lasting
from wingtrace.analysis.moving import Subjects, positions
from wingtrace.arrays import MINUTE, SECOND, Floats, from_micros, to_micros
from wingtrace.errors import InputError, listed
from wingtrace.sequence.baselines import energy_scores
from wingtrace.sequence.courses import Courses
from wingtrace.sequence.steps import between, moved
from wingtrace.trajectory.kinematics import lon_lat
from wingtrace.trajectory.paths import times


def forecast(parameters: ForecastParameters, context: Context) -> Result:
    subjects = Subjects.of(parameters, context)
    model, courses = movers.load(parameters.model, context, subjects), subjects.courses
    settings, interval, geographic = model.settings, model.settings.scaling.interval, courses.geographic
    if settings.options.kind == "autoencoder":
        raise InputError("An autoencoder does not look ahead. Train a mixture or a predictor.")
    if parameters.minutes and parameters.seconds:
        raise InputError("Give `minutes` or `seconds`, and not both.")
    ahead = (
        round((parameters.minutes or 0) * MINUTE + (parameters.seconds or 0) * SECOND) or settings.horizon * interval
    )
    if ahead > 1.5 * settings.horizon * interval:
        context.notes.append(f"The model was tested only {lasting(settings.horizon * interval)} ahead.")
    if ahead < interval:
        context.notes.append(f"The model's steps last {lasting(interval)}, so these are straight parts of one step.")
    if (samples := parameters.samples) > 1 and settings.options.kind == "predictor":
        samples = 1
        context.notes.append("A predictor gives one future, and so no regions. A mixture gives many.")
    mover = movers.mover_of(model, parameters.grids, context)
    known = _until(courses, parameters, interval)
    series = movers.recent(mover, known, movers.classes_of(model, subjects, known.unit, context), context)
    steps, rows, length = series.steps, series.steps.last_rows, -(-ahead // interval)
    movers.check_size(len(rows) * samples, length)
    random = np.random.default_rng(parameters.seed)
    futures = mover.futures(
        series, rows, length, samples, random, lambda done: context.progress(0.8 * done, "Drawing futures")
    )
    if rest := ahead % interval:
        before = futures[:, :, -2] if length > 1 else steps.place[rows, None].repeat(samples, axis=1)
        step = between(before, futures[:, :, -1], geographic) * (rest / interval)
        before, flat = (one.reshape(-1, courses.dimensions) for one in (before, step))
        futures[:, :, -1] = moved(before, flat, geographic).reshape(step.shape)
    time = steps.time[rows, None, None] + np.minimum(np.arange(1, length + 1) * interval, ahead)
    time, places = np.broadcast_to(time, futures.shape[:3]).ravel(), futures.reshape(-1, courses.dimensions)
    movers.note_weather(mover, places, time, context)
    names, key = courses.names.gather(steps.unit[rows]), "individual" if geographic else "path"
    table = pl.DataFrame(
        {
            key: names.gather(np.arange(len(rows)).repeat(samples * length)),
            "sample": np.tile(np.arange(1, samples + 1).repeat(length), len(rows)),
        }
        | positions(time, places, geographic, subjects.up)
    )
    fans = [
        Fan(
            name,
            steps.place[row - steps.before[row] : row + 1],
            own,
            _real(courses, steps.unit[row], steps.time[row], ahead, interval),
            geographic,
        )
        for name, row, own in zip(names, rows, futures, strict=True)
    ]
    context.progress(0.85, "Drawing regions")
    starts, ends = (times(at) if geographic else at / SECOND for at in (steps.time[rows], steps.time[rows] + ahead))
    each = pl.DataFrame({key: names, "start": starts, "end": ends, "history_steps": steps.before[rows]})
    each = each.hstack(pl.DataFrame([_scored(fan) for fan in fans], dict.fromkeys(_SCORES, pl.Float64), orient="row"))
    if seen := sorted(set(each.drop_nulls("score_m")[key]) & set(settings.learned_from)):
        context.notes.append(f"It has learned from tracks of the same names, so these are no test: {listed(seen)}.")
    result = drawn(fans, subjects.up)
    return replace(
        result,
        headline=_headline(each, ahead, samples),
        summary={
            "individuals": len(rows),
            "samples": samples,
            "minutes": ahead / MINUTE,
            "score_m": each["score_m"].mean(),
            "skipped": sorted(set(parameters.individuals or courses.names) - set(names)),
        },
        tables={"forecasts": each} | result.tables | {"samples": table},
    )


def _until(courses: Courses, parameters: ForecastParameters, interval: int) -> Courses:
    """The chosen animals up to the moment, if they were being tracked then."""
    if unknown := sorted(set(parameters.individuals) - set(courses.names)):
        raise InputError(f"There is no {listed(unknown)}. Choose from: {listed(courses.names.to_list())}.")
    kept = courses.names.is_in(parameters.individuals or courses.names.implode()).to_numpy()[courses.unit]
    if (parameters.at_s is not None) if courses.geographic else parameters.at:
        raise InputError("Give `at` for tracks, and `at_s` for paths.")
    if parameters.at is None and parameters.at_s is None:
        return courses.rows(kept)
    at = to_micros(parameters.at) if parameters.at else round((parameters.at_s or 0) * SECOND)
    tracked = np.isin(
        courses.unit, courses.unit[kept & (courses.time <= at) & (courses.time >= at - courses.gap(interval))]
    )
    if not tracked.any():
        span = (
            f"{from_micros(t):%Y-%m-%d %H:%M} UTC" if courses.geographic else f"{t / SECOND:g} s"
            for t in (at, courses.time[kept].min(), courses.time[kept].max())
        )
        raise InputError(
            "None has a position in the {} up to {}. Choose a time from {} to {}, outside their gaps.".format(
                lasting(courses.gap(interval)), *span
            )
        )
    return courses.rows(tracked & (courses.time <= at))


def _real(courses: Courses, unit: int, start: int, ahead: int, interval: int) -> Floats | None:
    """The path that the animal took, if it is known where that ends."""
    own = slice(*np.searchsorted(courses.unit, [unit, unit + 1]))
    time, xyz, end = courses.time[own], courses.xyz[own], start + ahead
    first, last = np.searchsorted(time, [start, end])
    if last == len(time) or (time[last] > end and time[last] - time[last - 1] > courses.gap(interval)):
        return None
    share = (end - time[last - 1]) / (time[last] - time[last - 1])
    path = np.vstack([xyz[first:last], xyz[last - 1] + share * (xyz[last] - xyz[last - 1])])
    return np.column_stack(lon_lat(path)) if courses.geographic else path


_SCORES = ("median_distance_m", "real_distance_m", "score_m", "inside_percent")


def _scored(fan: Fan) -> tuple[float | None, ...]:
    ends = between(fan.past[-1], fan.futures[:, -1], fan.geographic)
    median = float(np.median(np.linalg.norm(ends, axis=1)))
    if fan.real is None:
        return median, None, None, None
    truth = between(fan.past[-1], fan.real[-1:], fan.geographic)
    return median, float(np.linalg.norm(truth)), float(energy_scores(ends[None], truth)[0]), fan.inside()


def _headline(each: pl.DataFrame, ahead: int, samples: int) -> str:
    who = each[0, 0] if len(each) == 1 else f"each of {len(each):,} individuals"
    far = distance(float(np.median(each["median_distance_m"].to_numpy())))
    headline = f"{count(samples, 'simulated future')} of {who}, {lasting(ahead)} ahead, ending about {far} away."
    if len(judged := each["inside_percent"].drop_nulls()) == len(each) == 1:
        headline += f" It really ended {'outside the 90' if judged[0] > 90 else f'inside the {judged[0]:.0f}'}% region."
    elif len(judged):
        headline += (
            f" The 90% region holds the real end for {(judged <= 90).sum():,} of {len(judged):,}, and the 50% region "
            f"for {(judged <= 50).sum():,}."
        )
    return headline

"""The work of `simulate`."""

import numpy as np
import polars as pl

from wingtrace.analysis import movers
from wingtrace.analysis import simulate_report as report
from wingtrace.analysis.catalogue.simulate import SimulateParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Product, Result
from wingtrace.analysis.figures import distance
from wingtrace.analysis.moving import Subjects, positions
from wingtrace.arrays import HOUR, Floats, Ints, to_micros
from wingtrace.errors import InputError, listed
from wingtrace.sequence.batches import Series
from wingtrace.sequence.cells import CellGrid, reached
from wingtrace.sequence.futures import Mover
from wingtrace.sequence.habits import MEASURES, habits
from wingtrace.sequence.inputs import UNKNOWN
from wingtrace.sequence.model import MovementModel
from wingtrace.sequence.steps import Steps, arriving
from wingtrace.tables.numbers import to_float
from wingtrace.trajectory.kinematics import with_kinematics
from wingtrace.trajectory.tracks import NONE_REJECTED, Tracks
from wingtrace.vision.paths import FlightPaths, Up


def simulate(parameters: SimulateParameters, context: Context) -> Result:
    subjects = Subjects.of(parameters, context) if parameters.tracks or parameters.paths else None
    model = movers.load(parameters.model, context, subjects)
    settings, scaling, total = model.settings, model.settings.scaling, parameters.count
    if settings.options.kind != "mixture":
        raise InputError(f"A model of kind={settings.options.kind} draws nothing at random. Train a mixture.")
    if parameters.start and (subjects or not scaling.geographic):
        raise InputError("`start` is for tracks that start afresh. Leave it out.")
    like, waypoints = _like(model, parameters.like), _waypoints(model, parameters.through)
    mover, random = movers.mover_of(model, parameters.grids, context), np.random.default_rng(parameters.seed)
    real = model.real if like is None else model.real.filter(kind=like)
    # Evenly spaced through the real tracks by length, so that a few trips already have the real mix.
    chosen = real.sort("steps", "time")[
        random.permutation(((np.arange(total) + random.random()) * len(real) / total).astype(int))
    ]
    if subjects:
        kind = (
            movers.classes_of(model, subjects, subjects.courses.unit, context)
            if like is None
            else np.full(len(subjects.courses.names), like)
        )
        series = movers.recent(mover, subjects.courses, kind, context)
        rows = np.resize(series.steps.last_rows, total)
        kind = kind[series.steps.unit[rows]]
    else:
        series, rows, kind = _afresh(mover, chosen, parameters), np.arange(total), chosen["kind"].to_numpy()
    lengths = (
        np.full(total, max(round(parameters.hours * HOUR / scaling.interval), 2))
        if parameters.hours
        else chosen["steps"].to_numpy()
    )
    movers.check_size(total, int(lengths.max()))
    futures = mover.futures(
        series, rows, int(lengths.max()), 1, random, lambda done: context.progress(0.9 * done, "Simulating"), waypoints
    )
    steps = _steps(series.steps, rows, futures[:, 0], lengths)
    movers.note_weather(mover, steps.place, steps.time, context)

    names = pl.Series([f"simulated {n + 1:0{len(str(total))}}" for n in range(total)])
    about = {"simulated": pl.repeat("yes", total, eager=True)}
    if settings.by:
        about.setdefault(settings.by, pl.Series([*scaling.classes, None]).gather(kind))
    if subjects:
        about["primed_by"] = subjects.courses.names.gather(series.steps.unit[rows])
    table, product = _product(steps, names, about, subjects.up if subjects else settings.up)
    group = about[settings.by] if settings.by else pl.repeat("simulated", total, eager=True)

    made = habits(steps, settings.stationary_ms)
    own = made.select(names.gather(made["unit"]).alias(table.columns[0]), "steps", *MEASURES)
    comparison = report.compare(real, own)
    headline = report.headline(
        comparison, total, parameters.like, not (subjects or parameters.hours or parameters.through)
    )
    if waypoints is not None:
        grid = CellGrid(scaling)
        own = own.with_columns(reached=reached(grid.at(steps.place), steps.unit, grid.at(waypoints)))
        passed = (own["reached"] == len(waypoints)).sum()
        headline += f" {passed:,} passed through all the given cells, which are {distance(grid.side_m)} wide."
    return Result(
        headline=headline,
        summary={
            "simulated": total,
            "stationary_ms": settings.stationary_ms,
            "ratio": dict(comparison["measure", "ratio"].rows()),
        },
        tables={"comparison": comparison, "habits": own, "simulated": table},
        figures=[report.side_by_side(real[name], own[name], title) for name, title in MEASURES.items()],
        datasets={"simulated": product},
        files=report.trips_explorer(table, group, waypoints) if scaling.geographic else {},
    )


def _product(steps: Steps, names: pl.Series, about: dict[str, pl.Series], up: Up) -> tuple[pl.DataFrame, Product]:
    """`about` has a value for each trip."""
    key = "individual" if steps.geographic else "path"
    table = pl.DataFrame({key: names.gather(steps.unit)} | positions(steps.time, steps.place, steps.geographic, up))
    table = table.hstack(
        [values.gather(steps.unit).alias(name) for name, values in about.items() if name not in table.columns]
    )
    if not steps.geographic:
        return table, FlightPaths(table, [report.MARK], up)
    table = with_kinematics(table.with_columns(flag=pl.lit("")))
    return table, Tracks(table, NONE_REJECTED, [], [report.MARK])


def _like(model: MovementModel, value: str | None) -> int | None:
    if value and not model.settings.by:
        raise InputError("The model was told no attribute. Train one with `by`, such as by=sex.")
    if value and movers.class_of(model, value) == UNKNOWN:
        raise InputError(
            f"The model knows no {model.settings.by} '{value}'. Choose from: {listed(model.settings.scaling.classes)}."
        )
    return movers.class_of(model, value) if value else None


def _waypoints(model: MovementModel, through: list[str]) -> Floats | None:
    if not through:
        return None
    scaling = model.settings.scaling
    if model.settings.options.cells == "none":
        raise InputError("The model cannot be steered. Train one with cells=arrival.")
    places = []
    for text in through:
        place = to_float(pl.Series(text.replace(",", " ").replace(";", " ").split(), dtype=pl.String)).to_numpy()
        if len(place) != 2 or not np.isfinite(place).all() or (scaling.geographic and abs(place[1]) > 90):
            raise InputError(
                f"'{text}' is not a place. Give the longitude and the latitude, or x and y, like 139.5 41.2."
            )
        places.append(place := np.pad(place, (0, scaling.dimensions - 2)))
        if not CellGrid(scaling).holds(place[None]).all():
            raise InputError(f"'{text}' is outside the area that the model has learned. Is the longitude first?")
    return np.array(places)


def _afresh(mover: Mover, chosen: pl.DataFrame, parameters: SimulateParameters) -> Series:
    place, scaling, total = chosen["place"].to_numpy(), mover.scaling, len(chosen)
    time = np.full(total, to_micros(parameters.start)) if parameters.start else chosen["time"].to_numpy()
    steps = Steps(
        scaling.geographic, scaling.interval, np.arange(total), time, place, np.zeros_like(place), np.ones(total, bool)
    )
    return Series.of(steps, scaling, chosen["kind"].to_numpy(), mover.weather(place, time))


def _steps(before: Steps, rows: Ints, futures: Floats, lengths: Ints) -> Steps:
    unit, number = np.nonzero(np.arange(futures.shape[1] + 1) <= lengths[:, None])
    place, first = np.concatenate([before.place[rows, None], futures], axis=1)[unit, number], number == 0
    step = arriving(place, first, before.geographic)
    return Steps(
        before.geographic, before.interval, unit, before.time[rows][unit] + number * before.interval, place, step, first
    )

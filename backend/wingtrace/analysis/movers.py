"""Sets a saved movement model to work on new tracks, and says where it does not fit them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.analysis.context import Context
from wingtrace.analysis.figures import count, lasting
from wingtrace.analysis.movement_report import lacking
from wingtrace.analysis.moving import Subjects
from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError, listed
from wingtrace.sequence.batches import Series
from wingtrace.sequence.courses import Courses
from wingtrace.sequence.futures import Mover
from wingtrace.sequence.inputs import UNKNOWN
from wingtrace.sequence.model import MADE_BY, MovementModel
from wingtrace.sequence.steps import Steps
from wingtrace.sequence.weather import weather_at
from wingtrace.trajectory.paths import meaning

SHORT_HISTORY = 3


def load(id: str, context: Context, subjects: Subjects | None) -> MovementModel:
    model = MovementModel.restore(context.model(id, MADE_BY))
    if subjects:
        scaling, courses = model.settings.scaling, subjects.courses
        wanted, given = ("tracks" if one.geographic else f"{one.dimensions}D paths" for one in (scaling, courses))
        if wanted != given:
            raise InputError(f"The model learned from {wanted}, and these are {given}. Train one on them.")
        if not courses.starts.all():
            subjects.check_interval(scaling.interval, context)
    return model


def mover_of(model: MovementModel, grid_ids: Sequence[str], context: Context) -> Mover:
    settings = model.settings
    if grid_ids and not settings.scaling.weather:
        context.notes.append("The model learned without weather, so the grids are not used.")
    grids = context.grids(grid_ids) if settings.scaling.weather else []

    def weather(place: Floats, time: Ints) -> dict[str, Floats]:
        values = weather_at(grids, place, time)
        if absent := [name for name in settings.scaling.weather if name not in values]:
            raise InputError(f"The model learned with {listed(absent)}. Give `grids` that hold the same.")
        return {name: values[name] for name in settings.scaling.weather}

    return Mover(model.network, settings.options, settings.scaling, weather)


def class_of(model: MovementModel, value: str | None) -> int:
    *known, wanted = meaning(
        pl.Series([*model.settings.scaling.classes, value], dtype=pl.String), model.settings.by or ""
    )
    return known.index(wanted) if wanted in known else UNKNOWN


def classes_of(model: MovementModel, subjects: Subjects, used: Ints, context: Context) -> Ints:
    """Each unit's. Those of `used` that have none are noted."""
    names, by = subjects.courses.names, model.settings.by
    given = by and by.casefold() in map(str.casefold, subjects.table.columns)
    kind = np.array(
        [class_of(model, value) for value in (subjects.attribute(by) if by and given else [None] * len(names))]
    )
    if by and (lacks := (kind == UNKNOWN) & np.isin(np.arange(len(names)), used)).any():
        classes = " or ".join(model.settings.scaling.classes)
        context.notes.append(
            f"It does without the {by} of those that are not given as {classes}: "
            f"{listed(names.filter(lacks).to_list())}."
        )
    return kind


def recent(mover: Mover, courses: Courses, kind: Ints, context: Context) -> Series:
    """The steps that lead up to each unit's last position."""
    interval = mover.scaling.interval
    ends = np.flatnonzero(np.diff(courses.unit, append=-1))
    since = courses.time[ends][np.searchsorted(courses.unit[ends], courses.unit)] - (mover.options.span + 1) * interval
    steps = Steps.of(courses.rows(courses.time >= since - courses.gap(interval)), interval)
    rows, names = steps.last_rows, courses.names.gather(steps.unit[steps.last_rows])
    if (strange := mover.scaling.strange(steps.place[rows])).any():
        context.notes.append(
            "These are outside the area that it has learned, so it goes by their movement alone, which its test does "
            f"not cover: {listed(names.filter(strange).to_list())}."
        )
    if short := names.filter(steps.before[rows] < SHORT_HISTORY).to_list():
        context.notes.append(
            f"Under {lasting(SHORT_HISTORY * interval)} of unbroken track leads up to the start of {listed(short)}, "
            "so it knows little of what they were doing."
        )
    return Series.of(steps, mover.scaling, kind, mover.weather(steps.place, steps.time))


def check_size(futures: int, length: int) -> None:
    if futures * length > limits.FUTURE_PLACES or length > limits.FUTURE_STEPS:
        raise InputError(
            f"That is {count(futures, 'future')} of {length:,} steps. The limit is {limits.FUTURE_STEPS:,} steps, and "
            f"{limits.FUTURE_PLACES:,} positions in all. Ask for fewer or shorter ones."
        )


def note_weather(mover: Mover, place: Floats, time: Ints, context: Context) -> None:
    if mover.scaling.weather:
        some = np.random.default_rng(0).integers(len(time), size=10_000)
        context.notes += lacking(mover.weather(place[some], time[some]), "simulated positions")

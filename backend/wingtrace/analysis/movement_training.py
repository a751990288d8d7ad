"""The work of `train-movement`."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
import safetensors.numpy

from wingtrace.analysis import movement_report
from wingtrace.analysis.catalogue.train_movement import TrainMovementParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import lasting
from wingtrace.analysis.moving import Subjects
from wingtrace.arrays import SECOND, Bools, Floats, Ints
from wingtrace.environment.grid import Grid
from wingtrace.errors import InputError, listed
from wingtrace.learning import load_weights, weights_of
from wingtrace.mining.labels import number_classes
from wingtrace.process.annotate import annotated_columns
from wingtrace.sequence.assessing import assess_forecasts, assess_reconstructions, horizon_of
from wingtrace.sequence.batches import Series, Windows
from wingtrace.sequence.futures import Mover
from wingtrace.sequence.habits import habits, stationary_speed
from wingtrace.sequence.inputs import UNKNOWN, Scaling
from wingtrace.sequence.model import MovementModel, Settings
from wingtrace.sequence.networks import Network, network_of
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.search import SEARCHED, trial_options
from wingtrace.sequence.steps import Steps, held_out
from wingtrace.sequence.training import Budget, Record, Trainer
from wingtrace.sequence.weather import weather_at

_PARTS = ["learned from", "stopped by", "tested on"]
_TRAINING = 0.95


@dataclass(frozen=True)
class _Prepared:
    subjects: Subjects
    options: NetworkOptions
    steps: Steps
    kind: Ints
    parts: list[Series]
    held: str
    grids: list[Grid]


def train(parameters: TrainMovementParameters, context: Context) -> Result:
    ready = _prepare(parameters, context)
    (learned, _, tested), options, tables = ready.parts, ready.options, {}
    if parameters.search:
        trials = pl.concat(context.map(trial, list(range(parameters.search + 1)))).sort("loss", maintain_order=True)
        options, record = trial_options(options, trials["trial"][0]), Record.model_validate_json(trials["record"][0])
        network = network_of(learned.inputs.shape[1], learned.scaling.dimensions, options).eval()
        load_weights(network, safetensors.numpy.load(trials["weights"][0]))
        tables["trials"] = trials.drop("record", "weights")
    else:
        network, record = _fit(ready, options, parameters, context, 0)
    mover = Mover(network, options, learned.scaling, partial(weather_at, ready.grids))
    horizon = options.ahead if options.kind == "predictor" else horizon_of(learned.steps, tested.steps)
    assessment = (
        assess_reconstructions(mover, tested)
        if options.kind == "autoencoder"
        else assess_forecasts(
            mover,
            learned.steps,
            tested,
            horizon,
            lambda done: context.progress(_TRAINING + (1 - _TRAINING) * done, "Testing"),
        )
    )
    result = movement_report.assessed(
        assessment,
        record,
        options,
        ready.steps.interval,
        ready.held,
        len(np.unique(ready.subjects.courses.owner[tested.steps.unit])),
    )
    names, steps = ready.subjects.courses.names, ready.steps
    split = pl.concat(
        pl.DataFrame({"individual": names.gather(np.unique(part.steps.unit)), "part": name})
        for part, name in zip(ready.parts, _PARTS, strict=True)
    )
    settings = Settings(
        options=options,
        scaling=learned.scaling,
        inputs=learned.inputs.shape[1],
        by=parameters.by,
        up=ready.subjects.up,
        horizon=horizon,
        stationary_ms=parameters.stationary_ms or stationary_speed(steps),
        learned_from=split.filter(part=_PARTS[0])["individual"].to_list(),
    )
    real = habits(steps, settings.stationary_ms)
    rows = real["first_row"].to_numpy()
    real = real.drop("unit", "first_row").with_columns(
        kind=ready.kind[steps.unit[rows]], time=steps.time[rows], place=steps.place[rows]
    )
    again = options.model_dump(include=set(SEARCHED)) | {"search": 0} if parameters.search else {}
    again |= {} if record.settled and not again else {"steps": record.steps}
    model = MovementModel(settings, network, real).saved(f"The model{result.headline.removeprefix('It')}")
    return replace(
        result,
        summary=result.summary
        | {"settings": options.model_dump(include=set(SEARCHED)), "weather": list(learned.scaling.weather)},
        notes=[f"To repeat this run exactly, give {' '.join(f'{key}={value}' for key, value in again.items())}."]
        * bool(again),
        tables=result.tables | {"split": split} | tables,
        datasets={"movement model": model},
        files={"model": model.file()},
    )


def trial(parameters: TrainMovementParameters, context: Context, number: int) -> pl.DataFrame:
    ready = _prepare(parameters, context)
    options = trial_options(ready.options, number)
    network, record = _fit(ready, options, parameters, context, number)
    kept = {"record": record.model_dump_json(), "weights": safetensors.numpy.save(weights_of(network))}
    scores = {"trial": number, "loss": record.best_loss, "steps": record.steps}
    return pl.DataFrame([scores | options.model_dump(include=set(SEARCHED)) | kept])


def _fit(
    ready: _Prepared, options: NetworkOptions, parameters: TrainMovementParameters, context: Context, number: int
) -> tuple[Network, Record]:
    trainer = Trainer(ready.parts[0], ready.parts[1], options, context.checkpoint() / f"{number}.safetensors")
    shown = 0

    def report(done: float, record: Record) -> None:
        nonlocal shown
        context.progress(_TRAINING * done, f"Training, step {record.steps:,}")
        if len(record.losses) > shown and not parameters.search:
            shown = len(record.losses)
            context.emit("losses", movement_report.losses(record, options))

    return trainer.train(Budget(60 * parameters.max_minutes, parameters.steps), report), trainer.record


def _prepare(parameters: TrainMovementParameters, context: Context) -> _Prepared:
    options, subjects = _options(parameters), Subjects.of(parameters, context)
    courses, grids = subjects.courses, context.grids(parameters.grids)
    interval = round(parameters.interval_s * SECOND) if parameters.interval_s else courses.interval(coarse=True)
    subjects.check_interval(interval, context)
    steps = Steps.of(courses, interval)
    if unused := courses.names.filter(np.bincount(steps.unit, ~steps.first) == 0).to_list():
        context.notes.append(
            f"These have no step of {lasting(interval)} without a gap, and are left out: {listed(unused)}."
        )
    steps = steps.rows(~steps.first | (steps.after > 0))
    if len(steps) < 60:
        raise InputError(
            f"There are only {len(steps)} steps of {lasting(interval)} to learn from, and it takes 60. Give more or "
            "longer tracks."
        )
    classes: list[str] = []
    kind = np.full(len(courses.names), UNKNOWN)
    if parameters.by:
        classes, kind = number_classes(subjects.attribute(parameters.by), parameters.by)
    parts, held = held_out(steps, courses.owner, options.seed)
    if unseen := [name for n, name in enumerate(classes) if n not in kind[steps.unit[parts[0]]]]:
        raise InputError(
            f"No animal whose {parameters.by} is {listed(unseen)} is left to learn from: each was held out, or has no "
            f"step of {lasting(interval)}. Add animals, or change `seed` or `interval_s`."
        )
    weather = weather_at(grids, steps.place, steps.time)
    if not grids and options.kind == "mixture" and annotated_columns(subjects.table):
        context.notes.append(
            "It was not told the annotated weather. Give the grids themselves, as futures leave the track."
        )
    context.notes += movement_report.lacking(weather, "steps")

    def own(rows: Bools) -> dict[str, Floats]:
        return {name: values[rows] for name, values in weather.items()}

    pieces = [(steps.rows(rows), own(rows)) for rows in parts]
    scaling = Scaling.of(pieces[0][0], options.knows_place, classes, pieces[0][1])
    series = [Series.of(piece, scaling, kind, met) for piece, met in pieces]
    Windows(series[2], options)  # refuses tracks that are too short to test on, before the training and not after
    return _Prepared(subjects, options, steps, kind, series, held, grids)


def _options(parameters: TrainMovementParameters) -> NetworkOptions:
    mixture = parameters.kind == "mixture"
    if mixture and (parameters.cell == "bilstm" or parameters.layers > 3):
        raise InputError("A mixture reads forwards only, in up to 3 layers. Choose those, or another `kind`.")
    if not mixture and (parameters.by or parameters.grids or parameters.cells != "none"):
        raise InputError("Only a mixture can be told `by`, `grids` or `cells`. Leave them out, or change `kind`.")
    if parameters.peepholes and parameters.cell == "gru":
        raise InputError("A GRU has no cells for peepholes to read. Choose an LSTM.")
    return NetworkOptions.model_validate(parameters.model_dump() | {"knows_place": mixture and parameters.knows_place})

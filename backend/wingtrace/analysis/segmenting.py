"""The work of `segment`."""

from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace.analysis.catalogue.segment import SegmentParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Product, Result
from wingtrace.analysis.figures import lasting
from wingtrace.analysis.moving import Subjects
from wingtrace.analysis.segment_report import (
    METHODS,
    compared,
    headline,
    hmm_table,
    state_figures,
    steps_explorer,
    time_budget,
)
from wingtrace.arrays import SECOND, Ints
from wingtrace.errors import InputError
from wingtrace.mining.labels import number_classes, without
from wingtrace.sequence import hmm
from wingtrace.sequence.states import agreement, by_speed, described, names_of
from wingtrace.sequence.steps import Steps
from wingtrace.trajectory.paths import groups
from wingtrace.trajectory.tracks import Tracks, with_new_columns
lazy from wingtrace.analysis.movers import load
lazy from wingtrace.mining.views import views
lazy from wingtrace.sequence.hidden import clusters, hidden_states
lazy from wingtrace.sequence.model import MovementModel

_COLUMNS = ["hmm_state", "hmm_probability", "network_state"]
"""Those of an earlier run are replaced."""
_SHOWN = 1500
_STEPS_FOR_A_STATE = 10


def segment(parameters: SegmentParameters, context: Context) -> Result:
    subjects, count = Subjects.of(parameters, context), parameters.states
    model, steps = _prepare(parameters, subjects, context)
    moving, courses, names = np.flatnonzero(~steps.first), subjects.courses, names_of(count)
    speed, turn, first = steps.speed[moving], steps.turn[moving], steps.before[moving] == 1
    if len(moving) < _STEPS_FOR_A_STATE * count or np.ptp(speed) < 1e-6:
        raise InputError(
            f"There are too few steps of {lasting(steps.interval)}, or all alike, to find {count} states. Give longer "
            "tracks of animals that move."
        )
    covering = steps.covering(courses)
    truth = _truth(parameters, subjects, covering)
    features = hmm.features_of(speed * (steps.interval / SECOND), turn)
    fitted, likelihood = hmm.fit(
        features,
        first,
        count,
        parameters.seed,
        lambda done: context.progress(0.4 * done, "Fitting the hidden Markov model"),
    )
    state = fitted.likeliest(features, first)
    sure, rank = fitted.chances(features, first)[0][np.arange(len(state)), state], by_speed(state, speed, count)
    states = {"hmm": names.gather(rank[state])}
    shown = np.sort(np.random.default_rng(parameters.seed).choice(len(moving), min(len(moving), _SHOWN), replace=False))
    views = pl.DataFrame()
    if model:
        state, views = _clustered(model, steps, shown, parameters, context)
        states["network"] = names.gather(by_speed(state, speed, count)[state])

    of_position = pl.Series((np.cumsum(~steps.first) - 1)[covering]).set(pl.Series(covering < 0), None)
    columns = {f"{method}_state": own.gather(of_position) for method, own in states.items()}
    table, product = _with_columns(subjects, columns | {"hmm_probability": pl.Series(sure).gather(of_position)})
    about = pl.concat(
        described(own, speed, turn, first, steps.interval).select(pl.lit(method).alias("method"), pl.all())
        for method, own in states.items()
    )
    budget = time_budget(courses.names.gather(steps.unit[moving]), states, steps.interval)
    result = Result(
        headline=headline(about, steps.interval),
        summary={
            "interval_s": steps.interval / SECOND,
            "steps": len(moving),
            "log_likelihood": likelihood,
            "labelled_share": float((covering >= 0).mean()),
            "skipped": sorted(set(courses.names) - set(budget["individual"])),
            "aic": 2 * (fitted.parameters(features) - likelihood),
        },
        tables={"states": about, "fixes": table, "budget": budget, "hmm": hmm_table(fitted, rank.argsort(), names)},
        figures=[one for method, own in states.items() for one in state_figures(METHODS[method], own, speed, turn)],
        datasets={"segmented": product},
        files=steps_explorer(subjects.units, steps, shown, states, views) if subjects.units else {},
        plots=[f"{method}_state" for method in states],
        notes=["States are kinds of movement, not known behaviour. Check them against what you know of the animals."],
    )
    if model:
        result.summary["agreement_of_methods"] = agreement(states["network"], states["hmm"])[1]["adjusted_rand"]
    if truth is None:
        return result
    return compared(result, {method: columns[f"{method}_state"] for method in states}, truth)


def _truth(parameters: SegmentParameters, subjects: Subjects, covering: Ints) -> pl.Series | None:
    if not parameters.truth:
        return None
    truth = without(groups(subjects.table, parameters.truth), parameters.unlabelled, parameters.truth)
    number_classes(truth.filter(covering >= 0), parameters.truth)
    return truth


def _with_columns(subjects: Subjects, columns: dict[str, pl.Series]) -> tuple[pl.DataFrame, Product]:
    """The tracks or paths with these columns, which have a value for each position in use."""
    spread = subjects.units.spread if subjects.units else lambda name, values: values.alias(name)
    source = subjects.source
    table = with_new_columns(
        (source.fixes if isinstance(source, Tracks) else source.table).drop(_COLUMNS, strict=False),
        *(spread(*one) for one in columns.items()),
    )
    return table, replace(source, fixes=table) if isinstance(source, Tracks) else replace(source, table=table)


def _prepare(parameters: SegmentParameters, subjects: Subjects, context: Context) -> tuple[MovementModel | None, Steps]:
    model, interval = None, round((parameters.interval_s or 0) * SECOND)
    if parameters.model:
        model = load(parameters.model, context, subjects)
        if interval not in (0, interval := model.settings.scaling.interval):
            raise InputError(f"The model reads steps of {lasting(interval)}. Leave `interval_s` out, or train another.")
        context.notes.append(f"Both methods use the model's steps of {lasting(interval)}, and states depend on that.")
    interval = interval or subjects.courses.interval()
    subjects.check_interval(interval, context)
    return model, Steps.of(subjects.courses, interval)


def _clustered(
    model: MovementModel, steps: Steps, shown: Ints, parameters: SegmentParameters, context: Context
) -> tuple[Ints, pl.DataFrame]:
    vectors = hidden_states(model, steps, lambda done: context.progress(0.4 + 0.4 * done, "Reading hidden states"))[
        ~steps.first
    ]
    flat = views(vectors[shown].astype(float), parameters.seed)
    tsne = (shown, flat["tsne_x", "tsne_y"].to_numpy()) if parameters.view == "tsne" else None
    return clusters(vectors, parameters.states, parameters.seed, tsne), flat

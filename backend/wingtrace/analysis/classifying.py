"""The work of `classify`."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.analysis.catalogue.classify import ClassifyParameters
from wingtrace.analysis.classifier_report import answers, scored, with_places
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import bars, count
from wingtrace.errors import InputError, listed
from wingtrace.mining.classifiers import Lesson, classifier
from wingtrace.mining.labels import check_animals, from_table, number_classes, without
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.places import NoPlaces
from wingtrace.mining.validation import validate
from wingtrace.process.annotate import annotated_columns
from wingtrace.saved_model import Model, ModelInfo, unpacking
from wingtrace.trajectory.deployments import animal_table
from wingtrace.trajectory.individuals import animal_columns
from wingtrace.trajectory.paths import column
from wingtrace.trajectory.selection import select
from wingtrace.trajectory.units import Units

_TOO_SPARSE = 5
_UNPROVEN = "the model did not clearly beat guessing in its test"
_WITH_MOVEMENT = ("logistic", "svm", "boosting", "adaboost")


def train(parameters: ClassifyParameters, context: Context) -> Result:
    everyone, label = _with_owners(parameters, context), parameters.label
    options = _options(parameters, everyone)
    given = (
        from_table(everyone, context.inputs[parameters.labels].animals, label)
        if parameters.labels
        else everyone.attribute(label)
    )
    names, classes = number_classes(without(given, parameters.unlabelled, label), label)
    known, unknown = np.flatnonzero(classes >= 0), np.flatnonzero(classes < 0)
    if len(known) > limits.CLASSIFIED_TRACKS:
        raise InputError(f"It learns from at most {limits.CLASSIFIED_TRACKS:,} tracks. Choose some with `where`.")
    check_animals(names, classes[known], everyone.owner[known], label)
    if len(unknown):
        context.notes.append(f"No {label} is given for {listed(everyone.names.gather(unknown).to_list())}.")
    interval = float(np.quantile(everyone.intervals[known], 0.9, method="higher"))
    units = _at_interval(everyone.part(known), interval, context)
    share = 1 - 1 / (parameters.folds * parameters.repeats + 1)
    lesson = Lesson(
        units, classes[known], len(names), options, lambda done: context.progress(share * done, "Cross-validating")
    )
    untested = {"accuracy": None, "mcc": None}
    result = Result(f"It has learned {label} from {count(len(known), 'track')}, and is not tested.", untested, {})
    if parameters.folds:
        result = scored(validate(lesson, parameters.folds, parameters.repeats), lesson, names, label)
    lesson = replace(lesson, report=lambda done: context.progress(share + (1 - share) * done, "Learning from all"))
    settings = {
        "options": options.model_dump(),
        "classes": names,
        "label": label,
        "interval_s": interval,
        "unit": parameters.unit,
        "beats_majority": result.summary.get("beats_majority"),
        "shares": (np.bincount(classes[known]) / len(known)).tolist(),
        "box": [units.xyz.min(axis=0).tolist(), units.xyz.max(axis=0).tolist()],
    }
    about = f"The model is `{options.method}`. {result.headline}"
    model = Model(ModelInfo(made_by="classify", about=about, settings=settings), classifier(options).fit(lesson))
    with suppress(NoPlaces):
        result = with_places(result, lesson, names, label)
    if parameters.predict or len(unknown):
        new = _other(parameters, context) if parameters.predict else everyone.part(unknown)
        if seen := sorted(set(new.names) & set(units.names)):
            context.notes.append(f"It has learned from tracks of the same names, so these are no test: {listed(seen)}.")
        result.tables["predictions"] = _predict(model, new, context)
    facts = {
        "method": options.method,
        "tracks": len(known),
        "animals": int(units.owner.max()) + 1,
        "columns": options.columns,
    }
    return replace(
        result,
        summary=result.summary | facts,
        datasets={**result.datasets, "model": model},
        files=result.files | {"model": model.file()},
    )


def apply_model(parameters: ClassifyParameters, context: Context) -> Result:
    model = context.model(parameters.model or "", "classify")
    table = _predict(model, _other(parameters, context) if parameters.predict else parameters.units(context), context)
    if (unit := model.info.settings.get("unit")) != parameters.unit:
        context.notes.append(
            f"The model learned with unit={unit}. Its probabilities hold only for tracks of that kind."
        )
    counts = dict(
        table.filter(pl.col("caution").is_in(["", _UNPROVEN]))["predicted"].value_counts().sort("predicted").rows()
    )
    said = [f"labels {', '.join(f'{n:,} as {name}' for name, n in counts.items())}"] * bool(counts)
    said += [f"cannot judge {unjudged:,}"] if (unjudged := len(table) - sum(counts.values())) else []
    return Result(
        headline=f"The model {', and '.join(said)}.",
        summary={"accuracy": None, "mcc": None, "predicted": counts},
        tables={"predictions": table},
        figures=bars("Predicted", counts, "Tracks"),
    )


def _with_owners(parameters: ClassifyParameters, context: Context) -> Units:
    """The table of labels may be what says whose each track is."""
    fixes = context.selected(parameters).fixes
    rows = context.inputs[parameters.labels].animals if parameters.labels else []
    columns = [name for name in animal_table(rows).columns if name not in fixes.columns]
    named = [name for name in columns if name.casefold() == (parameters.animal or "").casefold()]
    for name in named or animal_columns(columns, certain=True):
        units = Units(fixes)
        fixes = fixes.with_columns(
            units.spread(name, from_table(units, rows, name).cast(pl.String).gather(units.animal))
        )
    return parameters.units(context, fixes)


def _options(parameters: ClassifyParameters, units: Units) -> ClassifierOptions:
    if parameters.folds == 1:
        raise InputError("One fold leaves nothing to learn from. Give two or more, or 0 to skip the test.")
    if parameters.with_movement and parameters.method not in (*_WITH_MOVEMENT, "combined"):
        raise InputError(f"with_movement works with {listed(_WITH_MOVEMENT)}. Choose one, or leave it out.")
    measures = parameters.method == "combined" or parameters.with_movement
    if parameters.columns and not measures:
        raise InputError(f"{parameters.method} reads only key points. Leave `columns` out, or set with_movement.")
    columns = [column(units.table, name).name for name in parameters.columns] or annotated_columns(
        units.table
    ) * measures
    if parameters.label.casefold() in map(str.casefold, columns):
        raise InputError(f"'{parameters.label}' is what it should predict, so it cannot be among the columns.")
    return ClassifierOptions.model_validate(parameters.model_dump() | {"columns": columns})


def _other(parameters: ClassifyParameters, context: Context) -> Units:
    return Units(
        select(context.tracks(parameters.predict or ""), by_trip=parameters.unit == "trip").fixes,
        parameters.max_gap_minutes,
    )


def _at_interval(units: Units, interval_s: float, context: Context) -> Units:
    """Speeds and turns depend on the fix interval, so a classifier would otherwise learn the loggers' settings."""
    if (thinned := units.thinned(interval_s)) is not units:
        context.notes.append(
            f"Tracks with more frequent fixes were thinned to one in {interval_s:,.0f} s, like the rest."
        )
    if sparse := units.names.filter(units.intervals > 2 * interval_s).to_list():
        context.notes.append(
            f"These have sparser fixes than it learned from, which may bias their answers: {listed(sparse)}."
        )
    return thinned


def _predict(model: Model, units: Units, context: Context) -> pl.DataFrame:
    with unpacking():
        settings = model.info.settings
        options = ClassifierOptions.model_validate(settings["options"])
        if lacking := [name for name in options.columns if name not in units.table.columns]:
            raise InputError(
                f"The model uses {listed(lacking)}, which the tracks to label lack. Run `annotate` on them first."
            )
        units = _at_interval(units, settings["interval_s"], context)
        chances, (low, high) = classifier(options).predict(model.arrays, units, options), np.array(settings["box"])
        off = np.linalg.norm(units.xyz - np.clip(units.xyz, low, high), axis=1)
        unlike = {
            "far from the tracks that it learned from": np.minimum.reduceat(off, units.offsets[:-1])
            > np.linalg.norm(high - low),
            "far sparser fixes than it learned from": units.intervals > _TOO_SPARSE * settings["interval_s"],
        }
        caution = pl.Series("caution", np.select(list(unlike.values()), list(unlike), ""))
        chances[(caution != "").to_numpy()] = settings["shares"]
    for reason in caution.filter(caution != "").unique().sort():
        named = listed(units.names.filter(caution == reason).to_list())
        context.notes.append(f"It cannot judge these, and gives them the commonest class ({reason}): {named}.")
    if settings.get("beats_majority") is False:
        caution = caution.replace("", _UNPROVEN)
        context.notes.append(f"Do not rely on the predictions: {_UNPROVEN}.")
    return answers(units.names, chances, settings["classes"]).with_columns(caution)

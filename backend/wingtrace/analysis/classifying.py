"""The work of `classify`."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.analysis import scoring_figures as figures
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.explorer import explorer, passing, routes_of
from wingtrace.analysis.figures import bars, count
from wingtrace.arrays import Floats
from wingtrace.errors import InputError, listed
from wingtrace.mining import folds
from wingtrace.mining.classifiers import Lesson, classifier
from wingtrace.mining.labels import check_animals, from_table, number_classes, without
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.places import NoPlaces
from wingtrace.mining.telling import PERCENTS, telling_places
from wingtrace.mining.validation import Validation, validate
from wingtrace.process.annotate import annotated_columns
from wingtrace.process.shapes import Shapes
from wingtrace.saved_model import Model, ModelInfo, unpacking
from wingtrace.trajectory.deployments import animal_table
from wingtrace.trajectory.individuals import animal_columns
from wingtrace.trajectory.paths import column
from wingtrace.trajectory.selection import select
from wingtrace.trajectory.units import Units

if TYPE_CHECKING:
    from wingtrace.analysis.catalogue.classify import ClassifyParameters

_TOO_SPARSE = 5
_WITH_MOVEMENT = ("logistic", "svm", "boosting", "adaboost")


def train(parameters: "ClassifyParameters", context: Context) -> Result:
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
        result = _scored(validate(lesson, parameters.folds, parameters.repeats), lesson, names, label)
    lesson = replace(lesson, report=lambda done: context.progress(share + (1 - share) * done, "Learning from all"))
    settings = {
        "options": options.model_dump(),
        "classes": names,
        "label": label,
        "interval_s": interval,
        "unit": parameters.unit,
        "shares": (np.bincount(classes[known]) / len(known)).tolist(),
        "box": [units.xyz.min(axis=0).tolist(), units.xyz.max(axis=0).tolist()],
    }
    about = f"The model is `{options.method}`. {result.headline}"
    model = Model(ModelInfo(made_by="classify", about=about, settings=settings), classifier(options).fit(lesson))
    with suppress(NoPlaces):
        result = _with_places(result, lesson, names)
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


def apply_model(parameters: "ClassifyParameters", context: Context) -> Result:
    model = context.model(parameters.model or "", "classify")
    table = _predict(model, _other(parameters, context) if parameters.predict else parameters.units(context), context)
    if (unit := model.info.settings.get("unit")) != parameters.unit:
        context.notes.append(
            f"The model learned with unit={unit}. Its probabilities hold only for tracks of that kind."
        )
    counts = dict(table.filter(caution="")["predicted"].value_counts().sort("predicted").rows())
    said = [f"labels {', '.join(f'{n:,} as {name}' for name, n in counts.items())}"] * bool(counts)
    said += [f"cannot judge {unjudged:,}"] if (unjudged := len(table) - sum(counts.values())) else []
    return Result(
        headline=f"The model {', and '.join(said)}.",
        summary={"accuracy": None, "mcc": None, "predicted": counts},
        tables={"predictions": table},
        figures=bars("Predicted", counts, "Tracks"),
    )


def _with_owners(parameters: "ClassifyParameters", context: Context) -> Units:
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


def _options(parameters: "ClassifyParameters", units: Units) -> ClassifierOptions:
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


def _other(parameters: "ClassifyParameters", context: Context) -> Units:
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
    return _answers(units.names, chances, settings["classes"]).with_columns(caution)


def _answers(individuals: pl.Series, chances: Floats, names: list[str]) -> pl.DataFrame:
    best = {"predicted": pl.Series(names).gather(chances.argmax(axis=1)), "probability": chances.max(axis=1)}
    return pl.DataFrame(
        {"individual": individuals} | best | {f"p_{name}": chances[:, n] for n, name in enumerate(names)}
    )


def _scored(validation: Validation, lesson: Lesson, names: list[str], label: str) -> Result:
    truth, guesses, owner = lesson.classes, validation.chances.argmax(axis=2), lesson.units.owner
    matrices = np.array([folds.confusion(truth, guess, len(names)) for guess in guesses])
    scores: dict[str, Any] = pl.DataFrame(map(folds.scores, matrices)).mean().row(0, named=True)
    low, high = folds.interval((guesses == truth).mean(axis=0), owner)
    majority = float(np.bincount(truth).max() / len(truth))
    by_fold = [
        (guess == truth)[fold == n].mean()
        for guess, fold in zip(guesses, validation.fold, strict=True)
        for n in np.unique(fold)
    ]
    actual = pl.Series(names).gather(truth)
    held_out = pl.concat(
        _answers(lesson.units.names, chances, names).select(
            "individual",
            pl.lit(n + 1).alias("repeat"),
            pl.Series("fold", fold + 1),
            actual.alias("actual"),
            pl.exclude("individual"),
        )
        for n, (chances, fold) in enumerate(zip(validation.chances, validation.fold, strict=True))
    )
    sizes = pl.DataFrame({"class": names, "tracks": np.bincount(truth), "animals": folds.animals_in(truth, owner)})
    confusion = folds.confusion_table(matrices.mean(axis=0), names, "tracks")
    tables = {
        "classes": sizes.hstack(folds.by_class(matrices.mean(axis=0))),
        "confusion": confusion,
        "held_out": held_out,
    }
    curve = folds.reliability(np.tile(truth, len(guesses)), np.concatenate(validation.chances))
    drawn = [
        figures.confusion(confusion, "tracks"),
        figures.reliability(curve, names[1] if len(names) == 2 else "a class"),
    ]
    if (validation.selected >= 0).all():
        tables["selection"] = pl.DataFrame(
            {"percent": PERCENTS, "accuracy": (validation.selected == truth[:, None]).mean(axis=0)}
        )
        drawn.append(figures.selection(tables["selection"], majority))
    verdict = f"The routes {'' if low > majority else 'do not clearly '}tell {label}" + f" ({listed(names)})" * (
        len(names) > 2
    )
    return Result(
        headline=f"{verdict}: {scores['accuracy']:.1%} of held-out tracks are right (95% interval {low:.0%} to "
        f"{high:.0%}), "
        f"against {majority:.1%} for always naming the commonest class.",
        summary=scores
        | {"accuracy_low": low, "accuracy_high": high, "majority_accuracy": majority, "beats_majority": low > majority}
        | {"fold_sd": float(np.std(by_fold, ddof=1)), "folds": int(validation.fold.max()) + 1},
        tables=tables,
        figures=drawn,
    )


def _with_places(result: Result, lesson: Lesson, names: list[str]) -> Result:
    places, clear = telling_places(lesson, names), pl.col("q_value") < 0.05
    percent = {name: (100 * pl.col(name)).round().cast(int) for name in ("share_of_class", "share_of_others")}
    marks = places.join(passing(lesson.visits), "key_point", "left", maintain_order="left").with_columns(
        name=pl.col("key_point").cast(pl.String),
        size="information_bits",
        colour=pl.when(clear).then("favours"),
        note=pl.format(
            "visited by {}% of {} and {}% of the others",
            percent["share_of_class"],
            "favours",
            percent["share_of_others"],
        ),
    )
    telling, routes = marks.filter(clear), routes_of(lesson.units, pl.Series(names).gather(lesson.classes))
    return replace(
        result,
        summary=result.summary | {"key_points": len(places), "telling_places": len(telling)},
        tables=result.tables | {"places": places},
        datasets={"telling places": Shapes.of_points(telling["favours"], telling)} if len(telling) else {},
        files=explorer(
            "key point", marks, routes, "Larger: more telling. Coloured by the class that favours it, if beyond chance"
        ),
    )

from dataclasses import replace

from pydantic import Field
lazy import numpy as np
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Result
from wingtrace.analysis.place_parameters import UnitParameters, Unlabelled
from wingtrace.fields import GROUP_COLUMN, NUMBER_COLUMN, Seed
from wingtrace.mining.options import UNLABELLED
lazy from wingtrace.analysis import scoring_figures
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import bars
lazy from wingtrace.errors import InputError
lazy from wingtrace.mining import folds
lazy from wingtrace.mining.behaviour import learn_behaviour
lazy from wingtrace.mining.labels import number_classes, without
lazy from wingtrace.trajectory.paths import groups
lazy from wingtrace.trajectory.tracks import with_new_columns


class BehaviourParameters(UnitParameters):
    label: str = Field(
        "label",
        description="The column to learn from. 'label' holds what was labelled on the map.",
        json_schema_extra=GROUP_COLUMN,
    )
    unlabelled: Unlabelled = Field([*UNLABELLED, "-1"])
    columns: list[str] = Field(
        [],
        max_length=100,
        description="Numeric columns to learn from, beside the movement.",
        json_schema_extra=NUMBER_COLUMN,
    )
    seed: Seed = 0


def run(parameters: BehaviourParameters, context: Context) -> Result:
    tracks, label = context.selected(parameters), parameters.label
    if label == "label" and label not in map(str.lower, tracks.fixes.columns):
        raise InputError("These tracks have no labels. Label some stretches on the map, or name a column in `label`.")
    if label.casefold() in map(str.casefold, parameters.columns):
        raise InputError(f"'{label}' is what it should learn, so it cannot be among the columns.")
    units = parameters.units(context, tracks.fixes)
    names, classes = number_classes(without(groups(units.table, label), parameters.unlabelled, label), label)
    found = learn_behaviour(units, classes, parameters.columns, parameters.seed, context.progress)
    given = classes >= 0
    ours, theirs = (
        folds.confusion(classes[given], guess, len(names), units.weights[given] / 60)
        for guess in (found.held_out, found.by_speed)
    )
    scores, baseline = folds.scores(ours), folds.scores(theirs)
    behaviour = pl.Series(names).gather(np.where(given, classes, found.guess))
    sure = np.where(given | np.isnan(units.speed), np.nan, found.chance)
    behaviour = behaviour.set(pl.Series(~given & np.isnan(units.speed)), None)
    fixes = with_new_columns(
        tracks.fixes, units.spread("behaviour", behaviour), units.spread("behaviour_probability", sure)
    )
    timed = pl.DataFrame(
        {"individual": units.table["individual"], "behaviour": behaviour, "hours": units.weights / 3600}
    )
    budget = timed.drop_nulls().group_by("individual", "behaviour").sum().sort("individual", "behaviour")
    confusion, classes_table = (
        folds.confusion_table(ours, names, "minutes"),
        pl.DataFrame({"behaviour": names}).hstack(folds.by_class(ours)),
    )
    better = "against" if scores["accuracy"] > baseline["accuracy"] else "which is no better than"
    return Result(
        headline=f"On held-out {found.held} it is right {scores['accuracy']:.1%} of the time, {better} "
        f"{baseline['accuracy']:.1%} for the best thresholds of speed.",
        summary=scores | {"speed_threshold": baseline, "held_out": found.held, "labelled_fixes": int(given.sum())},
        tables={"fixes": fixes, "budget": budget, "classes": classes_table, "confusion": confusion},
        figures=[
            *bars("Time in each behaviour", dict(budget.group_by("behaviour").agg(pl.sum("hours")).rows()), "Hours"),
            scoring_figures.confusion(confusion, "minutes", "Held-out minutes"),
        ],
        datasets={"with behaviour": replace(tracks, fixes=fixes)},
        plots=["behaviour"],
        notes=[
            f"'{name}' is labelled in one bout only, so it cannot be tested. Label more of it."
            if bouts == 1
            else f"It finds only {recall:.0%} of '{name}', so the time in that is not to be trusted. Label more of it."
            for (name, recall), bouts in zip(classes_table["behaviour", "recall"].rows(), found.bouts, strict=True)
            if recall < 0.5 or bouts == 1
        ],
    )


ANALYSIS = Analysis(
    name="behaviour",
    question="Label the rest like this",
    description="Learns from the stretches that you labelled on the map, labels all the other fixes, and tests itself "
    "against a speed threshold.",
    parameters=BehaviourParameters,
    tables={
        "fixes": "The fixes, with behaviour. Given labels are kept, and the others have a behaviour_probability.",
        "budget": "individual, behaviour, hours.",
        "classes": "behaviour, and its held-out precision, recall and f1, by time.",
        "confusion": "actual, predicted, minutes.",
    },
    run=run,
    order=260,
)

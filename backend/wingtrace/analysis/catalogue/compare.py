from typing import Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result
from wingtrace.analysis.place_parameters import UnitParameters, Unlabelled
from wingtrace.fields import EXPERT, GROUP_COLUMN, NUMBER_COLUMN
from wingtrace.mining.options import UNLABELLED
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import category, figure, group_colour, number, rounded
lazy from wingtrace.errors import listed
lazy from wingtrace.mining.labels import without
lazy from wingtrace.process.comparison import animal_values, compare, least_travel
lazy from wingtrace.process.wind import OF_TRAVEL
lazy from wingtrace.trajectory.paths import groups
lazy from wingtrace.trajectory.trips import TRIP_MEASURES


class CompareParameters(UnitParameters):
    by: str = Field(
        "sex", title="Group by", description="The column that makes the groups.", json_schema_extra=GROUP_COLUMN
    )
    columns: list[str] = Field(
        [],
        description="What to compare. Default: speed and, with trips, their duration, range and length.",
        json_schema_extra=NUMBER_COLUMN,
    )
    statistic: Literal["mean", "median"] = Field(
        "mean", description="How an animal's values become one.", json_schema_extra=EXPERT
    )
    unlabelled: Unlabelled = UNLABELLED


def run(parameters: CompareParameters, context: Context) -> Result:
    paths = parameters.units(context)
    paths.require_steps()
    measures = list(dict.fromkeys(parameters.columns)) or [
        "speed_ms",
        *(name for name in TRIP_MEASURES if name in paths.table.columns),
    ]
    group = without(groups(paths.table, parameters.by), parameters.unlabelled, parameters.by)
    values = animal_values(paths, group, measures, parameters.statistic == "median")
    tests = compare(values)
    best = tests.sort("t_p", nulls_last=True).row(0, named=True)
    clear = int((tests["t_p_holm"] < 0.05).sum())
    verdict = (
        f"{clear} of {len(tests)} differences hold at p < 0.05"
        if len(tests) > 1
        else "The groups differ"
        if clear
        else "No clear difference"
    )
    detail = (
        f"{best['measure']} is {rounded(best['mean_a'])} for {best['group_a']} and {rounded(best['mean_b'])} for "
        f"{best['group_b']}"
    )
    corrected = f" after Holm's correction for {len(tests)} tests" * (len(tests) > 1)
    evidence = (
        "" if best["t_p"] is None else f" (Hedges' g {best['hedges_g']:.2f}, p = {best['t_p_holm']:.2g}{corrected})"
    )
    notes = ["The tests take each animal's mean, as its tracks are not independent."] * bool(paths.animal_column)
    notes += ["Some animals are in both groups, so the t-test pairs them."] * bool(tests["n_both"].sum())
    if of_travel := [name for name in measures if name in OF_TRAVEL]:
        notes.append(f"Only steps faster than {least_travel(paths):g} m/s count for {listed(of_travel)}.")
    dots = {"type": "circle", "size": 45, "opacity": 0.7, "tooltip": {"content": "data"}}
    return Result(
        headline=f"{verdict}: {detail}{evidence}.",
        summary={
            "tests": len(tests),
            "significant": clear,
            "skipped": sorted(set(paths.names) - set(values["individual"])),
        },
        tables={"tests": tests, "values": values},
        figures=[
            figure(
                f"{measure}, one dot for each {parameters.unit}",
                part,
                dots,
                40 * part["group"].n_unique() + 40,
                x=number("value", measure, scale={"zero": False}),
                y=category("group"),
                color=group_colour() | {"legend": None},
            )
            for (measure,), part in values.group_by("measure", maintain_order=True)
        ],
        notes=notes,
        why_skipped=f"These have no {parameters.by}, or no values to compare",
    )


ANALYSIS = Analysis(
    name="compare",
    question="Do the groups differ?",
    description="Compares sexes, colonies or any groups, with one value for each animal: distributions, tests and "
    "effect sizes.",
    parameters=CompareParameters,
    tables={
        "tests": "For each measure and two groups: sizes, means, their difference and Hedges' g with 95% intervals, "
        "Welch's t-test and the Kolmogorov-Smirnov test. Animals in both groups (n_both) are paired. The p-values "
        "ending in _holm allow for the number of rows.",
        "values": "individual, group, measure, value and animal.",
    },
    run=run,
    order=310,
)

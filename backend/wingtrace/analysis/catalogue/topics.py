from typing import Literal

from pydantic import Field
lazy import numpy as np
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Figure, Result
from wingtrace.analysis.place_parameters import PlaceParameters
from wingtrace.mining.options import VectorOptions
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.explorer import explorer, passing, routes_of
lazy from wingtrace.analysis.figures import category, count, figure, group_colour, layered, number
lazy from wingtrace.mining.sentences import Dictionary, Terms, find_visits
lazy from wingtrace.mining.topics import find_topics, group_shares
lazy from wingtrace.process.shapes import Shapes

_SHOWN = 30


class TopicParameters(VectorOptions, PlaceParameters):
    topics: int | None = Field(
        None, ge=2, le=50, description="How many to find. Default: 4, or fewer if the tracks or key points are."
    )
    method: Literal["lda", "nmf"] = Field(
        "lda", description="Online latent Dirichlet allocation, or non-negative matrix factorisation."
    )


def run(parameters: TopicParameters, context: Context) -> Result:
    units = parameters.units(context)
    places, groups = parameters.places(units, context), parameters.groups(units)
    visits = find_visits(units, places)
    dictionary = Dictionary.of(places, visits, parameters)
    sentences = dictionary.read(visits, len(units))
    terms = Terms.of(sentences, parameters.ngrams)
    kind = parameters.vector or ("binary" if parameters.method == "lda" else "tfidf")
    context.progress(0.4, "Finding topics")
    weights, shares = find_topics(
        terms.vectors(sentences, parameters.ngrams, kind), parameters.topics, parameters.method, parameters.seed
    )
    numbers = np.arange(len(weights)) + 1
    of_places = pl.concat(
        places.table.select("key_point", "lon", "lat", topic=n, weight=pl.Series(row))
        for n, row in zip(numbers.tolist(), weights @ terms.places(dictionary), strict=True)
    )
    of_places = of_places.select("topic", pl.exclude("topic")).sort(
        "topic", "weight", "key_point", descending=[False, True, False]
    )
    tracks = pl.DataFrame({"individual": units.names, "group": groups, "owner": units.owner})
    of_tracks = tracks.join(pl.DataFrame({"topic": numbers}), how="cross", maintain_order="left_right")
    of_tracks = of_tracks.with_columns(share=pl.Series(shares.ravel(), nan_to_null=True)).drop_nulls("share")
    of_groups = group_shares(of_tracks)
    top = (
        of_places.filter(pl.col("weight") >= pl.max("weight").over("topic") / 10)
        .group_by("topic", maintain_order=True)
        .head(_SHOWN)
    )
    marks = top.join(passing(visits), "key_point", "left", maintain_order="left").with_columns(
        name=pl.col("key_point").cast(pl.String),
        size="weight",
        set=pl.format("topic {}", "topic"),
        colour=pl.format("topic {}", "topic"),
        note=pl.format("{}% of the topic", (100 * pl.col("weight")).round(1)),
    )
    headline = f"The largest of {count(len(numbers), 'topic')} makes up {np.nanmean(shares[:, 0]):.0%} of the routes."
    if of_groups["p_holm"].count():
        widest = of_groups.filter(topic=of_groups.sort("p_holm", nulls_last=True)["topic"][0]).sort("share")
        low, high = widest.row(0, named=True), widest.row(-1, named=True)
        marks = marks.sort(pl.col("topic") != high["topic"], maintain_order=True)
        lead = (
            "The groups differ most in"
            if high["p_holm"] < 0.05
            else "No topic clearly parts the groups. The nearest is"
        )
        headline = (
            f"{lead} topic {high['topic']}: {high['share']:.0%} for {high['group']} and {low['share']:.0%} for "
            f"{low['group']} (p = {high['p_holm']:.2g})."
        )
    return Result(
        headline=headline,
        summary={"topics": len(numbers), "key_points": len(places), "terms": len(terms.codes), "vector": kind}
        | {"skipped": sorted(set(units.names) - set(of_tracks["individual"]))},
        tables={"groups": of_groups, "places": of_places, "shares": of_tracks.drop("owner")},
        figures=[_shares(of_groups)],
        datasets={"topics": Shapes.of_points(marks["set"], marks)},
        files=explorer("key point", marks, routes_of(units, groups), "Larger: more of the topic"),
    )


def _shares(of_groups: pl.DataFrame) -> Figure:
    bar = {"x": category("topic", title="Topic", axis={"labelAngle": 0}), "xOffset": category("group")}
    y = number("share", "Mean share of an animal's route, ± SE", axis={"format": "%"})
    mark: dict[str, object] = {"type": "bar", "tooltip": {"content": "data"}}
    return layered(
        figure("Each topic's share in each group", of_groups, mark, 180, y=y, color=group_colour(), **bar),
        figure(
            "",
            of_groups.drop_nulls("se"),
            {"type": "errorbar", "color": "#777777", "thickness": 2},
            180,
            y=y,
            yError={"field": "se"},
            **bar,
        ),
    )


ANALYSIS = Analysis(
    name="topics",
    question="Which places go together?",
    description="Finds topics, sets of key points that come in the same trips, and each topic's share in each group.",
    parameters=TopicParameters,
    tables={
        "groups": "topic, group, animals, and their mean share with its standard error. p_holm is Welch's "
        "ANOVA between the groups, allowing for the number of topics.",
        "places": "topic, key_point, lon, lat and weight. A topic's weights sum to one.",
        "shares": "individual, group, topic, share.",
    },
    run=run,
    order=350,
)

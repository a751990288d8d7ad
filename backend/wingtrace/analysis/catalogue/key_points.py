lazy from dataclasses import asdict

lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Result
from wingtrace.analysis.place_parameters import PlaceParameters
from wingtrace.mining.options import VectorOptions
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.explorer import explorer, passing, routes_of
lazy from wingtrace.analysis.figures import count, distance, histogram
lazy from wingtrace.mining.sentences import find_visits, vector_table
lazy from wingtrace.process.shapes import Shapes
lazy from wingtrace.saved_model import Model, ModelInfo


class KeyPointParameters(VectorOptions, PlaceParameters):
    pass


def run(parameters: KeyPointParameters, context: Context) -> Result:
    units = parameters.units(context)
    places = parameters.places(units, context)
    context.progress(0.6, "Following the tracks through them")
    visits = find_visits(units, places)
    owner = pl.lit(pl.Series(units.owner)).gather("unit")
    used = visits.group_by("key_point").agg(visitors=owner.n_unique(), visits=pl.len(), hours=pl.sum("minutes") / 60)
    table = places.table.join(used, "key_point", "left", maintain_order="left").fill_null(0)
    covered = float(visits["minutes"].sum()) * 60 / max(float(units.weights.sum()), 1e-9)
    marks = table.join(passing(visits), "key_point", "left", maintain_order="left").with_columns(
        name=pl.col("key_point").cast(pl.String),
        size="individuals",
        colour=pl.format("level {}", "level"),
        note=pl.format("shared by {}", "individuals"),
    )
    about = f"A vocabulary of {count(len(places), 'key point')}, from {count(units.owner.max() + 1, 'animal')}."
    model = Model(ModelInfo(made_by="key-points", about=about, settings=asdict(places.scales)), places.arrays())
    new = not parameters.vocabulary
    return Result(
        headline=f"{count(len(places), 'key point')} {'holds' if len(places) == 1 else 'hold'} {covered:.0%} of the "
        f"tracked time, at a radius of {distance(places.scales.radius_m)} and up. The most widely shared is used by "
        f"{count(int(places.shared[0]), 'animal')}" + ("." if new else " of the vocabulary's own tracks."),
        summary={"key_points": len(places), "clusters": places.clusters, "time_covered": covered}
        | asdict(places.scales)
        | {"skipped": sorted(set(units.names) - set(visits["individual"]))},
        tables={
            "key_points": table,
            "visits": visits.drop("unit", "place", "form"),
            "vectors": vector_table(units.names, places, visits, parameters),
        },
        figures=histogram(table["individuals"], "How widely the places are shared", "Animals", "Key points"),
        datasets={"key points": Shapes.of_points(marks["name"], table), "vocabulary": model} if new else {},
        files=explorer("key point", marks, routes_of(units, parameters.groups(units)), "Larger: shared by more animals")
        | ({"model": model.file()} if new else {}),
    )


ANALYSIS = Analysis(
    name="key-points",
    question="Which places do they share?",
    description="Clusters the spots where animals slow down into key points, and tells each track as the key points "
    "that it visits.",
    parameters=KeyPointParameters,
    tables={
        "key_points": "key_point, level, lon, lat and individuals, the animals whose stops made it. Then the visitors, "
        "visits and hours of these tracks, passing through included.",
        "visits": "individual, key_point, start, end, minutes, and the mode, direction and dwell that make it a word.",
        "vectors": "individual, term (a word or a run of them) and value; zeros are left out.",
    },
    run=run,
    order=340,
)

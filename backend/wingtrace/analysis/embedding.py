"""The work of `embed`."""

from itertools import product
from typing import Any

import numpy as np
import polars as pl

from wingtrace.analysis.catalogue.embed import EmbedParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.explorer import VIEWS, explorer, routes_of
from wingtrace.analysis.figures import category, count, figure, group_colour, number
from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.mining.embedding import embed, most_alike
from wingtrace.mining.sentences import Dictionary, Sentences, find_visits
from wingtrace.mining.views import neighbourly, views
from wingtrace.trajectory.units import Units

_DOTS = {"type": "circle", "size": 30, "opacity": 0.75, "tooltip": {"content": "data"}}


def run_embed(parameters: EmbedParameters, context: Context) -> Result:
    sweep = pl.concat(context.map(try_window, sorted(set(parameters.sweep_windows)))) if parameters.sweep else None
    units = parameters.units(context)
    groups, (dictionary, sentences) = parameters.groups(units), _read(parameters, context, units)
    embedding = embed(
        sentences, len(dictionary), parameters, lambda done: context.progress(0.2 + done / 2, "Embedding")
    )
    context.progress(0.7, "Drawing the views")
    of_routes = embedding.of_sentences(sentences)
    words = dictionary.places.table[dictionary.place].select(
        pl.Series("word", dictionary.names()),
        "key_point",
        "lon",
        "lat",
        count=np.bincount(sentences.words, minlength=len(dictionary)),
    )
    words = words.hstack(views(embedding.vectors, parameters.seed))
    trips = pl.DataFrame({"individual": units.names, "group": groups, "words": np.diff(sentences.offsets)})
    trips = trips.hstack(views(of_routes, parameters.seed))
    one, other, rank, similarity = most_alike(of_routes, 10)
    routes = [route | flat for route, flat in zip(routes_of(units, groups), trips[VIEWS].to_dicts(), strict=True)]
    for a, b in zip(one.tolist(), other.tolist(), strict=True):
        routes[a].setdefault("like", []).append(b)
    said = (
        pl.DataFrame({"word": words["word"].gather(sentences.words), "routes": sentences.unit}).unique().sort("routes")
    )
    marks = words.join(said.group_by("word").agg("routes"), "word", "left", maintain_order="left")
    marks = marks.with_columns(name="word", size=pl.col("routes").list.len(), note=pl.format("{} visits", "count"))
    similar = {
        "individual": units.names.gather(one),
        "rank": rank,
        "other": units.names.gather(other),
        "similarity": similarity,
    }
    tables = {
        "words": words.hstack(_columns(embedding.vectors)),
        "trips": trips.hstack(_columns(of_routes)),
        "similar": pl.DataFrame(similar),
    }
    return Result(
        headline=f"The view shows {count(len(words), 'word')}, or places as they are visited, and "
        f"{count(trips['pca_x'].count(), 'route')}. Places lie close together if routes reach and leave them alike.",
        summary={
            "words": len(words),
            "key_points": len(dictionary.places),
            "mean_sentence": len(sentences.words) / len(units),
        }
        | {"skipped": trips.filter(pl.col("pca_x").is_null())["individual"].to_list()},
        tables=tables | ({} if sweep is None else {"sweep": sweep.drop("view")}),
        figures=[
            _scatter("Words, by t-SNE", words, "tsne"),
            _scatter("Routes, by PCA", trips, "pca", **({"color": group_colour()} if groups.count() else {})),
            *([] if sweep is None else _sweep_figures(sweep)),
        ],
        files=explorer("word", marks, routes, "Larger: on more routes"),
    )


def try_window(parameters: EmbedParameters, context: Context, window: int) -> pl.DataFrame:
    """Places, words and vectors all come from four fifths of the animals, and are scored on the rest."""
    units = parameters.units(context)
    if units.owner.max() < 1:
        raise InputError("A sweep is scored on held-out animals, so it needs at least two.")
    held = np.random.default_rng(parameters.seed).permutation(units.owner.max() + 1)[units.owner] % 5 == 0
    dictionary, known = _read(parameters, context, units.part(np.flatnonzero(~held)))
    new = dictionary.read(find_visits(units.part(np.flatnonzero(held)), dictionary.places), int(held.sum()))
    sizes, rows = sorted(set(parameters.sweep_dimensions)), []
    for size in sizes:
        options = parameters.model_copy(update={"dimensions": size, "window": window})
        embedding = embed(known, len(dictionary), options, lambda done: None)
        drawn = (size, window) in product(
            sizes[:1] + sizes[-1:], (min(parameters.sweep_windows), max(parameters.sweep_windows))
        )
        view = neighbourly(embedding.vectors, parameters.seed).ravel().tolist() if drawn else []
        rows.append((size, window, *embedding.surprise(new, options), view))
    schema: dict[str, Any] = {
        "dimensions": int,
        "window": int,
        "loss": float,
        "frequency_loss": float,
        "view": pl.List(float),
    }
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def _read(parameters: EmbedParameters, context: Context, units: Units) -> tuple[Dictionary, Sentences]:
    places = parameters.places(units, context)
    visits = find_visits(units, places)
    dictionary = Dictionary.of(places, visits, parameters)
    return dictionary, dictionary.read(visits, len(units))


def _columns(vectors: Floats) -> pl.DataFrame:
    return pl.DataFrame(vectors, [f"d{n + 1}" for n in range(vectors.shape[1])], orient="row").fill_nan(None)


def _scatter(title: str, rows: pl.DataFrame, view: str, **more: object) -> Figure:
    x, y = (number(f"{view}_{axis}", "", axis=None, scale={"zero": False}) for axis in "xy")
    return figure(title, rows.drop_nulls(f"{view}_x").head(5000), _DOTS, 240, x=x, y=y, **more)


def _sweep_figures(sweep: pl.DataFrame) -> list[Figure]:
    losses = figure(
        "Loss on held-out animals",
        sweep.drop("view"),
        {"type": "line", "point": True, "tooltip": {"content": "data"}},
        240,
        x=category("dimensions", title="Dimensions", axis={"labelAngle": 0}),
        y=number("loss", "Nats a word", scale={"zero": False}),
        color=group_colour("window") | {"title": "Window"},
    )
    return [losses] + [
        _scatter(
            f"{size} dimensions, window {window}", pl.DataFrame({"tsne_x": view[::2], "tsne_y": view[1::2]}), "tsne"
        )
        for size, window, view in sweep["dimensions", "window", "view"].rows()
        if view
    ]

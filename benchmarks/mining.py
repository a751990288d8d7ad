"""The speed of stays, DBSCAN and embeddings, and the clusters at the settings of Ardakani's 4.4.1."""

import json
import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.data import Data
from benchmarks.measure import Row, best_of, figures_of, peak_bytes, peer
from wingtrace.mining.dbscan import dbscan
from wingtrace.mining.embedding import embed
from wingtrace.mining.options import EmbeddingOptions
from wingtrace.mining.places import find_places
from wingtrace.mining.sentences import Dictionary, find_visits
from wingtrace.trajectory.paths import Paths
from wingtrace.trajectory.read import read_tracks
from wingtrace.trajectory.stays import stay_runs, stay_table
from wingtrace.trajectory.units import Units


def run(data: Data) -> Iterator[Row]:
    units = Units(fixes := read_tracks(data.tracks).fixes)
    rate = len(fixes) / best_of(3, lambda: stay_table(paths := Paths(fixes), stay_runs(paths, 500, 10)))
    theirs = peer("stays", data.tracks)["rate"]
    yield Row(
        "Stay points",
        f"{rate / 1e6:.1f} million fixes/s",
        f"trackintel {theirs:,.0f}: **{rate / theirs:.0f}x**",
        "100x",
    )
    yield from _dbscan(data, units)

    options = EmbeddingOptions(tokens="movement", loss="negative")
    visits = find_visits(units, places := find_places(units, options))
    sentences = (dictionary := Dictionary.of(places, visits, options)).read(visits, len(units))
    (path := data.folder / "sentences.json").write_text(
        json.dumps([one.astype(str).tolist() for one in sentences.each()])
    )
    ours, theirs = (
        best_of(3, lambda: embed(sentences, len(dictionary), options, lambda done: None, 10)),
        peer("word2vec", path)["seconds"],
    )
    yield Row(
        f"Skip-gram, ten passes over {len(sentences.words):,} words",
        f"{ours:.2f} s",
        f"gensim {theirs:.2f} s: **{theirs / ours:.1f}x**",
        "2x",
    )


def _dbscan(data: Data, units: Units) -> Iterator[Row]:
    slow = units.numbers("speed_ms") < 2
    xyz, trip = units.xyz[slow], units.animal[slow]
    points, tenfold, found = (data.folder / f"{name}.npy" for name in ("points", "tenfold", "found"))
    np.save(points, xyz)
    np.save(tenfold, np.concatenate([xyz + shift for shift in np.random.default_rng(0).normal(0, 3000, (10, 3))]))
    labels, core = dbscan(xyz, np.ones(len(xyz)), 1500, 10)
    np.save(found, [labels, core])
    once, ten = (figures_of(sys.executable, "-m", __name__, path) for path in (points, tenfold))
    theirs = peer("dbscan", points, found)
    if not theirs["same"]:
        raise RuntimeError("Wingtrace and scikit-learn part the core points differently")
    yield Row(
        f"DBSCAN of {len(xyz):,} slow fixes, 1.5 km",
        f"{once['seconds']:.2f} s, {once['gigabytes']:.2f} GB; **{ten['seconds'] / once['seconds']:.1f}x** that "
        f"for ten times the fixes",
        f"scikit-learn {theirs['seconds']:.0f} s, {theirs['gigabytes']:.1f} GB: "
        f"**{theirs['seconds'] / once['seconds']:.0f}x**",
        "20x, 1 GB; near-linear",
    )

    def clusters(rows: slice | np.ndarray, radius: float) -> str:
        return f"{dbscan(xyz[rows], np.ones(len(xyz[rows])), radius, 10)[0].max() + 1:,}"

    shared = np.bincount(np.unique(np.column_stack([labels, trip])[labels >= 0], axis=0)[:, 0])
    yield Row(
        "Clusters at 2 m/s, 1.5 km and 10 points",
        f"{len(shared):,}, of which {(shared > 1).sum()} have two trips or more",
        "The thesis, from 906 trips: 667",
    )
    yield Row(
        "The same from a quarter, a half and three quarters of the trips",
        ", ".join(clusters(trip % 4 < n, 1500) for n in (1, 2, 3)),
    )
    yield Row("The same at 3, 4.5 and 6 km", ", ".join(clusters(slice(None), radius) for radius in (3000, 4500, 6000)))


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    seconds = best_of(3, lambda: dbscan(given, np.ones(len(given)), 1500, 10))
    print(json.dumps({"seconds": seconds, "gigabytes": peak_bytes() / 1e9}))

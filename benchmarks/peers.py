"""The peers' side of each job. It runs in their own environment, and prints its figures as JSON."""

import json
import sys
import time
from pathlib import Path

import pandas as pd


def kinematics(tracks: str) -> dict[str, float]:
    import movingpandas

    start = time.perf_counter()
    table = pd.read_csv(tracks, parse_dates=["timestamp"])
    collection = movingpandas.TrajectoryCollection(table, "individual", t="timestamp", x="lon", y="lat", crs=4326)
    collection.add_speed()
    return {"seconds": time.perf_counter() - start}


def annotate(tracks: str, wind: str, sst: str) -> dict[str, float]:
    import xarray

    table = pd.read_csv(tracks, parse_dates=["timestamp"]).rename(columns={"timestamp": "time"})
    grid = xarray.merge([xarray.load_dataset(wind), xarray.load_dataset(sst)])
    at = {name: ("fix", table[name].to_numpy()) for name in ("time", "lon", "lat")}
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        values = grid.interp(at)
        seconds.append(time.perf_counter() - start)
    return {"seconds": min(seconds), "mean_sst": float(values["sst"].mean())}


def cleaning(tracks: str) -> dict[str, float]:
    """Every twentieth trip, with the collection already built."""
    import movingpandas

    table = pd.read_csv(tracks, parse_dates=["timestamp"])
    table = table[table["individual"].isin(table["individual"].unique()[::20])]
    collection = movingpandas.TrajectoryCollection(table, "individual", t="timestamp", x="lon", y="lat", crs=4326)
    start = time.perf_counter()
    cleaned = movingpandas.OutlierCleaner(collection).clean(v_max=50)
    middle = time.perf_counter()
    pieces = movingpandas.ObservationGapSplitter(cleaned).split(gap=pd.Timedelta(hours=1))
    movingpandas.StopSplitter(pieces).split(max_diameter=2000, min_duration=pd.Timedelta(hours=1))
    return {"clean": middle - start, "split": time.perf_counter() - middle, "fixes": len(table)}


def variance(fixes: str) -> dict[str, float]:
    table = pd.read_parquet(fixes).set_index("time")
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        values = table.groupby("individual")["speed_ms"].rolling("60min", center=True).var()
        seconds.append(time.perf_counter() - start)
    return {"seconds": min(seconds), "mean": float(values.mean())}


def entropy(series: str, ours: str) -> dict[str, float]:
    import numpy as np
    import pyinform

    pairs, seconds = list(zip(*np.load(series), strict=True)), []
    for _ in range(3):
        start = time.perf_counter()
        bits = [pyinform.transfer_entropy(source, target, k=1) for source, target in pairs]
        seconds.append(time.perf_counter() - start)
    return {"rate": len(pairs) / min(seconds), "difference": float(np.abs(bits - np.load(ours)).max())}


def stays(tracks: str) -> dict[str, float]:
    """Every tenth trip, with its table of positions already built."""
    import geopandas
    import trackintel

    table = pd.read_csv(tracks, parse_dates=["timestamp"])
    table = table[table["individual"].isin(table["individual"].unique()[::10])]
    columns = {"user_id": pd.factorize(table["individual"])[0], "tracked_at": table["timestamp"].dt.tz_localize("UTC")}
    points = geopandas.points_from_xy(table["lon"], table["lat"], crs=4326)
    fixes = trackintel.Positionfixes(geopandas.GeoDataFrame(columns, geometry=points))
    start = time.perf_counter()
    fixes.generate_staypoints(dist_threshold=500, time_threshold=10, gap_threshold=5)
    return {"rate": len(table) / (time.perf_counter() - start)}


def dbscan(points: str, ours: str) -> dict[str, float]:
    """`ours` has each point's cluster, and whether it is core."""
    import resource

    import numpy as np
    from sklearn.cluster import DBSCAN

    xyz, (labels, core), start = np.load(points), np.load(ours), time.perf_counter()
    found = DBSCAN(1500, min_samples=10, n_jobs=-1).fit(xyz)
    seconds, cores = time.perf_counter() - start, found.core_sample_indices_
    pairs = np.unique(np.column_stack([labels[cores], found.labels_[cores]]), axis=0)
    same = np.array_equal(np.flatnonzero(core), cores) and len(pairs) == labels.max() + 1 == found.labels_.max() + 1
    return {
        "seconds": seconds,
        "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "same": float(same),
    }


def word2vec(sentences: str) -> dict[str, float]:
    """With one thread, as only then does it repeat from its seed."""
    from gensim.models import Word2Vec

    read, start = json.loads(Path(sentences).read_text()), time.perf_counter()
    Word2Vec(read, vector_size=64, window=10, negative=8, sg=1, sample=0, min_count=1, epochs=10, workers=1)
    return {"seconds": time.perf_counter() - start}


def hmm(steps: str) -> dict[str, float]:
    """It has no gamma or von Mises states, so these are Gaussians of the same two measures."""
    import numpy as np
    from hmmlearn.hmm import GaussianHMM

    given = np.load(steps)
    lengths = np.diff(np.flatnonzero(given["first"]), append=len(given["first"]))
    values = np.column_stack([np.log1p(given["length"]), given["turn"]])
    model = GaussianHMM(3, n_iter=10, tol=-np.inf, random_state=0, implementation="scaling").fit(values[:3000])
    model.init_params, start = "", time.perf_counter()
    model.fit(values, lengths)
    return {"seconds": (time.perf_counter() - start) / 10}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))

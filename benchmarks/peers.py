"""The peers' side of each job. It runs in their own environment, and prints its figures as JSON."""

import json
import sys
import time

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


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))

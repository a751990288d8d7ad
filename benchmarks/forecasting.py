"""The movement models on real tracks: forecasts, simulated trips and segments."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import SHARED, Data
from benchmarks.forecasts import Split
from benchmarks.measure import Row, analyse
from wingtrace.sequence.steps import between

_TRACKS = SHARED / "data/tracks"
_GANNET = _TRACKS / "cape_gannet_behaviour/track_CAGA_005.csv"
_WAYPOINTS = ["139.8 40.3", "140.6 41.5"]
"""Off the Oga peninsula, and in the Tsugaru strait."""


def run(data: Data) -> Iterator[Row]:
    for name, tracks, remainder in (
        ("streaked shearwaters", data.tracks, 0),
        ("streaked shearwaters, another fifth", data.tracks, 2),
        ("masked boobies", next(_TRACKS.glob("masked_booby_st_helena/*.gz")), 0),
        ("Manx shearwaters", next(_TRACKS.glob("manx_shearwater/*.csv*")), 0),
    ):
        split = Split.of(tracks, data.folder / name, remainder)
        seconds = analyse("train-movement", split.folder, tracks=split.learned)[0]["seconds"]
        found = split.scores(split.folder / "model")
        yield Row(
            f"Forecasts of {name}, after {seconds:.0f} s of training",
            f"{found['model']:.2f} km: {found['model'] / found['damped']:.3f}; {found['coverage']:.1%} in the 90% "
            "region",
            "Stay put {stay:.2f}, damped constant velocity {damped:.2f}, similar moments {analogues:.2f}".format(
                **found
            ),
            "0.66; 85% to 95%",
        )
        ratios = analyse("simulate", split.folder / "simulated", model=split.folder / "model", count=500)[0]["ratio"]
        yield Row(
            "Its 500 simulated trips over the real ones",
            ", ".join(f"{key} {ratio:.2f}" for key, ratio in ratios.items()),
            "",
            "within 10%",
        )
    yield from _conditioned(data)
    yield from _gannet(data.folder / "gannet")


def _conditioned(data: Data) -> Iterator[Row]:
    out = data.folder / "conditioned"
    analyse(
        "train-movement", out, tracks=data.tracks, tracks__animals=data.labels, by="sex", cells="arrival", max_minutes=2
    )
    real = pl.read_csv(data.tracks).join(pl.read_csv(data.labels), "individual", maintain_order="left")
    for sex in real["sex"].unique().sort():
        analyse("simulate", out / "sex", model=out / "model", like=sex, count=600)
        made = pl.read_csv(out / "sex/simulated.csv"), pl.read_csv(out / "sex/comparison.csv")
        ours, theirs = (
            f"{_reach(table)}, {made[1][0, column]:.2f} m/s"
            for table, column in ((made[0], "simulated"), (real.filter(sex=sex), "real"))
        )
        yield Row(f"600 simulated trips of sex {sex}", ours, f"The real ones: {theirs}")
    thesis = data.folder / "window"
    analyse("train-movement", thesis, tracks=data.tracks, cells="thesis", max_minutes=2)
    for name, model in (("arrival", out), ("thesis", thesis)):
        analyse("simulate", out / "led", model=model / "model", through=_WAYPOINTS, hours=72)
        reached = pl.read_csv(out / "led/habits.csv")["reached"]
        yield Row(
            f"Of 100 trips of 72 h that cells={name} leads to the Tsugaru strait",
            f"{(reached == 2).sum()} pass both cells",
        )


def _reach(fixes: pl.DataFrame) -> str:
    start = fixes.select(pl.first("lon", "lat").over("individual")).to_numpy()
    away = np.linalg.norm(between(start, fixes["lon", "lat"].to_numpy(), True), axis=1) / 1000
    trips = fixes.with_columns(away=away).group_by("individual").agg(pl.mean("away"), pacific=pl.max("lon") > 141)
    return "{:.0f} km from the start, {:.0%} reach the Pacific".format(*trips["away", "pacific"].mean().row(0))


def _gannet(out: Path) -> Iterator[Row]:
    analyse("train-movement", out, tracks=_GANNET)
    summary = analyse("segment", out / "states", tracks=_GANNET, model=out / "model", truth="b")[0]
    for method in ("hmm", "network"):
        scores = summary[method]
        yield Row(
            f"The Cape gannet's behaviour by three {method} states",
            f"{scores['accuracy']:.1%}, adjusted Rand index {scores['adjusted_rand']:.2f}",
            f"Commonest class: {scores['majority_accuracy']:.1%}",
        )

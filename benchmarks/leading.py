"""`leadership`: how often it finds following that is there or is not, its speed, and what it says of real bats."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row, best_of, command, peer
from harness.deployment import COMMAND
from wingtrace.demo.followers import Followers
from wingtrace.interaction.discrete import transfer_entropy
from wingtrace.interaction.party import Party
from wingtrace.interaction.thesis import DELAYED, SHUFFLED, WINDOW_S, Counted, Counting, Smoothed, compare
from wingtrace.interaction.verdict import Settings, judge

_SETS, _FIRST_SEED = 1000, 10_000
_KINDS = {
    "the rear bat follows (correlation 0.7)": (Followers(following=0.7, bent=True), "90%"),
    "independent bats": (Followers(), "7% at most"),
    "they only share a bent passage": (Followers(bent=True), "7% at most"),
}
_PATHS = SHARED / "data/paths"


def run(data: Data) -> Iterator[Row]:
    series = np.random.default_rng(0).integers(10, size=(2, 20_000, 100), dtype=np.int32)
    np.save(data.folder / "series.npy", series)
    np.save(data.folder / "bits.npy", transfer_entropy(*series))
    ours = series.shape[1] / best_of(5, lambda: transfer_entropy(*series))
    theirs = peer("entropy", data.folder / "series.npy", data.folder / "bits.npy")
    yield Row(
        "Transfer entropy of 100 samples in 10 bins",
        f"{ours:,.0f} pairs/s, within {theirs['difference']:.0e} bits",
        f"PyInform {theirs['rate']:,.0f}: **{ours / theirs['rate']:.0f}x**",
        "10x",
    )
    Followers(following=0.7, bent=True).paths(0).write_csv(simulated := data.folder / "pairs.csv")
    groups = "alone=false", "min_frames=25"
    for label, arguments, target in (
        ("ten pairs", [simulated], "5 s"),
        ("ten pairs, `method=orange` with its maps", [simulated, "method=orange"], "5 s"),
        ("ten pairs of ants, 15 minutes each", [_PATHS / "tandem-ants/pairs.csv"], ""),
        ("gray bats' groups in the open", [_PATHS / "gray-bats/group_open.csv", *groups], ""),
        ("gray bats' groups among obstacles", [_PATHS / "gray-bats/group_obstacles.csv", *groups], ""),
    ):
        call: tuple[str | Path, ...] = (
            COMMAND,
            "run",
            "leadership",
            f"paths={arguments[0]}",
            *map(str, arguments[1:]),
            "--out",
            data.folder / "led",
        )
        seconds, summary = (
            best_of(2, partial(command, *call)),
            json.loads((data.folder / "led/summary.json").read_text()),
        )
        found = f"{summary['pairs']} pairs, {summary['te_bits']:.2f} bits, p = {summary['p_value']:.2g}"
        yield Row(
            f"`wingtrace run leadership`, {label}", f"{seconds:.1f} s", f"{found}, {summary['leaders']} leaders", target
        )
    for kind, (followers, target) in _KINDS.items():
        default, tukey, anova = _shares(partial(_both_methods, followers), _SETS)
        beside = f"`orange`: {tukey:.1%}; its ANOVA {anova:.1%}"
        yield Row(f"Following found in {_SETS:,} simulated sets: {kind}", f"{default:.1%}", beside, target)
    for name in ("lone_open", "lone_obstacles"):
        (default,) = _shares(partial(_lone_bats, name), 300)
        yield Row(f"Following found in 300 random pairings of gray bats, `{name}`", f"{default:.1%}", "", "About 5%")


def _shares(p_values: Callable[[int], list[float]], sets: int) -> list[float]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        found = list(pool.map(p_values, range(_FIRST_SEED, _FIRST_SEED + sets), chunksize=20))
    return list((np.array(found) < 0.05).mean(axis=0))


def _default(paths: pl.DataFrame) -> float:
    flow = judge(Party.of(paths), Settings()).forward
    return (flow and flow.p_value) or 1


def _both_methods(followers: Followers, seed: int) -> list[float]:
    paths = followers.paths(seed)
    anova, table = compare(
        Counted(Smoothed(Party.of(paths, window_s=WINDOW_S, by_entry=True)), Counting()).modalities()
    )
    more, _, _, tukey = table.filter(modality=DELAYED, against=SHUFFLED).row(0)[2:]
    return [_default(paths), tukey if more > 0 else 1, anova or 1]


def _lone_bats(name: str, seed: int) -> list[float]:
    bats = pl.read_csv(_PATHS / f"gray-bats/{name}.csv").partition_by("path")
    order, from_start = np.random.default_rng(seed).permutation(len(bats))[:20], pl.col("time_s") - pl.min("time_s")
    return [_default(pl.concat(bats[bat].with_columns(from_start, pair=n // 2) for n, bat in enumerate(order)))]

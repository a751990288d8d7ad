"""Simulated trips beside the real ones, in words, a table and figures."""

import numpy as np
import polars as pl

from wingtrace.analysis.contract import Figure
from wingtrace.analysis.explorer import explorer, routes_of
from wingtrace.analysis.figures import count, figure, group_colour, number
from wingtrace.arrays import Floats
from wingtrace.sequence.habits import MEASURES
from wingtrace.trajectory.paths import Paths

MARK = "These are simulated. No animal made them."
_TOLERANCE = 0.1


def compare(real: pl.DataFrame, simulated: pl.DataFrame) -> pl.DataFrame:
    means = {name: table[list(MEASURES)].mean().row(0) for name, table in (("real", real), ("simulated", simulated))}
    ratio = pl.when(pl.col("real") > 0).then(pl.col("simulated") / pl.col("real"))
    return pl.DataFrame({"measure": list(MEASURES)} | means).with_columns(ratio=ratio)


def trips_explorer(fixes: pl.DataFrame, group: pl.Series, waypoints: Floats | None) -> dict[str, bytes]:
    marks = pl.DataFrame(np.empty((0, 2)) if waypoints is None else waypoints, ["lon", "lat"], orient="row")
    return explorer("", marks.with_row_index("name", 1).cast({"name": pl.String}), routes_of(Paths(fixes), group), MARK)


def headline(comparison: pl.DataFrame, total: int, like: str | None, comparable: bool) -> str:
    speed, _, share = comparison.rows(named=True)
    close = all(abs(one["simulated"] - one["real"]) <= _TOLERANCE * one["real"] for one in (speed, share))
    verdict = f"That is {'within' if close else 'off by more than'} {_TOLERANCE:.0%}."
    return (
        f"In {count(total, f'simulated {like} trip' if like else 'simulated trip')}, the mean speed is "
        f"{speed['simulated']:.3g} m/s and the stationary share {share['simulated']:.0%}, against {speed['real']:.3g} "
        f"m/s and {share['real']:.0%} in the whole real tracks. "
        + (verdict if comparable else "These start, last or go otherwise, so they need not match.")
    )


def side_by_side(real: pl.Series, simulated: pl.Series, title: str) -> Figure:
    edges = np.histogram_bin_edges(np.concatenate([real, simulated]), 20)
    rows = pl.concat(
        pl.DataFrame(
            {"from": edges[:-1], "to": edges[1:], "share": np.histogram(values, edges)[0] / len(values), "group": name}
        )
        for name, values in (("real", real), ("simulated", simulated))
    )
    x, y = (
        number("from", title, bin="binned", axis={"format": ".2~g"}),
        number("share", "Share of the tracks", stack=None, axis={"format": "%"}),
    )
    return figure(
        title.partition(" (")[0],
        rows,
        {"type": "bar", "opacity": 0.6, "tooltip": True},
        x=x,
        x2={"field": "to"},
        y=y,
        y2={"datum": 0},
        color=group_colour(),
    )

"""Vega-Lite figures that several analyses draw. Data are summarised first, so a figure is small at any size."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from wingtrace.analysis.contract import Figure
from wingtrace.arrays import SECOND

LINE: dict[str, object] = {"type": "line", "point": True, "tooltip": {"content": "data"}}


def figure(
    title: str, rows: pl.DataFrame, mark: str | dict[str, object], height: int = 180, **encoding: object
) -> Figure:
    return {"title": title, "height": height, "data": {"values": rows.to_dicts()}, "mark": mark, "encoding": encoding}


def histogram(values: pl.Series, title: str, axis: str, of: str = "Fixes") -> list[Figure]:
    """A histogram of the middle 99.8% of the values, or no figure if there are none."""
    known = values.drop_nulls().to_numpy()
    if not len(known):
        return []
    low, high = (
        np.quantile(known[:: len(known) // 100_000 + 1], [0.001, 0.999])
        if len(known) > 1000
        else (known.min(), known.max())
    )
    pad = 0 if high - low > 1e-4 * max(abs(high), 1e-9) else max(0.5, abs(high) / 100)
    counts, edges = np.histogram(known, min(40, max(8, len(known) // 4)), (float(low - pad), float(high + pad)))
    left_out = len(known) - int(counts.sum())
    return [
        figure(
            title,
            pl.DataFrame({"from": edges[:-1], "to": edges[1:], "count": counts}),
            {"type": "bar", "tooltip": True},
            x={"field": "from", "type": "quantitative", "bin": "binned", "title": axis, "axis": {"format": ",.4~r"}},
            x2={"field": "to"},
            y={
                "field": "count",
                "type": "quantitative",
                "axis": {"tickMinStep": 1},
                "title": f"{of} ({left_out:,} extremes not shown)" if left_out else of,
            },
        )
    ]


def bars(title: str, counts: Mapping[str, float], axis: str) -> list[Figure]:
    """The largest of some named amounts."""
    rows = (
        pl.DataFrame({"name": list(counts), "amount": list(counts.values())}, strict=False)
        .sort("amount", descending=True)
        .head(30)
    )
    drawn = figure(
        title,
        rows,
        {"type": "bar", "tooltip": True},
        max(60, 20 * len(rows)),
        x=number("amount", axis),
        y=category("name", sort="-x"),
    )
    return [drawn] if counts else []


def layered(base: Figure, *others: Figure) -> Figure:
    """Figures drawn over each other, under the first one's title."""
    layers = [{key: one[key] for key in ("data", "mark", "encoding")} for one in (base, *others)]
    return {"title": base["title"], "height": base["height"], "layer": layers}


def number(field: str, title: str, **more: object) -> dict[str, object]:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, **more: object) -> dict[str, object]:
    return {"field": field, "type": "nominal", "title": None, **more}


def group_colour(field: str = "group") -> dict[str, object]:
    """Okabe and Ito's colours, which colour-blind readers can tell apart."""
    return category(
        field, scale={"range": ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"]}
    )


def rounded(value: float) -> str:
    """Three significant figures, or a whole number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def count(amount: int, one: str, many: str = "") -> str:
    """1 fix, 2,000 fixes."""
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"


def lasting(micros: float) -> str:
    seconds = micros / SECOND
    size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 or seconds == 60 else (1, "s")
    return f"{np.format_float_positional(seconds / size, 3, fractional=False, trim='-')} {unit}"


def distance(metres: float) -> str:
    return f"{rounded(metres / 1000)} km" if metres >= 1000 else f"{rounded(metres)} m"

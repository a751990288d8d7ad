"""The figures of `leadership`."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from wingtrace.analysis.contract import Figure
from wingtrace.analysis.figures import category, figure, number
from wingtrace.arrays import Floats
from wingtrace.interaction.thesis import FR, MODALITIES

_WAYS = ["Front to rear", "Rear to front"]
_COLOURS = ["#0072b2", "#e69f00"]
_MARKER = "#d55e00"
_BITS = "Transfer entropy (bits)"
_AXES = {
    "curvature_per_m": "Inverse radius (1/m)",
    "tangential_ms2": "Tangential acceleration (m/s²)",
    "acceleration_ms2": "Acceleration (m/s²)",
    "speed_ms": "Speed (m/s)",
    "turning_per_m": "Turning to the left (1/m)",
}
_TITLES = {"tangential": "tangential acceleration", "acceleration": "total acceleration"}
_MOST_PAIRS, _MOST_ANIMALS = 40, 30


def p_text(p: float | None) -> str:
    return "no p-value" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _two(field: str, names: Sequence[str]) -> dict[str, object]:
    return category(
        field,
        scale={"domain": list(names), "range": _COLOURS},
        legend={"orient": "bottom", "symbolOpacity": 1, "offset": 6},
    )


def _layered(title: str, rows: pl.DataFrame, *layers: Mapping[str, object], key: str = "", height: int = 200) -> Figure:
    """`key` says how to read it."""
    heading = {"text": title, "subtitle": key, "offset": 8} if key else title
    return {
        "title": heading,
        "height": height,
        "data": {"values": rows.fill_nan(None).to_dicts()},
        "layer": list(layers),
    }


def series(
    pair: str, both: Mapping[str, tuple[Floats, Floats]], column: str, middle_s: float, reach_s: float
) -> Figure:
    """Figure 2.3, from each role's times and values. A long record is shown around `middle_s`."""
    parts = (pl.DataFrame({"role": role, "time_s": times, "value": values}) for role, (times, values) in both.items())
    rows = pl.concat(parts).filter((pl.col("time_s") - middle_s).abs() <= reach_s).fill_nan(None)
    # The curvature of an animal that nearly stands still is huge, and would flatten the rest.
    least, low, high, most = (rows["value"].quantile(share) or 0 for share in (0, 0.15, 0.85, 1))
    shown = [max(least, 3 * low - 2 * high), min(most, 3 * high - 2 * low)]
    return figure(
        f"Pair {pair}",
        rows,
        {"type": "line", "tooltip": True, "clip": True, "size": 1.5},
        200,
        x=number("time_s", "Time (s)", scale={"zero": False, "nice": False}, axis={"tickCount": 8}),
        y=number("value", _AXES[column], scale={"domain": shown, "nice": True}),
        color=_two("role", list(both)),
    )


def by_pair(names: Sequence[str], forward: Floats, backward: Floats) -> Figure:
    measured = np.flatnonzero(np.isfinite(forward) | np.isfinite(backward))
    shown = measured[:_MOST_PAIRS]
    parts = (
        pl.DataFrame({"pair": names, "way": way, "bits": bits})[shown]
        for way, bits in zip(_WAYS, (forward, backward), strict=True)
    )
    labels = {"labelAngle": 0 if sum(map(len, names)) < 40 else -90, "labelOverlap": True}
    return figure(
        "Each pair, above its stand-ins" + f" (the first {_MOST_PAIRS} tested)" * (len(measured) > _MOST_PAIRS),
        pl.concat(parts).drop_nans(),
        {"type": "bar", "tooltip": True},
        200,
        x=category("pair", sort=[names[n] for n in shown], axis=labels) | {"title": "Pair"},
        xOffset={"field": "way"},
        y=number("bits", _BITS),
        color=_two("way", _WAYS),
    )


def by_lag(lags_s: Floats, forward: Floats, backward: Floats) -> Figure:
    parts = (
        pl.DataFrame({"lag_s": lags_s, "way": way, "bits": own - usual, "chance": high - usual})
        for way, (own, usual, high) in zip(_WAYS, (forward, backward), strict=True)
    )
    along = {"x": number("lag_s", "Lag (s)"), "color": _two("way", _WAYS)}
    title = "Above the null (bits)"
    return _layered(
        "Gaussian transfer entropy by lag",
        pl.concat(parts).drop_nans(),
        {"mark": {"type": "area", "opacity": 0.22}, "encoding": along | {"y": number("chance", title, stack=None)}},
        {"mark": {"type": "line", "point": True, "tooltip": True}, "encoding": along | {"y": number("bits", title)}},
        key="Chance stays below the top of the shading 95% of the time",
    )


def network(ranks: pl.DataFrame, edges: pl.DataFrame) -> list[Figure]:
    """A matrix, which stays readable where arrows would cross."""
    order = ranks.filter(pl.col("leads") + pl.col("follows") > 0)["path"].head(_MOST_ANIMALS).to_list()
    rows = edges.filter(pl.col("leader").is_in(order), pl.col("follower").is_in(order))
    scale = {"domain": order}
    cell = {
        "x": category("follower", scale=scale) | {"title": "Follower"},
        "y": category("leader", scale=scale) | {"title": "Leader"},
    }
    colour = number("te_bits", "Bits", scale={"range": ["#cfe8f5", "#4aa3d4"]})
    text = {"type": "text", "color": "black", "fontSize": 11 if len(order) < 12 else 7}
    drawn = _layered(
        "Who leads whom",
        rows,
        {"mark": {"type": "rect", "tooltip": {"content": "data"}}, "encoding": cell | {"color": colour}},
        {
            "transform": [{"filter": {"field": "heading_delay_s", "valid": True}}],
            "mark": text,
            "encoding": cell | {"text": number("heading_delay_s", "Delay", format=".2f")},
        },
        key="Numbers are the delay between their headings (s)",
        height=max(200, 14 * len(order)),
    )
    return [drawn] * bool(len(rows))


def _means(rows: pl.DataFrame, *by: str) -> pl.DataFrame:
    bits, error = pl.col("te_bits"), pl.col("te_bits").std().fill_null(0) / pl.len().sqrt()
    return rows.group_by(*by, maintain_order=True).agg(
        mean=bits.mean(), low=bits.mean() - error, high=bits.mean() + error
    )


def modalities(rows: pl.DataFrame, measure: str) -> Figure:
    """Figures 2.8 and 2.9."""
    x = category("modality", sort=list(MODALITIES), axis={"labelAngle": 0})
    whisker = {"x": x, "y": number("low", _BITS), "y2": {"field": "high"}}
    return _layered(
        f"Modalities, by {_TITLES.get(measure, measure)}",
        _means(rows, "modality"),
        {"mark": {"type": "bar", "tooltip": True, "opacity": 0.6}, "encoding": {"x": x, "y": number("mean", _BITS)}},
        {"mark": {"type": "rule", "color": _MARKER, "size": 3}, "encoding": whisker},
        key="Mean ± SE. FR is front to rear, and RF the reverse",
    )


def by_bins(rows: pl.DataFrame) -> Figure:
    """Figure 2.10."""
    return figure(
        "Sensitivity to the number of bins",
        _means(rows, "bins", "modality"),
        {"type": "line", "point": True, "tooltip": True},
        200,
        x=category("modality", sort=list(MODALITIES), axis={"labelAngle": 0}),
        y=number("mean", _BITS, scale={"zero": False}),
        color={
            "field": "bins",
            "type": "ordinal",
            "title": "Bins",
            "scale": {"scheme": {"name": "viridis", "extent": [0.15, 1]}},
        },
    )


def by_shift(pair: str, rows: pl.DataFrame, shift: int) -> Figure:
    """Figure 2.6."""
    x = number("shift", "Shift n (samples)")
    return _layered(
        f"Pair {pair}, front to rear",
        rows,
        {"mark": {"type": "line", "tooltip": True}, "encoding": {"x": x, "y": number("te_bits", _BITS)}},
        {
            "data": {"values": [{"shift": shift}]},
            "mark": {"type": "rule", "color": _MARKER, "size": 2},
            "encoding": {"x": x},
        },
        key="The upright line is the pair's delay (Eq. 2.7)",
    )


def entropy_map(rows: pl.DataFrame, all_bits: pl.Series, delay_s: float | None) -> Figure:
    """Figure 2.7, for one pair, direction and number of bins. Its colours span `all_bits`."""
    pair, way, bins = rows.row(0)[:3]
    rates, shifts = (rows[name].unique().sort().to_numpy() for name in ("rate_hz", "shift"))
    high, wide = (float(np.diff(one).min()) if len(one) > 1 else 1 for one in (rates, shifts))
    cells = rows.select(
        bits=pl.col("te_bits").round(3),
        shift=pl.col("shift") - wide / 2,
        to=pl.col("shift") + wide / 2,
        rate=pl.col("rate_hz") - high / 2,
        top=pl.col("rate_hz") + high / 2,
    )
    tight = {"zero": False, "nice": False}
    place = {
        "x": number("shift", "Shift n (samples)", scale=tight),
        "y": number("rate", "Sample rate (Hz)", scale=tight),
    }
    colour = number("bits", "Bits", scale={"scheme": "viridis", "domain": [0, all_bits.max()]})
    area = place | {"x2": {"field": "to"}, "y2": {"field": "top"}, "color": colour}
    line = [{"shift": (delay_s or 0) * rate + 1, "rate": rate} for rate in rates[[0, -1]].tolist()]
    delay = {"data": {"values": line}, "mark": {"type": "line", "color": "white", "size": 1.5}, "encoding": place}
    return _layered(
        f"Pair {pair}, {_WAYS[way != FR].lower()}, {bins} bins",
        cells,
        {"mark": {"type": "rect", "tooltip": True}, "encoding": area},
        *[delay] * bool(delay_s),
        key="The white line is the pair's delay (Eq. 2.7)" if delay_s else "Blank where the two series hardly overlap",
    )

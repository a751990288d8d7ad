"""Figures of how well a classifier did."""

import polars as pl

from wingtrace.analysis.contract import Figure
from wingtrace.analysis.figures import LINE, category, figure, layered, number

_GUIDE: dict[str, object] = {"type": "line", "color": "#999999", "strokeDash": [4, 4]}


def confusion(table: pl.DataFrame, amount: str, title: str = "Held-out answers", guess: str = "Predicted") -> Figure:
    """Shaded by the share of each actual class."""
    rows = table.with_columns(share=(pl.col(amount) / pl.sum(amount).over("actual")).fill_nan(0))
    axes = {"x": category("predicted", title=guess, axis={"labelAngle": 0}), "y": category("actual", title="Actual")}
    shade = number("share", "", scale={"scheme": "blues", "domain": [0, 1]}, legend=None)
    ink = {"condition": {"test": "datum.share > 0.55", "value": "white"}, "value": "black"}
    height = max(180, 22 * rows["actual"].n_unique())
    return layered(
        figure(title, rows, "rect", height, color=shade, **axes),
        figure("", rows, "text", height, text=number(amount, "", format=",.3~r"), color=ink, **axes),
    )


def reliability(curve: pl.DataFrame, of: str) -> Figure:
    share = {"scale": {"domain": [0, 1]}, "axis": {"format": "%"}}
    x, y = number("stated", f"Stated probability of {of}", **share), number("observed", "How often it was so", **share)
    diagonal = pl.DataFrame({"stated": [0, 1], "observed": [0, 1]})
    return layered(
        figure("Can its probabilities be trusted?", diagonal, _GUIDE, 180, x=x, y=y),
        figure("", curve, LINE, 180, x=x, y=y),
    )


def selection(table: pl.DataFrame, majority: float) -> Figure:
    x = number("percent", "Top key points (%). Dashed: the commonest class")
    y = number("accuracy", "Held-out accuracy", scale={"zero": False}, axis={"format": ".0%"})
    level = pl.DataFrame({"percent": [0, 100], "accuracy": [majority, majority]})
    return layered(
        figure("How many places does it take?", level, _GUIDE, 180, x=x, y=y),
        figure("", table, LINE, 180, x=x, y=y),
    )

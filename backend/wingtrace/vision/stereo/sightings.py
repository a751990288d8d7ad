"""Makes the two cameras' views from what the search found, and decides what the animals look like."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from wingtrace.corrections import Correction
from wingtrace.vision.corrected import correct_detections
from wingtrace.vision.recording import Stream
from wingtrace.vision.views import View

Kind = Literal["bright", "dark", "markers"]
_PLAIN = {"twin": -1, "clarity": 20, "width": 2, "height": 2, "area": 30, "wander": 0, "lesser": 0}
"""For a point placed by hand, and for what a stage does not measure."""
_MARKER_SHARE = 0.4


def kind_of(table: pl.DataFrame) -> Kind:
    """Shadows, and wings before a bright wall, have the other sign than the bodies."""
    strength = pl.col("contrast").sign() * pl.col("clarity") ** 2 * pl.col("area").sqrt()
    return "dark" if table.filter(pl.col("twin").is_null()).select(strength.sum()).item() < 0 else "bright"


def as_animals(table: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """With `lesser` for those of the other sign, which may be wings.

    Of marked animals, all but the brightest spots are lesser: a dim body still leads on while its marker is hidden.
    """
    table, contrast = table.drop_nulls("u").drop("brightening", "shift_px").fill_nan(None), pl.col("contrast")
    if kind == "markers":
        brightest = table.group_by("side", "frame").agg(contrast.max()).filter(contrast > 0)["contrast"]
        usual = brightest.filter(brightest >= (brightest.max() or 0) / 2).median()  # type: ignore[operator]
        return table.with_columns(lesser=(contrast < _MARKER_SHARE * (usual or 0)).cast(pl.Float64))  # type: ignore[operator]
    return table.with_columns(lesser=((contrast < 0) != (kind == "dark")).cast(pl.Float64))


def view_of(
    name: str, stream: Stream, table: pl.DataFrame, corrections: Sequence[Correction]
) -> tuple[View, list[Correction]]:
    """`table` is one side's, as_animals. Also returns the corrections that found nothing."""
    info = stream.info
    table = table.with_columns(time_s=stream.times[table["frame"].to_numpy()])
    table, lost = correct_detections(table, stream.times, info.width, corrections)
    table = table.with_columns(pl.col(name).fill_null(value) for name, value in _PLAIN.items())
    size = pl.max_horizontal("width", "height")
    own = (0.4**2 + (size * (0.08 + 1.3 / pl.col("clarity"))) ** 2).sqrt() * (1 + pl.col("lesser"))
    own = pl.when("by_hand").then(0.7).otherwise(own)
    wander = pl.when("by_hand").then(0).otherwise(pl.col("wander") + 2 * size * pl.col("lesser"))
    table = table.with_columns(sigma=(own**2 + wander**2).sqrt(), wander=wander)
    return View.of(
        name, (info.width, info.height), 1 / info.fps, info.duration_s, table, info.rotation, near=True
    ), lost

"""Colour maps, and how values are placed along them."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
lazy from cmap import Colormap

from wingtrace.arrays import Floats
from wingtrace.errors import InputError

# All but turbo, which is there for those who want a rainbow, are perceptual and safe for colour-blind readers.
ColourMap = Literal["viridis", "thermal", "magma", "cividis", "algae", "deep", "ice", "balance", "turbo"]
Scale = Literal["linear", "log"]

LEVELS = 255
NO_DATA = 255
_CMOCEAN = ("thermal", "algae", "deep", "ice", "balance")


@cache
def palette(name: ColourMap) -> NDArray[np.uint8]:
    """LEVELS rows of red, green and blue."""
    colours = Colormap(f"cmocean:{name}" if name in _CMOCEAN else name).lut(LEVELS)
    return np.array(np.round(255 * colours[:LEVELS, :3]), np.uint8)


@dataclass(frozen=True)
class Style:
    colormap: ColourMap
    low: float
    high: float
    scale: Scale = "linear"

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise InputError("The colour range must rise. Give a minimum below the maximum.")
        if self.scale == "log" and self.low <= 0:
            raise InputError("A log scale needs a range above zero. Raise the minimum.")

    def levels(self, values: Floats) -> NDArray[np.uint8]:
        """Each value's row of the palette, or NO_DATA. Values beyond the range take the colour at its end."""
        values, low, high = np.clip(values, self.low, self.high), self.low, self.high
        if self.scale == "log":
            values, low, high = np.log(values), np.log(low), np.log(high)
        levels = (values - low) * ((LEVELS - 1) / (high - low)) + 0.5
        return np.where(np.isnan(levels), NO_DATA, levels).astype(np.uint8)

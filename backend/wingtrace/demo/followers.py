"""Simulated pairs of bats in a passage, of which the rear one follows the front one or ignores it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter1d

from wingtrace.arrays import Floats

_GRID_M = 0.05


@dataclass(frozen=True, kw_only=True)
class Followers:
    pairs: int = 10
    seconds: float = 2
    fps: float = 60
    noise_m: float = 0.01
    following: float = 0
    """The correlation between the weaving of the two."""
    copies: Literal["place", "reaction", "rear"] = "place"
    """Whether the rear one swerves where the front one did or 0.2 s after it, or the front one copies the rear."""
    bent: bool = False
    weave_m: float = 0.2
    two_way: bool = False
    """Every second pair comes the other way."""

    def paths(self, seed: int) -> pl.DataFrame:
        """pair, path, time_s, x, y and z. The pairs pass a minute apart."""
        rng, parts = np.random.default_rng(seed), []
        along = np.arange(-10, 8 * self.seconds + 10, _GRID_M)
        heading = 0.6 * self.bent * _smooth_noise(rng, len(along), 1.2)
        ahead = np.column_stack([np.cos(heading[:, 0]), np.sin(heading[:, 0]), 0.3 * heading[:, 1]])
        middle, left = np.cumsum(ahead, axis=0) * _GRID_M, np.cross([0, 0, 1], ahead)
        times = np.arange(round(self.seconds * self.fps)) / self.fps
        for pair in range(self.pairs):
            speed, delay, start = rng.uniform(4.3, 6.3), rng.uniform(0.4, 0.8), rng.uniform(0, 1)
            way = -1 if self.two_way and pair % 2 else 1
            own, other = (self.weave_m * _smooth_noise(rng, len(along), 1) for _ in range(2))
            shift = {"place": 0, "reaction": 0.2 - delay, "rear": -0.2 - delay}[self.copies] * speed * way
            weaves = (
                own,
                self.following * np.roll(own, round(shift / _GRID_M), 0) + np.sqrt(1 - self.following**2) * other,
            )
            for rear, weave in enumerate(weaves):
                aside = weave * [1, 0.6] + rng.normal(0, 0.25, 2)
                route = middle + left * aside[:, :1] + [0, 0, 1] * aside[:, 1:]
                flown = start + speed * rng.normal(1, 0.05) * (times + 0.02 * np.sin(4 * times + rng.uniform(0, 7)))
                flown = flown if way > 0 else 5.3 * self.seconds - flown
                places = np.column_stack([np.interp(flown, along, axis) for axis in route.T])
                table = pl.DataFrame(places + rng.normal(0, self.noise_m, places.shape), ["x", "y", "z"], orient="row")
                time_s = times + 60 * pair + rear * round(delay * self.fps) / self.fps
                names = {"pair": f"{pair + 1:02}", "path": f"{pair + 1:02}{'ab'[rear]}", "time_s": time_s}
                parts.append(pl.DataFrame(names).hstack(table))
        return pl.concat(parts)


def _smooth_noise(rng: np.random.Generator, count: int, length_m: float) -> Floats:
    """Two columns of unit variance."""
    sigma = length_m / _GRID_M
    return np.asarray(
        gaussian_filter1d(rng.normal(size=(count, 2)), sigma, axis=0) * np.sqrt(2 * sigma * np.sqrt(np.pi))
    )

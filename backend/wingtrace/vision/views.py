"""What one camera has seen, as arrays, and the same at the moments of a common clock."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from wingtrace.arrays import Bools, Floats, Ints, kernel
from wingtrace.vision.linking import link
from wingtrace.vision.observations import Observations
from wingtrace.vision.rig import Clock, shutter_phase

CHAIN_REACH = pl.max_horizontal((pl.col(axis).max() - pl.col(axis).min()).over("chain") for axis in "uv")
_NOISE_PX = 0.6
_GLOW, _FAINT = 215, 9
_DEFAULTS = {"area": 4.0, "core": 4.0, "contrast": 1.0, "peak": 0.0, "roundness": 0.0, "lesser": 0.0, "by_hand": False}


@dataclass(frozen=True)
class View:
    name: str
    size: tuple[int, int]
    step_s: float
    """From one frame to the next."""
    duration_s: float
    table: pl.DataFrame
    """frame, time_s on its own clock, u, v, the rest of blobs.COLUMNS, by_hand, and `chain`; sorted by frame."""
    rotation: int = 0

    @classmethod
    def of(
        cls,
        name: str,
        size: tuple[int, int],
        step_s: float,
        duration_s: float,
        table: pl.DataFrame,
        rotation: int = 0,
        near: bool = False,
    ) -> Self:
        """From a table with at least frame, time_s, u and v. Chains that do not go anywhere are unlinked again.

        Animals `near` the camera cross its picture faster, and their lesser detections are linked too.
        """
        defaults = {"centre_u": pl.col("u"), "centre_v": pl.col("v")} | {k: pl.lit(v) for k, v in _DEFAULTS.items()}
        filled = {k: pl.coalesce(k, v) if k in table.columns else v for k, v in defaults.items()}
        table = table.with_columns(**filled).cast({"frame": pl.Int64})
        table = table.with_columns(pl.col(pl.Float32).cast(pl.Float64)).sort("frame", maintain_order=True)
        view = cls(name, size, step_s, duration_s, table, rotation)
        main, chain = (view["lesser"] == 0) | near, np.full(len(table), -1)
        chain[main] = link(
            view["frame"][main], view.uv[main], view.radius[main], max(size) * min(0.2, (10 if near else 4) * step_s)
        )
        # Specks of noise line up by chance for a few frames.
        faint = (pl.col("contrast").mean().abs().over("chain") < _FAINT) & (pl.col("peak").max().over("chain") > 0)
        moves = (2 + pl.col("area").mean().over("chain").sqrt() < CHAIN_REACH) & (
            ~faint | (pl.len().over("chain") >= 7)
        )
        return replace(
            view, table=table.with_columns(chain=chain).with_columns(chain=pl.when(moves).then("chain").otherwise(-1))
        )

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy(writable=True)

    def linked_only(self, chains: pl.Expr) -> Self:
        """With the other chains unlinked. Their detections can still join a path that is already there."""
        return replace(self, table=self.table.with_columns(chain=pl.when(chains).then("chain").otherwise(-1)))

    def between(self, start_s: float, end_s: float) -> Self:
        first, end = np.searchsorted(self.times, [start_s, end_s])
        return replace(self, table=self.table[int(first) : int(end)])

    @cached_property
    def times(self) -> Floats:
        return self["time_s"]

    @cached_property
    def uv(self) -> Floats:
        return np.column_stack([self["u"], self["v"]]).astype(np.float64)

    @cached_property
    def radius(self) -> Floats:
        return np.asarray(np.sqrt(self["area"] / np.pi))

    @cached_property
    def sigma(self) -> Floats:
        """How far off a detection may be, in pixels. The body is less sure in a large patch, and a light is sharp."""
        if "sigma" in self.table.columns:
            return self["sigma"]
        return np.asarray(np.hypot(_NOISE_PX, 0.33 * np.where(self.glows, 0, self.radius)))

    @cached_property
    def wander(self) -> Floats:
        """The part of `sigma` that all cameras share, since they see the same wrong spot of the animal."""
        return self["wander"] if "wander" in self.table.columns else np.zeros(len(self.table))

    @cached_property
    def glows(self) -> Bools:
        return self.table.select(GLOWS).to_series().to_numpy()

    def phase(self, uv: Floats) -> Floats:
        return shutter_phase(uv, self.size, self.rotation)

    def common_times(self, clock: Clock) -> Floats:
        return clock.common(self.times, self.phase(self.uv))

    @cached_property
    def _chained(self) -> tuple[Ints, Floats]:
        """The linked rows, chain by chain, and their speeds in pixels a second."""
        chain = self["chain"]
        rows = np.flatnonzero(chain >= 0)
        rows = rows[np.argsort(chain[rows], kind="stable")]
        return rows, _slopes(chain[rows], self.times[rows], self.uv[rows])

    @cached_property
    def velocity(self) -> Floats:
        """In pixels a second; zero for one that is in no chain."""
        (rows, slopes), velocity = self._chained, np.zeros_like(self.uv)
        velocity[rows] = slopes
        return velocity

    def at_ticks(self, clock: Clock, tick_s: float) -> Samples:
        """Each chain at the multiples of `tick_s` that it spans."""
        (rows, velocity), times = self._chained, self.common_times(clock)
        chain = self["chain"][rows]
        nearest, tick, uv = _resample(chain, times[rows], self.uv[rows], velocity, tick_s, self.step_s)
        order = np.argsort(tick, kind="stable")
        nearest = nearest[order]
        return Samples(tick[order], rows[nearest], chain[nearest], uv[order], velocity[nearest])

    def observations(self, samples: Samples, camera: int, tick_s: float) -> Observations:
        """Each is its own point so far."""
        rows, uv = samples.row, self.uv[samples.row]
        return Observations(
            np.arange(len(rows)),
            np.full(len(rows), camera),
            uv,
            self.sigma[rows],
            samples.velocity,
            self.times[rows],
            self.phase(uv),
            samples.tick * tick_s,
        )


GLOWS = (
    (pl.col("contrast") > 0)
    & (pl.col("peak") >= _GLOW)
    & ((pl.col("roundness") > 0.7) | (pl.col("area") > 20 * pl.col("core")))
)
"""Round and at the top of the scale, or a small such spot on something large, like a lamp in a hand."""
IS_LIGHT = GLOWS.mean().over("chain") > 0.7


@dataclass(frozen=True)
class Samples:
    """Sorted by tick."""

    tick: Ints
    row: Ints
    """The view's nearest detection."""
    chain: Ints
    uv: Floats
    velocity: Floats


@kernel
def _slopes(chain: Ints, times: Floats, uv: Floats) -> Floats:
    slopes = np.zeros_like(uv)
    for n in range(len(chain)):
        first = last = n
        while first > max(n - 3, 0) and chain[first - 1] == chain[n]:
            first -= 1
        while last < min(n + 3, len(chain) - 1) and chain[last + 1] == chain[n]:
            last += 1
        lever = times[first : last + 1] - times[first : last + 1].mean()
        for axis in range(2 if last > first else 0):
            slopes[n, axis] = (lever * uv[first : last + 1, axis]).sum() / (lever * lever).sum()
    return slopes


@kernel
def _resample(
    chain: Ints, times: Floats, uv: Floats, velocity: Floats, tick_s: float, step_s: float
) -> tuple[Ints, Ints, Floats]:
    room = len(chain) * (int(3 * step_s / tick_s) + 1)
    nearest, ticks, places, count = np.empty(room, np.int64), np.empty(room, np.int64), np.empty((room, 2)), 0
    for n in range(len(chain)):
        before, after = n > 0 and chain[n - 1] == chain[n], n + 1 < len(chain) and chain[n + 1] == chain[n]
        start = (times[n - 1] + times[n]) / 2 if before else times[n] - step_s / 2
        end = (times[n] + times[n + 1]) / 2 if after else times[n] + step_s / 2
        for tick in range(int(np.ceil(start / tick_s)), int(np.ceil(end / tick_s))):
            wait = tick * tick_s - times[n]
            other = n + 1 if wait > 0 and after else n - 1 if wait < 0 and before else n
            if count < room:
                nearest[count], ticks[count] = n, tick
                for axis in range(2):
                    speed = (
                        (uv[other, axis] - uv[n, axis]) / (times[other] - times[n]) if other != n else velocity[n, axis]
                    )
                    places[count, axis] = uv[n, axis] + wait * speed
                count += 1
    return nearest[:count], ticks[:count], places[:count]

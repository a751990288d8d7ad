"""What can be set in a simulated cave. Times are on cam1's clock, and x runs along the passage, with z up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    passage_m: tuple[float, float, float] = (7, 3.6, 2.8)
    """Length, width and height."""

    cameras: int = 3
    size: tuple[int, int] = (640, 360)
    fps: float | tuple[float, ...] = 60
    """One for all the cameras, or one for each."""
    lens: Literal["fisheye", "pinhole"] = "fisheye"
    lens_error: float = 1
    """At 1, lenses.json is off by about 0.2% in focal length, 0.05% of the width in centre, and 3% in distortion."""
    tape_error_m: float = 0.003
    offsets_s: float | tuple[float, ...] = 0.4
    """The most by which a camera starts before or after cam1; or each camera's start, with 0 for cam1."""
    drift_ppm: float | tuple[float, ...] = 0
    """Likewise. One second of a camera lasts 1 + ppm / 1e6 seconds of cam1."""
    readout_s: float = 0.012

    light_s: float = 3.5
    """How long the light is carried. At 0 there is no light, and no flash."""
    walk: Literal["volume", "flat", "straight"] = "volume"
    flash: Literal["spot", "room", "none"] = "spot"
    """Whether the flash shows as the light itself, or brightens the whole picture."""
    sound: Literal["claps", "noise", "silence", "none"] = "claps"
    claps_s: tuple[float, ...] = (0.3, 0.95)
    """After the last camera starts."""
    pause_s: float = 0.3

    bats: int = 3
    """Of every three, two fly as a pair and the third comes the other way."""
    spread_s: float = 0.4
    """The time over which the bats set off."""
    dark_bats: bool = False
    wingspan_m: float = 0.28
    moths: int = 2
    """For each camera."""

    flicker: float = 0.015
    sensor_noise: float = 2
    """In grey levels."""
    pixel_noise: float = 0.2
    missed: float = 0
    """The share of sightings that are dropped. This and `pixel_noise` do not affect the videos."""

    faulty: str = "cam2"
    """The camera to which the settings below apply."""
    bumped_s: float | None = None
    bump_degrees: float = 2
    stops_s: float | None = None
    upside_down: bool = False
    hevc: bool = False
    chapters: int = 1
    """Above 1, every camera has a folder, and its files have GoPro's names."""

    def __post_init__(self) -> None:
        if not 2 <= self.cameras <= 12:
            raise ValueError("A scene has 2 to 12 cameras.")
        if self.faulty not in self.names:
            raise ValueError(f"There is no camera {self.faulty}.")
        if any(isinstance(v, tuple) and len(v) != self.cameras for v in (self.fps, self.offsets_s, self.drift_ppm)):
            raise ValueError("Give fps, offsets_s and drift_ppm as one number, or as one for each camera.")
        if any(isinstance(v, tuple) and v[0] for v in (self.offsets_s, self.drift_ppm)):
            raise ValueError("cam1 keeps the time, so its offset and drift are 0.")

    @property
    def names(self) -> list[str]:
        return [f"cam{n + 1}" for n in range(self.cameras)]

    def random(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that changing one setting leaves the rest of the scene as it was."""
        return np.random.default_rng([self.seed, *purpose.encode()])

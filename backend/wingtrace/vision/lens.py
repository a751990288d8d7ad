"""A lens: between directions in a camera's frame (x right, y down, z forward) and pixels.

Pixels are of the picture as a player shows it, with (0, 0) at the centre of its top left pixel.
"""

import math
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from wingtrace.arrays import Bools, Floats, kernel

FISHEYE, FX, FY, CX, CY, DISTORTION = range(6)
"""Places in a lens's `numbers`."""


class Lens(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: Literal["pinhole", "fisheye"] = "pinhole"
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    fx: float = Field(gt=0)
    fy: float = Field(gt=0)
    cx: float
    cy: float
    distortion: tuple[float, ...] = Field((), max_length=8)
    """As OpenCV orders them: k1, k2, p1, p2, k3, k4, k5, k6 for a pinhole, and k1 to k4 for a fisheye."""
    readout_s: float | None = None
    """How long a rolling shutter takes from the top row to the bottom one, if a profile says."""

    @property
    def numbers(self) -> Floats:
        terms = [*self.distortion, *[0] * (8 - len(self.distortion))]
        return np.array([self.model == "fisheye", self.fx, self.fy, self.cx, self.cy, *terms], float)

    def with_numbers(self, numbers: Floats) -> Self:
        terms = numbers[DISTORTION : DISTORTION + (4 if self.model == "fisheye" else max(5, len(self.distortion)))]
        centre = dict(zip(("fx", "fy", "cx", "cy"), numbers[FX:DISTORTION].tolist(), strict=True))
        return self.model_copy(update=centre | {"distortion": tuple(terms.tolist())})

    def resized(self, width: int, height: int) -> Self:
        """For the same view at another resolution."""
        x, y = width / self.width, height / self.height
        scaled = {
            "fx": self.fx * x,
            "fy": self.fy * y,
            "cx": (self.cx + 0.5) * x - 0.5,
            "cy": (self.cy + 0.5) * y - 0.5,
        }
        return self.model_copy(update=scaled | {"width": width, "height": height})

    def project(self, points: Floats) -> Floats:
        """NaN for a point that the model cannot place: behind a pinhole, or past where its distortion turns back."""
        points = np.array(points, np.float64, ndmin=2)
        pixels = project(self.numbers, points)
        pixels[np.arctan2(np.hypot(points[:, 0], points[:, 1]), points[:, 2]) > _widest_angle(self.numbers)] = np.nan
        return pixels

    def rays(self, pixels: Floats) -> Floats:
        """Unit vectors. NaN for a pixel that no direction reaches."""
        return _rays(self.numbers, np.array(pixels, np.float64, ndmin=2))

    def shows(self, pixels: Floats) -> Bools:
        return np.asarray(((pixels >= -0.5) & (pixels <= [self.width - 0.5, self.height - 0.5])).all(axis=1))


@kernel
def _distorted(lens: Floats, x: float, y: float) -> tuple[float, float]:
    """x and y are tangents for a pinhole, and the angle from the axis times the bearing for a fisheye."""
    k, r2 = lens[DISTORTION:], x * x + y * y
    if lens[FISHEYE]:
        gain = 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])))
        return x * gain, y * gain
    gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])))
    return x * gain + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x), y * gain + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y


@kernel
def project(lens: Floats, points: Floats) -> Floats:
    pixels = np.empty((len(points), 2))
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        if lens[FISHEYE]:
            aside = math.hypot(x, y) + 1e-300
            scale = math.atan2(aside, z) / aside
        else:
            scale = 1 / z if z > 0 else np.nan
        a, b = _distorted(lens, x * scale, y * scale)
        pixels[n, 0], pixels[n, 1] = lens[FX] * a + lens[CX], lens[FY] * b + lens[CY]
    return pixels


@kernel
def _rays(lens: Floats, pixels: Floats) -> Floats:
    rays = np.full((len(pixels), 3), np.nan)
    for n in range(len(pixels)):
        a, b = (pixels[n, 0] - lens[CX]) / lens[FX], (pixels[n, 1] - lens[CY]) / lens[FY]
        x, y = a, b
        for _ in range(30):  # Newton's method
            p, q = _distorted(lens, x, y)
            if abs(p - a) + abs(q - b) < 1e-11:
                r = math.hypot(x, y) + 1e-300
                angle = r if lens[FISHEYE] else math.atan(r)
                rays[n, 0], rays[n, 1], rays[n, 2] = x / r * math.sin(angle), y / r * math.sin(angle), math.cos(angle)
                break
            (px, qx), (py, qy) = _distorted(lens, x + 1e-7, y), _distorted(lens, x, y + 1e-7)
            turn = ((px - p) * (qy - q) - (py - p) * (qx - q)) / 1e-7
            if turn <= 0:
                break
            x, y = (
                x - ((qy - q) * (p - a) - (py - p) * (q - b)) / turn,
                y - ((px - p) * (q - b) - (qx - q) * (p - a)) / turn,
            )
    return rays


def _widest_angle(lens: Floats) -> float:
    angles = np.linspace(0, 2.2 if lens[FISHEYE] else 1.55, 200)
    across = project(lens, np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)]))[:, 0]
    return float(angles[np.argmin(np.append(np.diff(across) > 0, False))])

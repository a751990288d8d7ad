"""The simulated cameras. They project with OpenCV, so that they share no mistake with the reconstruction."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.demo.cave_settings import Settings
from wingtrace.vision.lens import Lens

# As shares of the passage's length and width.
_PLACES = [(0, -0.5), (1, -0.5), (0, 0.5), (1, 0.5), (0.3, 0.5), (0.7, -0.5)]
_PLACES += [(0.15, -0.5), (0.85, 0.5), (-0.05, 0), (1.05, 0), (0.4, -0.5), (0.6, 0.5)]
_LENSES = {"fisheye": (0.372, (0.048, 0.01, -0.004, 0.0005)), "pinhole": (0.5, (-0.12, 0.03, 0.0005, -0.0003, 0))}


@dataclass(frozen=True, eq=False)
class Camera:
    name: str
    lens: Lens
    position: Floats
    rotation: Floats
    """From the world to the camera, before any bump."""
    rate: Fraction
    offset_s: float
    drift_ppm: float
    readout_s: float
    bumped_s: float
    bump: Floats
    stops_s: float

    def common_time(self, own_s: Floats) -> Floats:
        return self.offset_s + own_s * (1 + self.drift_ppm / 1e6)

    def own_time(self, common_s: float) -> float:
        return (common_s - self.offset_s) / (1 + self.drift_ppm / 1e6)

    def frames(self, start_s: float, end_s: float) -> Ints:
        first, last = (np.ceil(self.own_time(min(t, self.stops_s)) * float(self.rate)) for t in (start_s, end_s))
        return np.arange(max(0, int(first)), int(last))

    def frame_times(self, frames: Ints) -> Floats:
        return self.common_time(frames / float(self.rate))

    def row_delay(self, rows: Floats) -> Floats:
        return ((rows + 0.5) / self.lens.height - 0.5) * self.readout_s

    def project(self, points: Floats, times: Floats) -> Floats:
        """NaN for a point behind the camera."""
        if not len(points):
            return np.empty((0, 2))
        local = (points - self.position) @ self.rotation.T
        local = np.where((times >= self.bumped_s)[:, None], local @ self.bump.T, local)
        project = cv2.fisheye.projectPoints if self.lens.model == "fisheye" else cv2.projectPoints
        pixels = project(local[:, None], np.zeros(3), np.zeros(3), *self.intrinsics)[0].reshape(-1, 2)
        return np.where(local[:, 2:] > 0.05, pixels, np.nan)

    def exposed(self, path: Callable[[Floats], Floats], frames: Ints) -> Floats:
        """When the rolling shutter reaches a moving point, in each of these frames."""
        times = middle = self.frame_times(frames)
        for _ in range(3):
            rows = np.nan_to_num(self.project(path(times), times)[:, 1])
            times = middle + self.row_delay(rows.clip(0, self.lens.height))
        return times

    def shows(self, pixels: Floats) -> Bools:
        return np.asarray(((pixels >= 0) & (pixels <= [self.lens.width - 1, self.lens.height - 1])).all(axis=1))

    def rays(self, pixels: Floats, bumped: bool = False) -> Floats:
        """Unit vectors in the world."""
        undistort = cv2.fisheye.undistortPoints if self.lens.model == "fisheye" else cv2.undistortPoints
        rays = np.column_stack([undistort(pixels[:, None], *self.intrinsics).reshape(-1, 2), np.ones(len(pixels))])
        rays = rays / (np.linalg.norm(rays, axis=1, keepdims=True))
        return np.asarray(rays @ (self.bump @ self.rotation if bumped else self.rotation))

    @property
    def intrinsics(self) -> tuple[Floats, Floats]:
        lens = self.lens
        return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]), np.array(lens.distortion)


def place_camera(settings: Settings, index: int) -> Camera:
    name = settings.names[index]
    rng, faulty = settings.random(name), name == settings.faulty
    along, across = _PLACES[index]
    position = np.array([along, across, rng.uniform(0.2, 0.55)]) * settings.passage_m + rng.uniform(-0.12, 0.12, 3)
    forward = np.array([0.5, 0, 0.5]) * settings.passage_m + rng.normal(0, 0.2, 3) - position
    right = np.cross(forward, [rng.normal(0, 0.03), rng.normal(0, 0.03), 1])
    axes = np.array([right, np.cross(forward, right), forward])

    def of_clock(setting: float | tuple[float, ...]) -> float:
        share = rng.uniform(-1, 1)
        return setting[index] if isinstance(setting, tuple) else setting * share if index else 0.0

    fps = settings.fps[index] if isinstance(settings.fps, tuple) else settings.fps
    is_ntsc = fps != round(fps) and abs(fps * 1.001 - round(fps)) < 0.005
    return Camera(
        name=name,
        position=position,
        rotation=axes / np.linalg.norm(axes, axis=1, keepdims=True),
        rate=Fraction(round(fps) * 1000, 1001) if is_ntsc else Fraction(fps).limit_denominator(1000),
        offset_s=of_clock(settings.offsets_s),
        drift_ppm=of_clock(settings.drift_ppm),
        lens=_varied(_nominal_lens(settings), rng, 4),
        readout_s=settings.readout_s,
        bumped_s=settings.bumped_s if faulty and settings.bumped_s is not None else np.inf,
        bump=np.asarray(cv2.Rodrigues(np.radians(settings.bump_degrees) * np.array([0.6, 0.8, 0]))[0], float),
        stops_s=settings.stops_s if faulty and settings.stops_s is not None else np.inf,
    )


def measured_lens(settings: Settings, camera: Camera) -> Lens:
    return _varied(camera.lens, settings.random(f"chessboard {camera.name}"), settings.lens_error)


def _nominal_lens(settings: Settings) -> Lens:
    (width, height), (focal, terms) = settings.size, _LENSES[settings.lens]
    f, cx, cy = focal * np.hypot(width, height), (width - 1) / 2, (height - 1) / 2
    return Lens(model=settings.lens, width=width, height=height, fx=f, fy=f, cx=cx, cy=cy, distortion=terms)


def _varied(lens: Lens, rng: np.random.Generator, amount: float) -> Lens:
    focal = lens.fx * rng.normal(1, 0.002 * amount)
    cx, cy = rng.normal([lens.cx, lens.cy], 0.0005 * lens.width * amount).tolist()
    terms = tuple(term * rng.normal(1, 0.03 * amount) for term in lens.distortion)
    return lens.model_copy(update={"fx": focal, "fy": focal, "cx": cx, "cy": cy, "distortion": terms})

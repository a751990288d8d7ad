"""A simulated stereo recording of dim bats that circle in a flight chamber, with its truth."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import polars as pl
from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats
from wingtrace.demo.cave_cameras import Camera, place_camera
from wingtrace.demo.cave_flyers import Flyer, bat_shape
from wingtrace.demo.cave_render import draw, walls_of
from wingtrace.demo.cave_settings import Settings
from wingtrace.demo.cave_video import write_video
from wingtrace.vision.recording import Picture

_ROOM_M = (5, 4, 2.4)
_EXPOSURES = (-0.2, 0, 0.2)
"""The moments that blur into a frame, in frames."""
_ALONG_X = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])


@dataclass(frozen=True, kw_only=True)
class Chamber:
    seed: int = 0
    size: tuple[int, int] = (1280, 720)
    fps: float = 59.94
    frames: int = 300
    baseline_m: float = 0.3
    late_s: float = 0
    """How long after the left camera the right one starts."""
    bats: int = 2
    """Every second one circles the other way."""
    empty_s: float = 0.5
    """Before the bats appear."""
    one_height: bool = False
    """All circle at the cameras' height, and so on one epipolar line."""
    one_circle: bool = False
    """All keep to nearly the same circle, so they meet head on and pass within centimetres."""
    markers: bool = False
    """Each carries a reflector, which its wings hide for a third of each beat."""
    wall_grey: tuple[float, float] = (10, 55)
    bat_grey: float = 62
    noise: float = 3
    """In grey levels."""

    @cached_property
    def rig(self) -> list[Camera]:
        rng, cameras = self._cave.random("pair"), []
        for index, name in enumerate(("left", "right")):
            camera = place_camera(self._cave, index)
            focal = camera.lens.fx * 1.35
            cameras.append(
                replace(
                    camera,
                    name=name,
                    lens=camera.lens.model_copy(update={"fx": focal, "fy": focal}),
                    position=np.array([0, -index * self.baseline_m, 1.2]) + rng.normal(0, 0.003, 3),
                    rotation=Rotation.from_rotvec(rng.normal(0, 0.012, 3)).as_matrix() @ _ALONG_X,
                    offset_s=index * self.late_s,
                )
            )
        return cameras

    @cached_property
    def flock(self) -> list[Flyer]:
        bats: list[Flyer] = []
        room = 0.06 if self.one_circle else 0.28
        times = np.arange(self.frames) / self.fps

        def clearance(bat: Flyer) -> float:
            return min([room, *(np.linalg.norm(bat.path(times) - one.path(times), axis=1).min() for one in bats)])

        for index in range(self.bats):
            bats.append(max((self._bat(index, attempt) for attempt in range(100)), key=clearance))
        return bats

    def truth_paths(self) -> pl.DataFrame:
        """Each body in the left camera's frame, and its pixel in both pictures."""
        left, parts = self.rig[0], []
        times = left.frame_times(np.arange(self.frames))
        times = times[times >= self.empty_s]
        for bat in self.flock:
            places = bat.path(times)
            pixels = [camera.project(places, times) for camera in self.rig]
            filming = (times >= self.late_s) & (times <= self.late_s + times[-1])
            views = left.shows(pixels[0]) * 1 + (self.rig[1].shows(pixels[1]) & filming)
            values = np.column_stack([times, (places - left.position) @ left.rotation.T, *pixels])
            table = pl.DataFrame(values, ["time_s", "x", "y", "z", "left_u", "left_v", "right_u", "right_v"])
            parts.append(table.select(pl.lit(bat.name).alias("path"), pl.all(), views=views))
        return pl.concat(parts) if parts else pl.DataFrame()

    def write(self, folder: Path, side_by_side: bool = False) -> Path:
        """left.mp4 and right.mp4, or both.mp4; stereo.yml; and truth_paths.csv."""
        films = {camera.name: self.pictures(camera) for camera in self.rig}
        if side_by_side:
            films = {"both": map(np.hstack, zip(*films.values(), strict=True))}
        for name, film in films.items():
            size = self.size[0] * (1 + side_by_side), self.size[1]
            write_video(folder / f"{name}.mp4", film, None, size, self.rig[0].rate, quantiser=23)
        left, right = self.rig
        file = cv2.FileStorage(str(folder / "stereo.yml"), cv2.FILE_STORAGE_WRITE)
        for number, camera in enumerate(self.rig, 1):
            for key, value in zip("MD", camera.intrinsics, strict=True):
                file.write(f"{key}{number}", np.atleast_2d(value))
        file.write("R", right.rotation @ left.rotation.T)
        file.write("T", (right.rotation @ (left.position - right.position))[:, None])
        file.release()
        self.truth_paths().write_csv(folder / "truth_paths.csv", float_precision=6)
        return folder

    @cached_property
    def _cave(self) -> Settings:
        return Settings(seed=self.seed, passage_m=_ROOM_M, size=self.size, fps=self.fps, lens="pinhole", readout_s=0)

    def _bat(self, index: int, attempt: int) -> Flyer:
        rng = self._cave.random(f"circler {index} {attempt}")
        route = self._cave.random("circle") if self.one_circle else rng
        middle, radii = route.uniform([2.8, -0.4, 1], [3.4, 0.1, 1.4]), route.uniform([0.6, 0.6], [1.1, 1])
        beat, phases = rng.uniform(8.5, 11.5), rng.uniform(0, 2 * np.pi, 4)
        rate = (-1) ** index * rng.uniform(2.2, 3.6) / radii.mean()

        def path(times: Floats) -> Floats:
            angle = rate * times + phases[0] + 0.25 * np.sin(1.9 * times + phases[1])
            swell = 1 + 0.12 * np.sin(1.3 * times + phases[2])
            height = 1.2 + 0 * times if self.one_height else middle[2] + 0.15 * np.sin(2.3 * times + phases[3])
            bob = 0.006 * np.sin(2 * np.pi * beat * (times - self.empty_s) + np.pi)
            around = middle[:2] + radii * swell[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
            return np.column_stack([around, height + bob])

        return Flyer(
            f"bat{index + 1}", self.empty_s, 1 + self.frames / self.fps, path, self.bat_grey, bat_shape(0.28), beat
        )

    def pictures(self, camera: Camera) -> Iterator[Picture]:
        rng, (width, height) = self._cave.random(f"sensor {camera.name}"), self.size
        rock = cv2.GaussianBlur(walls_of(self._cave, camera, False).astype(np.float32), (0, 0), width / 400)
        wall = np.interp(rock, (rock.min(), rock.max()), self.wall_grey).astype(np.uint8)
        drawn = [self._drawn(replace(camera, offset_s=camera.offset_s + share / self.fps)) for share in _EXPOSURES]
        sheet = rng.normal(0, self.noise, (height + 64, width + 64)).astype(np.float32)
        gain = rng.uniform(0.88, 1) / len(drawn)
        for frame in range(self.frames):
            total = np.zeros((height, width), np.float32)
            for patches in drawn:
                picture = wall.copy()
                for patch in patches[frame]:
                    draw(picture, *patch)
                total += picture
            top, left = rng.integers(64, size=2)
            lit = gain * rng.normal(1, 0.01) * cv2.GaussianBlur(total, (0, 0), width / 1100)
            yield (lit + sheet[top : top + height, left : left + width] + 0.5).clip(0, 255).astype(np.uint8)

    def _drawn(self, camera: Camera) -> dict[int, list[tuple[Flyer, Floats, Floats]]]:
        """What is in each frame, the farthest first, and a marker over its bat."""
        patches = defaultdict(list)
        for bat in self.flock:
            marker = replace(bat, grey=255, balls=np.array([[0, 0, 0.012, 1]]), wingbeat_hz=0)
            for flyer in [bat, *[marker] * self.markers]:
                for frame, pixels, radii in zip(*flyer.images(camera), strict=True):
                    beats = bat.wingbeat_hz * camera.frame_times(frame) + camera.position[1] / 3
                    if flyer is bat or beats % 1 > 1 / 3:
                        patches[int(frame)].append((flyer, pixels, radii))
        for inside in patches.values():
            inside.sort(key=lambda patch: patch[2][:3].mean() / patch[0].balls[0, 2] * (1 + 1e-4 * patch[0].grey))
        return patches

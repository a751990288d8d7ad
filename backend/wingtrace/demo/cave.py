"""A simulated recording of bats in a cave, with its truth.

The cameras start; someone claps twice; a light flashes and is carried about; and after a pause the bats fly.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.demo.cave_cameras import Camera, measured_lens, place_camera
from wingtrace.demo.cave_flyers import Flyer, blink, carry_light, release_bats, release_moth
from wingtrace.demo.cave_render import SOUND_HZ, pictures, soundtrack
from wingtrace.demo.cave_settings import Settings
from wingtrace.demo.cave_video import write_video
from wingtrace.vision.lens import Lens

_PATHS = {"path": pl.String, "time_s": pl.Float64, "x": pl.Float64, "y": pl.Float64, "z": pl.Float64, "views": pl.Int64}


@dataclass(frozen=True, kw_only=True)
class Scene(Settings):
    @cached_property
    def rig(self) -> list[Camera]:
        return [place_camera(self, index) for index in range(self.cameras)]

    @property
    def rolling_s(self) -> float:
        """When the last camera starts."""
        return max(camera.offset_s for camera in self.rig)

    @property
    def flash_s(self) -> float | None:
        return self.rolling_s + 0.41 if self.flash != "none" and self.light_s else None

    @property
    def claps(self) -> list[tuple[float, Floats]]:
        """Each one's time and place."""
        place = self.random("claps").uniform([0.25, -0.2, 0.45], [0.75, 0.2, 0.55]) * self.passage_m
        return [(self.rolling_s + time, place) for time in self.claps_s if self.sound == "claps"]

    @cached_property
    def light(self) -> Flyer:
        return carry_light(self, self.rolling_s + 0.7)

    @cached_property
    def flock(self) -> list[Flyer]:
        return release_bats(self, self.light.end_s + self.pause_s)

    @property
    def end_s(self) -> float:
        ends = [self.light.end_s + self.pause_s, *(bat.end_s for bat in self.flock), *(time for time, _ in self.claps)]
        return max(ends) + 0.2

    def lenses(self) -> dict[str, Lens]:
        """With the errors of a calibration. The true ones are in `rig`."""
        return {camera.name: measured_lens(self, camera) for camera in self.rig}

    def distances(self) -> pl.DataFrame:
        rng = self.random("tape")
        rows = [
            (a.name, b.name, round(rng.normal(np.linalg.norm(a.position - b.position), self.tape_error_m), 3))
            for a, b in combinations(self.rig[:3], 2)
        ]
        return pl.DataFrame(rows, ["camera_a", "camera_b", "metres"], orient="row")

    def truth_cameras(self) -> pl.DataFrame:
        rows = [(c.name, *c.position, float(c.offset_s), *cv2.Rodrigues(c.rotation)[0].ravel()) for c in self.rig]
        return pl.DataFrame(rows, ["camera", "x", "y", "z", "offset_s", "rx", "ry", "rz"], orient="row")

    def truth_paths(self) -> pl.DataFrame:
        """Each bat's body at cam1's frames, and how many cameras show it."""
        rows, fps = [], float(self.rig[0].rate)
        for bat in self.flock:
            times = np.arange(np.ceil(bat.start_s * fps), bat.end_s * fps) / fps
            places = bat.path(times)
            views = np.sum([c.shows(c.project(places, times)) & (times < c.stops_s) for c in self.rig], axis=0)
            rows += [(bat.name, *row) for row in zip(times, *places.T, views, strict=True)]
        return pl.DataFrame(rows, _PATHS, orient="row")

    def truth_bats(self) -> pl.DataFrame:
        rows = [(bat.name, bat.start_s, bat.end_s, bat.wingbeat_hz) for bat in self.flock]
        return pl.DataFrame(rows, ["path", "start_s", "end_s", "wingbeat_hz"], orient="row")

    def sightings(self) -> pl.DataFrame:
        """What a detector would report, except that flyers whose images overlap stay apart."""
        parts = []
        for camera in self.rig:
            rng, seen = self.random(f"detector {camera.name}"), []
            for flyer in self._flyers:
                images = flyer.images(camera)
                u, v = rng.normal(flyer.centroids(images), self.pixel_noise).T
                table = pl.DataFrame(
                    {"frame": images.frames, "time_s": images.frames / float(camera.rate), "u": u, "v": v}
                )
                table = table.select(pl.lit(camera.name).alias("camera"), pl.all(), truth=pl.lit(flyer.name))
                seen.append(table.filter(rng.random(len(u)) >= self.missed))
            parts.append(pl.concat(seen).sort("frame", "v"))
        return pl.concat(parts)

    def write(self, folder: Path) -> list[Path]:
        """Returns the videos. Beside them are lenses.json, distances.csv and the truth."""
        videos = [path for camera in self.rig for path in self._film(camera, folder)]
        lenses = {name: lens.model_dump(exclude={"readout_s"}) for name, lens in self.lenses().items()}
        (folder / "lenses.json").write_text(json.dumps(lenses, indent=1), encoding="utf-8")
        self.distances().write_csv(folder / "distances.csv")
        for table in (self.truth_cameras, self.truth_paths, self.truth_bats):
            table().write_csv(folder / f"{table.__name__}.csv", float_precision=6)
        return videos

    @cached_property
    def _flyers(self) -> list[Flyer]:
        during = self.rolling_s, self.end_s
        moths = [release_moth(self, camera, index, during) for camera in self.rig for index in range(self.moths)]
        flash = [] if self.flash_s is None else [blink(self.light, self.flash_s)]
        return [*moths, *flash, self.light, *self.flock]

    def _film(self, camera: Camera, folder: Path) -> list[Path]:
        frames, faulty = camera.frames(camera.offset_s, self.end_s), camera.name == self.faulty
        film = pictures(self, camera, frames, self._flyers, self.flash_s)
        duration_s = len(frames) / float(camera.rate)
        sound = None if self.sound == "none" else soundtrack(self, camera, duration_s, self.claps)
        paths = []
        for number, chapter in enumerate(np.array_split(frames, self.chapters if faulty else 1), 1):
            paths.append(
                folder / (f"{camera.name}/GX{number:02}0042.MP4" if self.chapters > 1 else f"{camera.name}.mp4")
            )
            first, last = (round(int(frame) * SOUND_HZ / camera.rate) for frame in (chapter[0], chapter[-1] + 1))
            write_video(
                paths[-1],
                islice(film, len(chapter)),
                None if sound is None else sound[first:last],
                self.size,
                camera.rate,
                hevc=faulty and self.hevc,
                upside_down=faulty and self.upside_down,
            )
        return paths

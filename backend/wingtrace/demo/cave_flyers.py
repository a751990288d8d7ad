"""What moves in the simulated cave: bats, moths and the calibration light. Each is a few balls on a path."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from wingtrace.arrays import Floats, Ints
from wingtrace.demo.cave_cameras import Camera
from wingtrace.demo.cave_settings import Settings

FLASH_S = 0.1
_CLEARANCE_M = 0.3
# Forward, sideways, radius and opacity. Lengths are in wingspans.
_BODY = [(ahead, 0, 0.1, 1) for ahead in (-0.07, 0, 0.07)]
_WINGS = [(0, side * out, 0.125 - 0.15 * out, 0.45) for side in (-1, 1) for out in (0.16, 0.27, 0.37, 0.45)]


class Images(NamedTuple):
    """A flyer's balls in one camera, by frame and ball."""

    frames: Ints
    pixels: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class Flyer:
    name: str
    start_s: float
    end_s: float
    path: Callable[[Floats], Floats]
    grey: float
    balls: Floats
    """Rows of forward, sideways and radius in metres, and opacity."""
    wingbeat_hz: float = 0
    only_in: str | None = None

    def images(self, camera: Camera) -> Images:
        frames = camera.frames(self.start_s, self.end_s if self.only_in in (None, camera.name) else self.start_s)
        times = camera.exposed(self.path, frames)
        shown = camera.shows(camera.project(self.path(times), times))
        frames, times, count = frames[shown], times[shown], len(self.balls)
        places = self._places(times)
        pixels = camera.project(places.reshape(-1, 3), times.repeat(count)).reshape(-1, count, 2)
        radii = camera.lens.fx * self.balls[:, 2] / np.linalg.norm(places - camera.position, axis=2)
        whole = np.isfinite(pixels).all(axis=(1, 2))
        return Images(frames[whole], pixels[whole], radii[whole])

    def centroids(self, images: Images) -> Floats:
        return np.asarray(np.average(images.pixels, axis=1, weights=self.balls[:, 2] ** 2 * self.balls[:, 3]))

    def _places(self, times: Floats) -> Floats:
        body = self.path(times)[:, None]
        if not self.wingbeat_hz:
            return body
        forward = _unit(self.path(times + 1e-3)[:, None] - body)
        left = _unit(np.cross([0, 0, 1], forward))
        stroke = 0.1 + 0.9 * np.sin(2 * np.pi * self.wingbeat_hz * (times - self.start_s))[:, None, None]
        ahead, out = self.balls[:, :1], self.balls[:, 1:2]
        wings = out * np.cos(stroke) * left + np.abs(out) * np.sin(stroke) * np.cross(forward, left)
        return np.asarray(body + ahead * forward + wings)


def carry_light(settings: Settings, start_s: float) -> Flyer:
    phases = settings.random("light").uniform(0, 2 * np.pi, 3)
    room = np.array(settings.passage_m)

    def path(times: Floats) -> Floats:
        swing = np.sin(2 * np.pi * np.outer(times - start_s, [0.23, 0.53, 0.83]) + phases)
        if settings.walk == "straight":
            swing = np.outer(swing[:, 0], [1, 0.3, 0])
        return np.asarray(room * ([0.5, 0, 0.5] + swing * [0.3, 0.3, 0.25 * (settings.walk == "volume")]))

    return Flyer("light", start_s, start_s + settings.light_s, path, 255, np.array([[0, 0, 0.035, 1]]))


def blink(light: Flyer, at_s: float) -> Flyer:
    """The light held still, where its walk begins."""
    return replace(light, start_s=at_s, end_s=at_s + FLASH_S, path=lambda times: light.path(0 * times + light.start_s))


def release_bats(settings: Settings, first_s: float) -> list[Flyer]:
    """A pair or a lone bat takes another route if it would hit an earlier one, unless the passage is too crowded."""
    bats: list[Flyer] = []
    while len(bats) < settings.bats:
        group = range(len(bats), min(settings.bats, len(bats) + (1 if len(bats) % 3 else 2)))
        for attempt in range(30):
            new = [_bat(settings, index, first_s, attempt) for index in group]
            if not any(_collide(a, b) for a in new for b in bats):
                break
        bats += new
    return bats


def _collide(a: Flyer, b: Flyer) -> bool:
    times = np.arange(max(a.start_s, b.start_s), min(a.end_s, b.end_s), 0.004)
    return bool((np.linalg.norm(a.path(times) - b.path(times), axis=1) < _CLEARANCE_M).any())


def _bat(settings: Settings, index: int, first_s: float, attempt: int) -> Flyer:
    follows, returns = index % 3 == 1, index % 3 == 2
    route, own = settings.random(f"route {index - follows} {attempt}"), settings.random(f"bat {index}")
    along = np.linspace(0, 1, 60)
    weave = np.sin(2 * np.pi * (np.outer(along, route.uniform([0.6, 0.4], [1.1, 0.9])) + route.random(2)))
    aside = route.uniform([-0.12, 0.42], [0.12, 0.62]) + weave * route.uniform([0.08, 0.05], [0.17, 0.12])
    points = np.column_stack([0.06 + 0.88 * (1 - along if returns else along), aside]) * settings.passage_m
    if follows:
        around = 2 * np.pi * (own.random() + 0.4 * along)
        points[:, 1:] += 0.25 * np.column_stack([np.cos(around), np.sin(around)])
    speeds = route.uniform(4.3, 6.7) + 0.25 * np.sin(2 * np.pi * (along[1:] + own.random()))
    start_s = first_s + route.uniform(0, settings.spread_s) + 0.1 * follows
    times = start_s + np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1) / speeds))
    balls = bat_shape(settings.wingspan_m)
    grey = 20 if settings.dark_bats else 205
    return Flyer(f"bat{index + 1}", start_s, times[-1], CubicSpline(times, points), grey, balls, own.uniform(8.5, 11.5))


def bat_shape(wingspan_m: float) -> Floats:
    return np.asarray(np.array(_BODY + _WINGS) * [*[wingspan_m] * 3, 1])


def release_moth(settings: Settings, camera: Camera, index: int, during: tuple[float, float]) -> Flyer:
    rng = settings.random(f"moth {index} {camera.name}")
    lasts_s = min(rng.uniform(0.4, 1), during[1] - during[0])
    times = rng.uniform(during[0], during[1] - lasts_s) + np.linspace(0, lasts_s, 6)
    near = camera.position + 0.7 * camera.rays(rng.uniform(0.15, 0.85, (1, 2)) * settings.size)
    path = CubicSpline(times, near + np.cumsum(rng.normal(0, 0.05, (6, 3)), axis=0))
    return Flyer("moth", times[0], times[-1], path, 190, np.array([[0, 0, 0.004, 0.9]]), only_in=camera.name)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))

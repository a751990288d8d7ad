"""All cameras' detections in one list, as rays on one clock; and a flight as a choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.vision.matching import gate_px
from wingtrace.vision.observations import pulls
from wingtrace.vision.rig import Camera
from wingtrace.vision.smoothing import least_jerk, local_fit
from wingtrace.vision.views import View

_STEADY_S = 0.12


class Scene:
    def __init__(self, views: Sequence[View], cameras: Sequence[Camera], tick_s: float, narrow: bool = False) -> None:
        """Cameras on a `narrow` base know depth far less well than the other directions."""
        self.views, self.cameras, self.tick_s, self.narrow = views, cameras, tick_s, narrow
        both = list(zip(views, cameras, strict=True))
        self.firsts = np.cumsum([0, *(len(view.table) for view in views)])
        self.camera = np.repeat(np.arange(len(views)), np.diff(self.firsts))
        self.centres = np.array([camera.position for camera in cameras])
        self.focal = np.array([camera.lens.fx for camera in cameras])
        self.time = np.concatenate([view.common_times(camera.clock) for view, camera in both])
        self.rays = np.concatenate([camera.rays(view.uv) for view, camera in both])
        self.gate = np.concatenate([gate_px(view, camera) for view, camera in both])
        self.uv, self.radius = (np.concatenate([getattr(view, name) for view in views]) for name in ("uv", "radius"))
        self.frame, self.by_hand, self.chained = self.column("frame"), self.column("by_hand"), self.column("chain") >= 0
        self.lesser, self.glows = self.column("lesser") > 0, np.concatenate([view.glows for view in views])
        self.filmed = bool(self.column("peak").any())
        """Whether it is known how things look, which 2D points do not say."""
        self.crowded = np.zeros(len(self.time), bool)
        """Whether several flights share a detection, so that its place is none's."""
        self.patch_uv = np.column_stack([self.column("centre_u"), self.column("centre_v")])
        self.wander = np.concatenate([view.wander / camera.lens.fx for view, camera in both])
        self.sharpness = np.concatenate([_sharpness(view, camera) for view, camera in both])

    def column(self, name: str) -> np.ndarray:
        return np.concatenate([view[name] for view in self.views])

    def flight(self, detections: Ints, earlier: Flight | None = None, borrowed: Ints | None = None) -> Flight | None:
        """Without the ends that one camera alone sees. None if nothing is left.

        The `borrowed` are nearer to other flights. They count only beside one of its own, and if three cameras agree.
        """
        detections = detections[np.isfinite(self.rays[detections, 0])]
        detections = detections[np.argsort(self.time[detections], kind="stable")]
        if not len(detections):
            return None
        tick = np.round(self.time[detections] / self.tick_s).astype(np.int64)
        views = self._views(detections, tick, tick)
        if borrowed is not None and not (own := ~np.isin(detections, borrowed)).all():
            mine = self._views(detections[own], tick[own], tick)
            views = np.where((mine > 0) & (views >= min(len(self.views), 3)), views, mine)
        if not len(fixed := np.flatnonzero(views >= 2)):
            return None
        first, last = tick[0] + fixed[0], tick[0] + fixed[-1]
        flight = Flight(
            self, detections[(tick >= first) & (tick <= last)], int(first), views[fixed[0] : fixed[-1] + 1], np.zeros(0)
        )
        if len(np.unique(self.camera[flight.detections])) < 2:
            return None
        for _ in range(1 if earlier else 2):
            rays, reach = flight.pulls(earlier), max(_STEADY_S / self.tick_s, 3.5)
            flight.motion = (least_jerk(*rays, self.tick_s) if self.narrow else local_fit(*rays, 2, reach))[0]
            earlier = flight
        return flight

    def _views(self, detections: Ints, tick: Ints, span: Ints) -> Ints:
        """How many cameras see it at each tick. A slower camera's frame stands for several."""
        seen = np.zeros((span[-1] - span[0] + 1, len(self.views)), bool)
        camera = self.camera[detections]
        reach = np.array([view.step_s for view in self.views])[camera] / self.tick_s * 0.55
        for step in range(-int(reach.max(initial=0)) - 1, int(reach.max(initial=0)) + 2):
            near = np.abs(tick + step - self.time[detections] / self.tick_s) <= np.maximum(reach, 0.5)
            seen[np.clip(tick + step - span[0], 0, len(seen) - 1)[near], camera[near]] = True
        return np.asarray(seen.sum(axis=1))


def _sharpness(view: View, camera: Camera) -> Floats:
    """One over the angle by which each ray may be off, with Orange's weight: the edge of a lens is trusted less."""
    lens = camera.lens
    aside = np.hypot(*(view.uv - (lens.cx, lens.cy)).T) / np.hypot(lens.width / 2, lens.height / 2)
    off = np.sqrt(view.sigma**2 - view.wander**2 + (camera.error_px or 1) ** 2)
    return np.asarray(lens.fx / off * np.sqrt(np.maximum(1 - 0.75 * aside**2, 0.1)))


@dataclass(eq=False)
class Flight:
    scene: Scene
    detections: Ints
    """In the order of time."""
    first: int
    views: Ints
    """For each tick from the first to the last."""
    motion: Floats
    """Position, velocity and acceleration at each, in metres and ticks, from a steady fit."""

    @property
    def last(self) -> int:
        return self.first + len(self.views) - 1

    @property
    def times(self) -> Floats:
        return np.arange(self.first, self.last + 1) * self.scene.tick_s

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """Position, and velocity in metres a second. Beyond its ends it goes straight on."""
        ticks = times / self.scene.tick_s - self.first
        nearest = np.clip(np.round(ticks), 0, len(self.views) - 1).astype(int)
        motion = self.motion[nearest]
        return motion[:, 0] + motion[:, 1] * (ticks - nearest)[:, None], motion[:, 1] / self.scene.tick_s

    def pulls(self, guide: Flight | None) -> tuple[Floats, Floats]:
        """Each tick's least squares. The guide's velocity carries a ray from its own time to its tick's."""
        scene, own = self.scene, self.detections
        times, origins, sharpness = scene.time[own], scene.centres[scene.camera[own]], scene.sharpness[own]
        sharpness = sharpness / (1 + 2 * scene.crowded[own] + 0.5 * scene.lesser[own])
        tick = np.round(times / scene.tick_s).astype(np.int64)
        if not guide:
            return pulls(tick - self.first, len(self.views), origins, scene.rays[own], sharpness)
        place, velocity = guide.at(times)
        distance = np.linalg.norm(place - origins, axis=1) + 1e-3
        miss = np.linalg.norm(np.cross(place - origins, scene.rays[own]), axis=1) / distance
        miss /= np.hypot(1 / sharpness, scene.wander[own])
        sharpness = sharpness / distance / np.sqrt(1 + (miss * ~scene.by_hand[own] / 3) ** 2)
        origins = origins - velocity * (times - tick * scene.tick_s)[:, None]
        matrices, vectors = pulls(tick - self.first, len(self.views), origins, scene.rays[own], sharpness)
        if not scene.wander[own].any():
            return matrices, vectors
        shared = np.zeros(len(self.views))
        np.maximum.at(shared, tick - self.first, (scene.wander[own] * distance) ** 2)
        loosen = np.linalg.inv(np.eye(3) + shared[:, None, None] * matrices)  # adds it to each tick's covariance
        return loosen @ matrices, np.einsum("nij,nj->ni", loosen, vectors)

    def distances(self) -> Floats:
        """From each detection's camera."""
        scene, own = self.scene, self.detections
        return np.asarray(np.linalg.norm(self.at(scene.time[own])[0] - scene.centres[scene.camera[own]], axis=1))

    def misses(self) -> Floats:
        """From each detection to where the flight appears, in pixels."""
        scene, own = self.scene, self.detections
        places, misses = self.at(scene.time[own])[0], np.zeros((len(own), 2))
        for index in np.unique(scene.camera[own]):
            theirs = scene.camera[own] == index
            misses[theirs] = scene.uv[own[theirs]] - scene.cameras[index].project(places[theirs])
        return np.nan_to_num(misses, nan=1e3)

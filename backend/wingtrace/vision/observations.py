"""Points that several cameras have seen, and their triangulation."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.vision.rig import Camera


@dataclass(frozen=True)
class Observations:
    """Each is one camera's sighting of one point. A moving point is wanted at `when`, on the common clock."""

    point: Ints
    camera: Ints
    uv: Floats
    sigma: Floats
    velocity: Floats
    own_time: Floats
    phase: Floats
    when: Floats

    @classmethod
    def still(cls, point: Ints, camera: Ints, uv: Floats) -> Self:
        """By synchronised cameras."""
        zero = np.zeros(len(point))
        return cls(point, camera, uv, zero + 1, 0 * uv, zero, zero + 0.5, zero)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(cls)))

    def __getitem__(self, rows: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, one.name)[rows] for one in fields(self)))

    def __len__(self) -> int:
        return len(self.point)

    def shared(self) -> Bools:
        """Which are of a point that another camera sees too."""
        return np.asarray(np.bincount(self.point)[self.point] >= 2)

    def pixels(self, cameras: Sequence[Camera]) -> Floats:
        """Where each camera would have seen its point at `when`."""
        late = np.zeros(len(self))
        for index, camera in enumerate(cameras):
            own = self.camera == index
            late[own] = self.when[own] - camera.clock.common(self.own_time[own], self.phase[own])
        return self.uv + self.velocity * late[:, None]

    def errors(self, cameras: Sequence[Camera], points: Floats) -> Floats:
        """In pixels; infinite for a point that is unplaced or behind its camera."""
        pixels, errors = self.pixels(cameras), np.zeros(len(self))
        for index, camera in enumerate(cameras):
            own = self.camera == index
            errors[own] = np.linalg.norm(camera.project(points[self.point[own]]) - pixels[own], axis=1)
        return np.nan_to_num(errors, nan=np.inf, posinf=np.inf)

    def triangulate(self, cameras: Sequence[Camera], count: int) -> Floats:
        """NaN for a point with fewer than two rays."""
        pixels, rays = self.pixels(cameras), np.zeros((len(self), 3))
        for index, camera in enumerate(cameras):
            rays[self.camera == index] = camera.rays(pixels[self.camera == index])
        origins = np.array([camera.position for camera in cameras])[self.camera]
        sharpness = np.array([camera.lens.fx for camera in cameras])[self.camera] / self.sigma
        points = intersect(*pulls(self.point, count, origins, rays, sharpness))
        distance = np.linalg.norm(points[self.point] - origins, axis=1)
        return intersect(*pulls(self.point, count, origins, rays, sharpness / (distance + 1e-9)))

    def agreeing(self, cameras: Sequence[Camera], count: int, limit: float) -> tuple[Bools, Floats]:
        """Which are within `limit` times their sigma once each point's odd ones are left out; and the points."""
        kept = self.shared()
        while True:
            points = self[kept].triangulate(cameras, count)
            off = np.where(kept, self.errors(cameras, points) / self.sigma, 0)
            doubted = kept & np.isin(self.point, self.point[off > limit])
            if not doubted.any():
                return kept, points
            kept[np.flatnonzero(doubted)[self[doubted]._odd_ones(cameras)]] = False
            kept &= np.bincount(self.point[kept], minlength=count)[self.point] >= 2

    def _odd_ones(self, cameras: Sequence[Camera]) -> Ints:
        """For each point, the sighting without which the others agree best. The largest error is often not its own."""
        left_out, other = same_key_pairs(self.point, self.point)
        left_out, other = left_out[left_out != other], other[left_out != other]
        trials = type(self)(**vars(self[other]) | {"point": left_out})
        errors = trials.errors(cameras, trials.triangulate(cameras, len(self))) / trials.sigma
        order = np.lexsort((np.bincount(left_out, np.minimum(errors, 1e6), len(self)), self.point))
        return order[np.unique(self.point[order], return_index=True)[1]]


def pulls(point: Ints, count: int, origins: Floats, rays: Floats, sharpness: Floats) -> tuple[Floats, Floats]:
    """For each point, A and b of the least squares AX = b that brings it nearest to its rays.

    `sharpness` is one over how far the point may lie from a ray, which makes A the inverse of its covariance.
    """
    across = np.nan_to_num((np.eye(3) - rays[:, :, None] * rays[:, None]) * sharpness[:, None, None] ** 2)
    terms = np.column_stack([across.reshape(-1, 9), np.einsum("nij,nj->ni", across, np.nan_to_num(origins))])
    sums: Floats = np.column_stack([np.bincount(point, column, count) for column in terms.T])
    return sums[:, :9].reshape(-1, 3, 3), sums[:, 9:]


def intersect(matrices: Floats, vectors: Floats) -> Floats:
    points = np.full(vectors.shape, np.nan)
    fixed = np.linalg.det(matrices) > 1e-10 * np.trace(matrices, axis1=1, axis2=2) ** 3
    points[fixed] = np.linalg.solve(matrices[fixed], vectors[fixed, :, None])[..., 0]
    return points


def same_key_pairs(first: Ints | Floats, second: Ints | Floats, reach: Floats | int = 0) -> tuple[Ints, Ints]:
    """Every pair of a place in one and a place in the other that hold the same number, or within `reach` of it."""
    order = np.argsort(second, kind="stable")
    start, end = np.searchsorted(second[order], first - reach), np.searchsorted(second[order], first + reach, "right")
    left = np.repeat(np.arange(len(first)), end - start)
    return left, order[np.arange(len(left)) + np.repeat(end - np.cumsum(end - start), end - start)]

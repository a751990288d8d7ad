"""Motion components in six dimensions, the animals that they make up, and each one's body (section 2.3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.stereo.patches import Patch
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.stages import Stages

_MOST_PIXELS = 400
_PART, _LEAST_AREA = 0.1, 0.002
"""The reach of a component in wingspans, and its least area in square wingspans."""
_ALIKE_MS = 0.8
_DISPARITY_PX, _FLOW_PX = 1.5, 0.5
"""How well the disparity and the flow are known, which matters the more the further away a pixel is."""


def thinning(patch: Patch) -> int:
    return len(patch.pixels) // _MOST_PIXELS + 1


@dataclass(frozen=True)
class Field:
    """The 3D motion field, with a row for each pixel."""

    pixels: Floats
    """Column, row and disparity."""
    flow: Floats
    share: Floats
    """How many pixels it stands for, since a large patch is thinned."""
    weight: Floats
    place: Floats
    velocity: Floats
    """In metres a second: the difference of two reprojected points (Eq. 2.58). Zero with no flow."""

    @classmethod
    def of(cls, patches: Sequence[Patch], rectified: Rectified, step_s: float) -> Self:
        parts = []
        for patch in patches:
            known, every = np.isfinite(patch.disparity), thinning(patch)
            values = patch.disparity[known], patch.flow[known], np.abs(patch.strength[known])
            parts.append(np.column_stack([patch.pixels, *values, np.full(len(patch.pixels), every)])[::every])
        pixels, flow, (strength, share) = (rows := np.concatenate(parts))[:, :3], rows[:, 3:6], rows[:, 6:].T
        moved = pixels + np.nan_to_num(flow)
        place, later = (rectified.points(one[:, :2], one[:, 2].clip(0.5)) for one in (pixels, moved))
        return cls(pixels, flow, share, strength * share + 1e-9, place, (later - place) / step_s)

    def weigh(self, rows: Ints) -> float:
        return float(self.weight[rows].sum())

    def mean(self, values: Floats, rows: Ints) -> Floats:
        return np.asarray(self.weight[rows] @ values[rows] / self.weigh(rows))


@dataclass(frozen=True)
class Animal:
    parts: list[Floats]
    """Each component's pixels."""
    body: int
    pixel: Floats
    """The body's column, row and disparity."""
    flow: Floats
    weight: float
    clarity: float
    place: Floats
    velocity: Floats


def find_animals(
    patches: Sequence[Patch], rectified: Rectified, stages: Stages, step_s: float, before: Sequence[Animal]
) -> list[Animal]:
    """`before` are the animals of the frame before, whose motion steadies the mean."""
    if not patches:
        return []
    field, span = Field.of(patches, rectified, step_s), stages.wingspan_m
    depth = field.place[:, 2]
    pixel_m = depth / rectified.focal
    blur = np.column_stack([pixel_m, pixel_m, pixel_m * depth / rectified.baseline])
    reach = np.hstack([np.hypot(_PART * span, _DISPARITY_PX * blur), np.hypot(_ALIKE_MS, _FLOW_PX * blur / step_s)])
    part = _modes(np.hstack([field.place, field.velocity]), reach, field.weight)
    large = (np.bincount(part, field.share * pixel_m**2) >= _LEAST_AREA * span**2) & (np.bincount(part) >= 3)
    parts = sorted((np.flatnonzero(part == one) for one in np.flatnonzero(large)), key=lambda rows: -field.weigh(rows))
    groups: list[list[Ints]] = []
    for rows in parts:  # the weightiest component of each animal gathers the others
        place, leeway = field.mean(field.place, rows), np.hypot(0.7 * span, 2 * _DISPARITY_PX * blur[rows[0]])
        apart = [np.linalg.norm((field.mean(field.place, group[0]) - place) / leeway) for group in groups]
        if min(apart, default=1) < 1:
            groups[int(np.argmin(apart))].append(rows)
        else:
            groups.append([rows])
    animals = [_animal(field, group, stages, before) for group in groups]
    return [one for one in animals if not any(_is_stray(one, other, span / rectified.baseline) for other in animals)]


def _is_stray(one: Animal, other: Animal, baselines: float) -> bool:
    """A scrap that lies on a far larger animal in either picture is a part of that one, at a wrong disparity."""
    du, dv, dd = one.pixel - other.pixel
    return bool(
        one.weight < 0.3 * other.weight and np.hypot(min(abs(du), abs(du - dd)), dv) < 0.4 * baselines * other.pixel[2]
    )


def _animal(field: Field, parts: list[Ints], stages: Stages, before: Sequence[Animal]) -> Animal:
    whole = np.concatenate(parts)
    place, velocity = field.mean(field.place, whole), field.mean(field.velocity, whole)
    was = min(before, key=lambda one: float(np.linalg.norm(one.place - place)), default=None)
    if was and np.linalg.norm(was.place - place) < stages.wingspan_m:
        velocity = (velocity + 2 * was.velocity) / 3
    # Eq. 2.59 as a divergence, for a bare inner product would choose the fastest wing. Depth's rate is the least sure.
    astray = [np.linalg.norm((field.mean(field.velocity, rows) - velocity) * (1, 1, 0.2)) for rows in parts]
    body = int(np.argmin((0.3 + np.array(astray)) / np.sqrt([field.weigh(rows) for rows in parts])))
    rows = parts[body] if stages.body == "motion" else whole
    return Animal(
        parts=[field.pixels[one] for one in parts],
        body=body,
        pixel=field.mean(field.pixels, rows),
        flow=field.mean(field.flow, rows),
        weight=field.weigh(whole),
        clarity=float((field.weight / field.share)[whole].max()),
        place=place,
        velocity=velocity,
    )


@kernel
def _modes(features: Floats, reach: Floats, weight: Floats) -> Ints:
    """Each point climbs to its nearest denser neighbour within reach. Those that end at one top are a component."""
    count = len(features)
    density, parent, nearest = weight + 1e-9 * np.arange(count), np.arange(count), np.ones(count)
    for climbing in (False, True):
        for a in range(count):
            for b in range(a):
                apart = 0.0
                for axis in range(6):
                    apart += (2 * (features[a, axis] - features[b, axis]) / (reach[a, axis] + reach[b, axis])) ** 2
                    if apart >= 1:
                        break
                if apart < 1 and not climbing:
                    density[a], density[b] = density[a] + weight[b] * (1 - apart), density[b] + weight[a] * (1 - apart)
                elif apart < 1:
                    low, high = (a, b) if density[a] < density[b] else (b, a)
                    if apart < nearest[low]:
                        nearest[low], parent[low] = apart, high
    for a in range(count):
        while parent[parent[a]] != parent[a]:
            parent[a] = parent[parent[a]]
    return parent

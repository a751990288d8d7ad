"""Motion components in six dimensions, the animals that they make up, and each one's body (section 2.3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.stereo.patches import Patch
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.stages import Stages

_MOST_PIXELS = 400
_PART, _LEAST_AREA = 0.15, 0.002
"""The reach of a component in wingspans, and its least area in square wingspans."""
_ALIKE_MS = 1.5
_DISPARITY_PX, _FLOW_PX = 1.5, 1
"""How well the disparity and the flow are known, which matters the more the further away a pixel is."""


@dataclass(frozen=True)
class Field:
    """The 3D motion field, with a row for each pixel."""

    pixels: Floats
    """Column, row and disparity."""
    flow: Floats
    weight: Floats
    place: Floats
    velocity: Floats
    """In metres a second: the difference of two reprojected points (Eq. 2.58). Zero with no flow."""

    @classmethod
    def of(cls, patch: Patch, rectified: Rectified, step_s: float) -> "Field":
        known, every = np.isfinite(patch.disparity), len(patch.pixels) // _MOST_PIXELS + 1
        pixels = np.column_stack([patch.pixels, patch.disparity[known]])[::every]
        flow = patch.flow[known][::every]
        moved = pixels + np.nan_to_num(flow)
        place, later = (rectified.points(one[:, :2], one[:, 2].clip(0.5)) for one in (pixels, moved))
        return cls(pixels, flow, every * np.abs(patch.strength[known][::every]), place, (later - place) / step_s)


@dataclass(frozen=True)
class Animal:
    parts: list[Floats]
    """Each component's pixels."""
    body: int
    pixel: Floats
    """The body's column, row and disparity."""
    flow: Floats
    clarity: float
    place: Floats
    velocity: Floats


def find_animals(
    patches: Sequence[Patch], rectified: Rectified, stages: Stages, step_s: float, before: Sequence[Animal]
) -> list[Animal]:
    """`before` are the animals of the frame before, whose motion steadies the mean."""
    if not patches:
        return []
    fields = [Field.of(patch, rectified, step_s) for patch in patches]
    field = Field(*(np.concatenate(column) for column in zip(*(vars(one).values() for one in fields), strict=True)))
    sizes = np.concatenate(
        [
            np.full(len(one.pixels), len(patch.pixels) / len(one.pixels))
            for one, patch in zip(fields, patches, strict=True)
        ]
    )
    span, depth = stages.wingspan_m, field.place[:, 2:]
    pixel_m = depth / rectified.focal
    blur = pixel_m * np.column_stack([np.ones((len(depth), 2)), depth / rectified.baseline])
    reach = np.hstack([np.hypot(_PART * span, _DISPARITY_PX * blur), np.hypot(_ALIKE_MS, _FLOW_PX * blur / step_s)])
    part = _modes(np.hstack([field.place, field.velocity]), reach, field.weight)
    area = np.bincount(part, sizes * pixel_m[:, 0] ** 2)
    parts = [
        np.flatnonzero(part == one)
        for one in np.flatnonzero((area >= _LEAST_AREA * span**2) & (np.bincount(part) >= 3))
    ]
    parts.sort(key=lambda rows: -field.weight[rows].sum())
    groups: list[list[Ints]] = []
    for rows in parts:  # the weightiest component of each animal gathers the others
        place, leeway = field.place[rows].mean(axis=0), np.hypot(0.7 * span, 2 * _DISPARITY_PX * blur[rows[0]])
        apart = [np.linalg.norm((field.place[group[0]].mean(axis=0) - place) / leeway) for group in groups]
        if min(apart, default=1) < 1:
            groups[int(np.argmin(apart))].append(rows)
        else:
            groups.append([rows])
    return [_animal(field, group, sizes, stages, before) for group in groups]


def _animal(field: Field, parts: list[Ints], sizes: Floats, stages: Stages, before: Sequence[Animal]) -> Animal:
    def mean(values: Floats, rows: Ints) -> Floats:
        return np.asarray(field.weight[rows] @ values[rows] / field.weight[rows].sum())

    whole = np.concatenate(parts)
    place, velocity = mean(field.place, whole), mean(field.velocity, whole)
    was = min(before, key=lambda one: float(np.linalg.norm(one.place - place)), default=None)
    if was and np.linalg.norm(was.place - place) < stages.wingspan_m:
        velocity = (velocity + 2 * was.velocity) / 3
    # Eq. 2.59 as a divergence, for a bare inner product would choose the fastest wing. Depth's rate is the least sure.
    astray = [
        (0.3 + np.linalg.norm((mean(field.velocity, rows) - velocity) * (1, 1, 0.2)))
        / np.sqrt(field.weight[rows].sum())
        for rows in parts
    ]
    body = int(np.argmin(astray))
    rows = parts[body] if stages.body == "motion" else whole
    clarity = float((field.weight / sizes)[whole].max())
    return Animal(
        [field.pixels[one] for one in parts],
        body,
        mean(field.pixels, rows),
        mean(field.flow, rows),
        clarity,
        place,
        velocity,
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

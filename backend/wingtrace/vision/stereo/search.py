"""Runs the stages through a stretch of both cameras' frames."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.vision.detection import Findings
from wingtrace.vision.recording import Stream
from wingtrace.vision.rig import Camera
from wingtrace.vision.steadiness import DimReference
from wingtrace.vision.stereo import bodies
from wingtrace.vision.stereo.components import Animal, find_animals
from wingtrace.vision.stereo.enhancing import enhance
from wingtrace.vision.stereo.foreground import Seen, watch
from wingtrace.vision.stereo.patches import DenseStages, Patch
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.stages import Look, Stages

DRIFT = ("du", "dv", "dd")
"""The scene flow, in rectified pixels of the videos' size each second."""
_TWINS = ("side", "frame", "twin", *bodies.COLUMNS, *DRIFT, "wander")
_AHEAD = 4
_WANDER = 0.06
"""How far the middle of some foreground lies from the body, in wingspans."""


@dataclass(frozen=True)
class Frame:
    number: int
    seen: Seen
    bodies: Floats


@dataclass(frozen=True)
class Pair:
    frames: tuple[Frame, Frame]
    patches: list[Patch]
    animals: list[Animal]


def search(
    streams: Sequence[Stream], spans: Sequence[range], stages: Stages, cameras: Sequence[Camera]
) -> pl.DataFrame:
    """Both cameras' Findings with bodies.COLUMNS, and their `side`.

    The dense stages, which alone need the cameras, add two rows for each animal, with the same number as `twin`.
    """
    findings = [Findings(bodies.COLUMNS) for _ in streams]
    watched = [
        _noted(stream, span, stages, found) for stream, span, found in zip(streams, spans, findings, strict=True)
    ]
    twins: list[Floats] = [np.zeros((0, len(_TWINS)))]
    if stages.dense:
        dense, watched = DenseStages(Rectified(cameras, stages.shrink), stages), list(map(ahead, watched))
        twins += [_twins(pair, dense.rectified, stages, streams[0]) for pair in pairs(streams, watched, dense, stages)]
    with ThreadPoolExecutor(len(watched)) as pool:
        list(pool.map(partial(deque, maxlen=0), watched))
    tables = [found.table().with_columns(side=side) for side, found in enumerate(findings)]
    paired = pl.from_numpy(np.concatenate(twins), _TWINS, orient="row")
    return pl.concat([*tables, paired.cast(dict.fromkeys(_TWINS[:3], pl.Int32))], how="diagonal_relaxed")


def frames_of(stream: Stream, span: range, look: Look) -> Iterator[Frame]:
    for number, seen in zip(span, watch(stream.pictures(span.start, span.stop), look), strict=True):
        yield Frame(number, seen, bodies.find_bodies(seen, look))


def _noted(stream: Stream, span: range, look: Look, findings: Findings) -> Iterator[Frame]:
    middle = stream.info.frames // 2
    reference = DimReference(enhance(next(stream.pictures(middle, middle + 1)), look).denoised)

    def shift_px(seen: Seen) -> float:
        return look.shrink * reference.shift_px(seen.enhanced.denoised)

    for frame in frames_of(stream, span, look):
        findings.add(frame.number, frame.bodies, frame.seen.brightening, partial(shift_px, frame.seen))
        yield frame


def ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Worked out a few in advance, on a thread of their own."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, frames, None) for _ in range(_AHEAD))
        while frame := coming.popleft().result():
            coming.append(pool.submit(next, frames, None))
            yield frame


def pairs(
    streams: Sequence[Stream], frames: Sequence[Iterator[Frame]], dense: DenseStages, stages: Stages
) -> Iterator[Pair]:
    animals: list[Animal] = []
    together = _together(streams, frames, dense.rectified.cameras)
    for now, later in pairwise(chain(together, [None])):
        assert now
        patches = dense.patches([one.seen for one in now], later and [one.seen for one in later])
        if stages.body != "core":
            animals = find_animals(patches, dense.rectified, stages, 1 / streams[0].info.fps, animals)
        yield Pair(now, patches, animals)


def _together(
    streams: Sequence[Stream], frames: Sequence[Iterator[Frame]], cameras: Sequence[Camera]
) -> Iterator[tuple[Frame, Frame]]:
    """Each left frame with the right one that is nearest in time, if there is one."""
    right = next(frames[1], None)
    for left in frames[0]:
        own = float(cameras[1].clock.own(cameras[0].clock.common(streams[0].times[left.number])))
        wanted = streams[1].frame_at(own)
        while right and right.number < wanted:
            right = next(frames[1], None)
        if right and right.number == wanted and abs(streams[1].times[wanted] - own) * streams[1].info.fps < 0.75:
            yield left, right


def _twins(pair: Pair, rectified: Rectified, stages: Stages, stream: Stream) -> Floats:
    left, right = pair.frames
    if stages.body == "core":
        rows, pixels, flow = _at_bodies(left.bodies, pair.patches, rectified)
        wander = np.zeros(len(rows))
    else:
        pixels, flow = (np.reshape([getattr(one, name) for one in pair.animals], (-1, 3)) for name in ("pixel", "flow"))
        rows = np.full((len(pixels), len(bodies.COLUMNS)), np.nan)
        rows[:, bodies.CLARITY] = [one.clarity for one in pair.animals]
        wander = _WANDER * stages.wingspan_m * pixels[:, 2] * stages.shrink / rectified.baseline
    sides = []
    for side, frame in enumerate((left, right)):
        own = rows.copy()
        own[:, [bodies.U, bodies.V]] = rectified.own_pixels(side, pixels[:, :2] - np.outer(pixels[:, 2], (side, 0)))
        own[:, [bodies.CENTRE_U, bodies.CENTRE_V]] += own[:, :2] - rows[:, :2]
        names = np.broadcast_arrays(side, frame.number, left.number % 2**20 * 1024 + np.arange(len(rows)))
        sides.append(np.column_stack([*names, own, flow * stages.shrink * stream.info.fps, wander]))
    both = np.stack(sides)
    return both[:, np.isfinite(both[:, :, 3]).all(axis=0)].reshape(-1, len(_TWINS))


def _at_bodies(found: Floats, patches: Sequence[Patch], rectified: Rectified) -> tuple[Floats, Floats, Floats]:
    """The left picture's bodies that have a disparity, their rectified pixels with it, and their flow."""
    places, rows, values = rectified.pixels(0, found[:, :2]), [], []
    for patch in patches:
        known = np.isfinite(patch.disparity)
        maps = np.column_stack([patch.disparity[known], patch.flow[known]])
        reach = 1 + np.sqrt(found[:, bodies.AREA] / np.pi) / rectified.shrink
        inside = np.linalg.norm(patch.pixels - places[:, None], axis=2) <= reach[:, None]
        for row in np.flatnonzero(inside.sum(axis=1) >= 3):
            rows.append(row)
            values.append(np.median(maps[inside[row]], axis=0))
    maps = np.reshape(values, (-1, 4))
    return found[rows], np.column_stack([places[rows], maps[:, 0]]), maps[:, 1:]

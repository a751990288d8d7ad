"""Finds whatever moves in a stretch of one camera's frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise

import cv2
import numpy as np
import polars as pl

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.background import FINE, Background
from wingtrace.vision.blobs import AREA, CENTRE_U, CENTRE_V, COLUMNS, CONTRAST, find_blobs
from wingtrace.vision.recording import Picture, Stream
from wingtrace.vision.steadiness import Reference

STRETCH_FRAMES = 3600
MOST_IN_A_FRAME = 300
_LEARNING_FRAMES, _LEARNING_STEP = 45, 4
_NOISES, _LEAST_CONTRAST = 5.0, 3.0
_CHANGED_SHARE, _CHANGED_FRAMES = 0.2, 12
_MOST_SPECKS = 12
_CHECK_EVERY = 20


def stretches(stream: Stream) -> list[tuple[int, int]]:
    """Parts that can be searched apart. None crosses into another chapter."""
    ends = np.cumsum([0, *(chapter.frames for chapter in stream.info.chapters)])
    return [pair for first, end in pairwise(ends) for pair in pairwise(stretch_cuts(first, end).tolist())]


def stretch_cuts(first: int, end: int) -> Ints:
    return np.linspace(first, end, -((first - end) // STRETCH_FRAMES) + 1).astype(int)


class Findings:
    """Gathers a row for each thing in a camera's frames. Rows with no u are of the whole picture: its `brightening`
    in grey levels wherever that is sudden, and now and then its `shift_px` from a reference."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._found = ["frame", *columns], [np.zeros((0, len(columns) + 1))]
        self._scenes: list[tuple[int, float | None, float | None]] = []

    def add(self, frame: int, things: Floats, brightening: float, shift_px: Callable[[], float]) -> None:
        self._found.append(np.column_stack([np.full(len(things), frame), things]))
        if abs(brightening) > 3:
            self._scenes.append((frame, brightening, None))
        if frame % _CHECK_EVERY == 0:
            self._scenes.append((frame, None, shift_px()))

    def table(self) -> pl.DataFrame:
        things = pl.from_numpy(np.concatenate(self._found), self._columns, orient="row").cast(pl.Float32)
        schema = {"frame": pl.Int32, "brightening": pl.Float32, "shift_px": pl.Float32}
        whole = pl.DataFrame(self._scenes, schema, orient="row")
        return pl.concat([things.cast({"frame": pl.Int32}), whole], how="diagonal")


def detect(stream: Stream, start: int, end: int, sensitivity: float = 1) -> pl.DataFrame:
    """The Findings, with blobs.COLUMNS, and shifts from the middle of the footage."""
    middle = stream.info.frames // 2
    reference = Reference(smoothed(next(stream.pictures(middle, middle + 1))))
    found = Findings(COLUMNS)
    for frame, (picture, blobs, brightening) in enumerate(search(stream.pictures(start, end), sensitivity), start):
        found.add(frame, blobs, brightening, partial(reference.shift_px, picture))
    return found.table()


def smoothed(picture: Picture) -> Picture:
    return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0), np.uint8)


def search(pictures: Iterable[Picture], sensitivity: float = 1) -> Iterator[tuple[Picture, Floats, float]]:
    """Each picture, smoothed, with its blobs and by how much it is brighter than the one before."""
    waiting, floor = map(smoothed, pictures), _LEAST_CONTRAST
    while first := list(islice(waiting, _LEARNING_FRAMES)):
        background = Background(first[:: _LEARNING_STEP if len(first) > 20 else 1])
        usual, before, changed = float(background.level[::8, ::8].mean()) / FINE, None, 0
        seen, blobs = np.zeros_like(first[0]), np.empty((8 * MOST_IN_A_FRAME, len(COLUMNS)))
        pixels = np.empty(int(_CHANGED_SHARE * seen.size) + 64, np.int32)
        for number, picture in enumerate(chain(first, waiting)):
            gain, lift, noise = background.lighting(picture)
            least = max(floor, _NOISES * noise) / sensitivity
            count, covered = find_blobs(
                picture,
                background.level,
                background.spread,
                np.float32(gain),
                np.float32(lift),
                np.float32(least),
                seen,
                pixels,
                blobs,
            )
            background.learn(picture, gain, lift)
            # Compression leaves specks that no measure of noise foretells, so the bar rises until they are few.
            specks = (np.abs(blobs[:count, CONTRAST]) < 1.5 * least).sum()
            floor = max(floor * (1.04 if specks > _MOST_SPECKS else 0.99), _LEAST_CONTRAST)
            brightness = gain * usual + lift
            yield picture, _foremost(blobs[:count]), 0 if before is None else brightness - before
            before = brightness
            # After a change of light or a bump it learns afresh.
            unlike = covered == seen.size or count == len(blobs) or noise > 8 + 3 * background.first_noise
            changed = (changed + 1) * unlike
            if changed > _CHANGED_FRAMES and number >= len(first):
                break


@kernel
def _foremost(blobs: Floats) -> Floats:
    """The strongest, without the faint specks that compression and shade leave around a strong one."""
    strength = np.abs(blobs[:, CONTRAST]) * np.sqrt(blobs[:, AREA])
    kept = blobs[np.argsort(-strength)[: 2 * MOST_IN_A_FRAME]]
    keep = np.ones(len(kept), np.bool_)
    for n in range(len(kept)):
        reach = 4 + 1.2 * np.sqrt(min(kept[n, AREA], 300))
        for other in range(n + 1, len(kept) if keep[n] else 0):
            faint = 3 * abs(kept[other, CONTRAST]) < abs(kept[n, CONTRAST])
            apart = np.hypot(kept[other, CENTRE_U] - kept[n, CENTRE_U], kept[other, CENTRE_V] - kept[n, CENTRE_V])
            keep[other] &= not (apart < reach and (faint or kept[other, CONTRAST] * kept[n, CONTRAST] < 0))
    return kept[keep][:MOST_IN_A_FRAME]

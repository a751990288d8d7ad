"""Orange's verified tracker: from a click, it follows one animal in one camera while a person watches.

It looks only where the animal's motion leads, so it can take a fainter spot than a search of the whole picture could.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
lazy import cv2

from wingtrace.arrays import Floats
from wingtrace.vision.recording import Picture

STRETCH = 12
"""Frames for each call."""
_LONGEST_GAP = 4
_BACKGROUND_MARGIN, _BACKGROUND_STEP = 12, 3
_SIZES = (1.2, 2.4, 4.8)
"""Standard deviations of the spots that it looks for, in pixels."""
_LEAST_SIGNAL = 4
"""In standard deviations of the noise."""
_LEAST_NOISE = 0.3
"""In grey levels. Compression leaves a still scene with none."""


class Spot(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    frame: int = Field(ge=0)
    u: float = Field(ge=-1, le=1e5)
    v: float = Field(ge=-1, le=1e5)


class TimedSpot(Spot):
    time_s: float


class Followed(BaseModel):
    spots: list[TimedSpot]
    """Frames in which it was hidden have none."""
    lost: str | None = None
    """Why it cannot go on."""


@dataclass(frozen=True)
class _Peak:
    at: Floats
    height: float
    score: float


@dataclass(frozen=True)
class _Scene:
    pictures: dict[int, Picture]
    background: list[int]

    def peaks(self, frame: int, around: Floats, reach: float, size: float, sign: int) -> list[_Peak]:
        """What stands out from the background within reach, the strongest and nearest first."""
        half = int(reach + 4 * size + 12)
        left, top = np.maximum(np.round(around).astype(int) - half, 0)
        window = np.s_[top : round(around[1]) + half + 1, left : round(around[0]) + half + 1]
        still = np.median([self.pictures[number][window] for number in self.background], axis=0)
        change = np.asarray(cv2.GaussianBlur(sign * (self.pictures[frame][window] - still), (0, 0), size), float)
        change -= np.median(change)  # a flickering lamp
        noise = max(1.4826 * float(np.median(np.abs(change))), _LEAST_NOISE)
        width = 2 * round(1.5 * size) + 1
        tops = (change == cv2.dilate(change, np.ones((width, width)))) & (change > _LEAST_SIGNAL * noise)
        peaks: list[_Peak] = []
        for row, column in np.argwhere(tops):
            at, height = _centre(change, row, column, width // 2 + 1) + np.array([left, top]), change[row, column]
            away = float(np.linalg.norm(at - around)) / reach
            if away <= 1 and all(np.linalg.norm(at - other.at) > size for other in peaks):
                peaks.append(_Peak(at, float(height), float(height * np.exp(-2 * away**2))))
        return sorted(peaks, key=lambda peak: -peak.score)


def follow(picture: Callable[[int], Picture], times: Floats, trail: Sequence[Spot]) -> Followed:
    """Goes on from the trail's last spot. A trail of one is a click, and the answer starts with the animal under it."""
    last = trail[-1]
    end = min(last.frame + STRETCH + 1, len(times))
    span = range(max(0, last.frame - _BACKGROUND_MARGIN), min(end + _BACKGROUND_MARGIN, len(times)))
    background = list(span[::_BACKGROUND_STEP])
    scene = _Scene({n: picture(n) for n in sorted({*background, *range(last.frame, end)})}, background)
    shape = np.array(scene.pictures[last.frame].shape[::-1])
    near = max(8, shape.max() / 160)
    if (np.array([last.u, last.v]) > shape).any():
        return Followed(spots=[], lost="That is outside the picture.")
    looks = [
        (peak, size, sign)
        for size in _SIZES
        for sign in (1, -1)
        for peak in scene.peaks(last.frame, np.array([last.u, last.v]), near, size, sign)[:1]
    ]
    if not looks:
        return Followed(spots=[], lost="Nothing there differs from the background. Click on the animal itself.")
    seen, size, sign = max(looks, key=lambda look: look[0].score * look[1] ** 0.5)

    def spot(frame: int, peak: _Peak) -> TimedSpot:
        return TimedSpot(frame=frame, time_s=times[frame], u=round(peak.at[0], 2), v=round(peak.at[1], 2))

    spots = [spot(last.frame, seen)] if len(trail) == 1 else []
    known, height = [*(spots or trail)], seen.height
    for frame in range(last.frame + 1, end):
        gap = frame - known[-1].frame
        expected = _extrapolate(known[-4:], times, frame)
        if (expected < 0).any() or (expected > shape - 1).any():
            return Followed(spots=spots, lost="It has left the picture.")
        moved = float(np.linalg.norm(expected - [known[-1].u, known[-1].v]))
        reach = shape.max() / 25 if len(known) == 1 else min(near * gap**0.5 + 0.4 * moved, shape.max() / 10)
        peaks = [peak for peak in scene.peaks(frame, expected, reach, size, sign) if peak.height > 0.25 * height]
        rivalled = len(peaks) > 1 and peaks[1].score > 0.7 * peaks[0].score
        if peaks and not rivalled:
            spots.append(spot(frame, peaks[0]))
            known.append(spots[-1])
            height += 0.3 * (peaks[0].height - height)
        elif gap > _LONGEST_GAP:
            cause = "Something else is too close to tell them apart." if rivalled else "It is hidden or too faint."
            return Followed(spots=spots, lost=f"{cause} Step on, and click where it shows again.")
    return Followed(spots=spots, lost="The recording ends here." if end == len(times) else None)


def _extrapolate(spots: Sequence[Spot], times: Floats, frame: int) -> Floats:
    since = times[[spot.frame for spot in spots]] - times[frame]
    places = np.array([[spot.u, spot.v] for spot in spots])
    return np.asarray(np.polyfit(since, places, 1)[1] if len(spots) > 1 else places[0])


def _centre(change: Floats, row: int, column: int, half: int) -> Floats:
    """Of a peak's top alone, which is the body rather than the wings."""
    top, left = max(row - half, 0), max(column - half, 0)
    weights = np.maximum(change[top : row + half + 1, left : column + half + 1] - 0.7 * change[row, column], 0)
    rows, columns = np.indices(weights.shape)
    return np.array([left + np.average(columns, weights=weights), top + np.average(rows, weights=weights)])

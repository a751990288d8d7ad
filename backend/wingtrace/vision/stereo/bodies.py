"""Where the bodies are in one picture's foreground.

Wings are thin, so the body is the part of an animal that differs most from its surroundings in one direction: the
brightest of a bright animal, and the darkest of a dark one. Both kinds are kept, and the recording decides later.
"""

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.recording import Picture
from wingtrace.vision.stereo.foreground import Seen
from wingtrace.vision.stereo.stages import Look

COLUMNS = ("u", "v", "area", "contrast", "grey", "clarity", "width", "height", "centre_u", "centre_v")
"""In the video's pixels. `contrast` is negative for a dark body, `clarity` is the contrast over the noise, and the
width and the height are standard deviations. The centre is that of the foreground around it, wings and all."""
U, V, AREA, CONTRAST, GREY, CLARITY, WIDTH, HEIGHT, CENTRE_U, CENTRE_V = range(len(COLUMNS))
MOST_IN_A_FRAME = 60
_MOST_SEEDS, _LARGEST = 2000, 6000
_CLEAR = 4.5
_DROP = 0.3
"""A body reaches down from its top by this share of its contrast, or further if that is lost in the noise."""


def find_bodies(seen: Seen, look: Look) -> Floats:
    """A row of COLUMNS for each, the clearest first."""
    rows = _bodies(seen.picture, seen.background, seen.mask, seen.noise, _CLEAR / look.sensitivity)
    places = [U, V, CENTRE_U, CENTRE_V]
    rows[:, places] = (rows[:, places] + 0.5) * look.shrink - 0.5
    rows[:, [AREA, WIDTH, HEIGHT]] *= [look.shrink**2, look.shrink, look.shrink]
    rows[:, [CONTRAST, GREY]] /= look.alpha
    return rows[np.argsort(-rows[:, CLARITY] * rows[:, AREA] ** 0.25)[:MOST_IN_A_FRAME]]


@kernel
def _bodies(picture: Floats, background: Floats, mask: Picture, noise: float, clear: float) -> Floats:
    rows, columns = picture.shape
    seeds = _seeds(picture, background, mask, clear * noise)
    owner, pixels = np.zeros(picture.size, np.int16), np.empty(_LARGEST + 8, np.int64)
    found, count = np.empty((len(seeds), len(COLUMNS))), 0
    now, wall = picture.ravel(), background.ravel()
    signs = np.sign(now[seeds] - wall[seeds])
    for number in np.argsort(-signs * now[seeds]):
        seed, sign = seeds[number], signs[number]
        if owner[seed]:
            continue
        grey, contrast = now[seed], abs(now[seed] - wall[seed])
        drop = min(max(_DROP, 4 * noise / contrast), 2 * _DROP)
        pixels[0], owner[seed], done, used, alone = seed, number + 1, 0, 1, True
        total = x = y = xx = yy = 0.0
        while done < used:
            at = pixels[done]
            done += 1
            row, column = at // columns, at % columns
            if used >= _LARGEST or not (0 < row < rows - 1 and 0 < column < columns - 1):
                alone = False  # cut off by the edge, its middle is unknown
                continue
            weight = min(_cover(now[at], wall[at], grey, sign, contrast), 1) - 1 + drop
            total, x, y = total + weight, x + weight * column, y + weight * row
            xx, yy = xx + weight * column * column, yy + weight * row * row
            for near in (at - 1, at + 1, at - columns, at + columns):
                if owner[near] != number + 1 and _cover(now[near], wall[near], grey, sign, contrast) > 1 - drop:
                    if owner[near]:
                        alone = False  # it leads up to a higher top, so it is that one's wing
                    else:
                        pixels[used], owner[near] = near, number + 1
                        used += 1
        if alone and used >= 2:
            body, x, y = found[count], x / total, y / total
            body[U], body[V], body[AREA], body[GREY] = x, y, used, grey
            body[CONTRAST], body[CLARITY] = sign * contrast, contrast / noise
            body[WIDTH], body[HEIGHT] = np.sqrt(xx / total - x * x + 0.1), np.sqrt(yy / total - y * y + 0.1)
            body[CENTRE_U], body[CENTRE_V] = _centre(mask, x, y, 4 + 4 * np.sqrt(used))
            count += 1
    return found[:count]


@kernel
def _centre(mask: Picture, x: float, y: float, reach: float) -> tuple[float, float]:
    count, left, right = 1, max(int(x - reach), 0), min(int(x + reach) + 1, mask.shape[1])
    for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, mask.shape[0])):
        for column in range(left, right):
            if mask[row, column]:
                x, y, count = x + (column - x) / (count + 1), y + (row - y) / (count + 1), count + 1
    return x, y


@kernel
def _cover(now: float, wall: float, grey: float, sign: float, contrast: float) -> float:
    """The share of a pixel that a body of this grey hides. Where the wall is about as grey, that cannot be told."""
    return sign * (now - wall) / max(sign * (grey - wall), 0.6 * contrast)


@kernel
def _seeds(picture: Floats, background: Floats, mask: Picture, least: float) -> Ints:
    """Clear pixels of the foreground that no such neighbour outdoes."""
    rows, columns = picture.shape
    seeds, count = np.empty(_MOST_SEEDS, np.int64), 0
    for y in range(1, rows - 1):
        for x in range(1, columns - 1 if mask[y].max() else 0):
            off = picture[y, x] - background[y, x]
            if not mask[y, x] or abs(off) < least or count == _MOST_SEEDS:
                continue
            top = True
            for j in range(y - 1, y + 2):
                for i in range(x - 1, x + 2):
                    solid = (picture[j, i] - background[j, i]) / off > 0.8
                    top &= not (solid and (picture[j, i] - picture[y, x]) * off > 0)
            seeds[count] = y * columns + x
            count += top
    return seeds[:count]

"""The patches of a picture that differ from the background, and where the body is in each."""

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.background import FINE, Levels
from wingtrace.vision.recording import Picture

COLUMNS = ("u", "v", "centre_u", "centre_v", "area", "core", "contrast", "peak", "roundness", "lesser")
"""The body's place; the whole patch's; its pixels; those of the body; its greatest difference from the background,
negative if it is darker; its extreme grey level; its width over its length; and 1 for a lesser top in a patch, which
is a wing or a second animal."""
U, V, CENTRE_U, CENTRE_V, AREA, CORE, CONTRAST, PEAK, ROUNDNESS, LESSER = range(len(COLUMNS))

_SPREADS = 5
_REACH = 2
"""Pixels this near belong together, so that a thin wing stays on its body."""
_BODY_SHARE, _DIP = 0.25, 0.06
_MOST_TOPS, _MOST_SPLIT = 4, 4000


@kernel
def find_blobs(
    picture: Picture,
    level: Levels,
    spread: Levels,
    gain: np.float32,
    lift: np.float32,
    least: np.float32,
    seen: Picture,
    pixels: Ints,
    blobs: Floats,
) -> tuple[int, int]:
    """A patch starts where the difference exceeds `least` and the pixel's own flicker, and grows to half that.

    Fills `blobs`, and returns their number and how many pixels they cover. `seen` and `pixels` are working space.
    """
    rows, columns = picture.shape
    scale, spreads = gain / np.float32(FINE), np.float32(_SPREADS / FINE)
    count = used = 0
    for y in range(rows):
        now, known, usual = picture[y], level[y], spread[y]
        strong = np.int32(0)
        for x in range(columns):
            off = abs(np.float32(now[x]) - np.float32(known[x]) * scale - lift)
            strong += np.int32(off > max(least, np.float32(usual[x]) * spreads))
        for x in range(columns if strong else 0):
            off = np.float32(now[x]) - np.float32(known[x]) * scale - lift
            if abs(off) <= max(least, np.float32(usual[x]) * spreads) or seen[y, x] or count == len(blobs):
                continue
            sign, first, done = 1 if off > 0 else -1, used, used
            pixels[used], seen[y, x] = y * columns + x, 1
            used += 1
            while done < used:
                row, column = pixels[done] // columns, pixels[done] % columns
                done += 1
                for j in range(max(row - _REACH, 0), min(row + _REACH + 1, rows)):
                    for i in range(max(column - _REACH, 0), min(column + _REACH + 1, columns)):
                        if not seen[j, i] and sign * (picture[j, i] - level[j, i] * scale - lift) > 0.6 * max(
                            least, spread[j, i] * spreads
                        ):
                            pixels[used], seen[j, i] = j * columns + i, 1
                            used += 1
                if used > len(pixels) - 32:
                    seen[:] = 0
                    return 0, rows * columns
            count += _describe(
                picture.ravel(), level.ravel(), scale, lift, sign, pixels[first:used], columns, blobs[count:]
            )
    seen.ravel()[pixels[:used]] = 0
    return count, used


@kernel
def _describe(
    picture: Picture,
    level: Levels,
    scale: np.float32,
    lift: np.float32,
    sign: int,
    pixels: Ints,
    columns: int,
    blobs: Floats,
) -> int:
    """Wings are thin, so they show less than the body, which is also the warmest part. It is the patch's top.

    Fills a row for the highest top and one for each other, and returns their number.
    """
    grey = sign * picture[pixels].astype(np.float64)
    off = grey - sign * (level[pixels] * scale + lift)
    x, y = (pixels % columns).astype(np.float64), (pixels // columns).astype(np.float64)
    contrast = off.max()
    solid = off >= contrast / 3
    # A large animal hides the wall, so its own grey counts. A small one only adds to it.
    hiding = min(solid.sum() / 60, 1.0)
    height = np.where(solid, hiding * grey + (1 - hiding) * off, -1e3)
    top = _tops(x, y, height, max(_DIP * contrast, 6))
    whole = np.maximum(off - contrast / 4, 0)
    centre_x, centre_y = (whole * x).sum() / whole.sum(), (whole * y).sum() / whole.sum()
    a, b = x - centre_x, y - centre_y
    xx, yy, xy = (whole * (a * a + 0.1)).sum(), (whole * (b * b + 0.1)).sum(), (whole * a * b).sum()
    stretch = np.hypot(xx - yy, 2 * xy)
    count = min(top.max() + 1, len(blobs), _MOST_TOPS)
    for n in range(count):
        own, blob = np.where(top == n, height, -1e3), blobs[n]
        body = np.maximum(own - own.max() + contrast * (_BODY_SHARE * hiding + 0.6 * (1 - hiding)), 0)
        blob[U], blob[V] = (body * x).sum() / body.sum(), (body * y).sum() / body.sum()
        blob[CENTRE_U], blob[CENTRE_V] = (blob[U], blob[V]) if n else (centre_x, centre_y)
        blob[AREA], blob[CORE], blob[LESSER] = (top == n).sum() if n else solid.sum(), (body > 0).sum(), n > 0
        blob[CONTRAST], blob[PEAK] = sign * contrast, sign * grey.max()
        blob[ROUNDNESS] = np.sqrt((xx + yy - stretch) / (xx + yy + stretch))
    return int(count)


@kernel
def _tops(x: Floats, y: Floats, height: Floats, dip: float) -> Ints:
    """For each solid pixel, the top that it belongs to, numbered from the highest.

    Tops with no `dip` between are one.
    """
    order = np.argsort(-height)[: (height > -1e3).sum()]
    top, parent = np.full(len(x), -1), np.arange(len(x))
    if not 8 <= len(order) <= _MOST_SPLIT:
        top[order] = 0
        return top
    column, row = (x - x.min()).astype(np.int64) + 1, (y - y.min()).astype(np.int64) + 1
    filled = np.full((row.max() + 2, column.max() + 2), -1, np.int32)
    for n in order:
        for j in range(row[n] - 1, row[n] + 2):
            for i in range(column[n] - 1, column[n] + 2):
                if filled[j, i] >= 0:
                    one, other = _root(parent, n), _root(parent, filled[j, i])
                    low, high = (one, other) if height[one] <= height[other] else (other, one)
                    if low == n or height[low] - height[n] < dip:
                        parent[low] = high
        filled[row[n], column[n]] = n
    tops = 0
    for n in order:
        if parent[n] == n:
            top[n], tops = tops, tops + 1
    for n in order:
        top[n] = top[_root(parent, n)]
    return top


@kernel
def _root(parent: Ints, n: int) -> int:
    while parent[n] != n:
        n = parent[n]
    return n

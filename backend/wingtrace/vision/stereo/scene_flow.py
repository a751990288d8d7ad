"""Variational scene flow (section 2.3.4): how far each pixel moves, u and v, and how its disparity changes, p."""

from collections.abc import Sequence

import cv2
import numpy as np

from wingtrace.arrays import Floats, kernel

_SMALLEST = 8
_GRADIENTS = 3.0
"""The weight of constant gradients beside constant grey (Eq. 2.24), which changes of light do not disturb."""
_GREY = 0.3
_STEADY_P = 2
"""Gamma over lambda in Eq. 2.55."""
_OVERSHOOT = 1.8
_SOFT = 0.01
"""Epsilon squared in the penalty, which is the root of a square plus this."""
_FLAT = 4


def scene_flow(
    now: Sequence[Floats],
    later: Sequence[Floats],
    disparity: Floats,
    data_weight: float = 0.3,
    small: bool = False,
) -> Floats:
    """From the left and the right picture at two times, to rows by columns by (u, v, p).

    It minimises Eq. 2.56, from coarse pictures to fine ones. The right pictures count only where the disparity is not
    NaN. `small` pictures of one animal on a blank ground need fewer steps than a whole scene does.
    """
    ratio, warps, sweeps = (0.5, 2, 5) if small else (0.7, 4, 8)
    pyramid = [[np.asarray(one, np.float32) for one in (*now, *later, disparity)]]
    while min(pyramid[-1][0].shape) * ratio >= _SMALLEST:
        *pictures, depth = pyramid[-1]
        blurred = [cv2.GaussianBlur(one, (0, 0), 0.5 * np.sqrt(ratio**-2 - 1)) for one in pictures]
        pyramid.append([np.asarray(cv2.resize(one, None, fx=ratio, fy=ratio)) for one in (*blurred, depth * ratio)])
    flow = np.zeros((*pyramid[-1][0].shape, 3), np.float32)
    for *pictures, depth in reversed(pyramid):
        flow = np.asarray(cv2.resize(flow, depth.shape[::-1]), np.float32) / np.float32(ratio)
        left, right, next_left, next_right = map(_with_slopes, pictures)
        flow = flow if small else _borrowed(left, next_left, flow)
        for _ in range(warps):
            _relax(_linearised(left, right, next_left, next_right, depth, flow, data_weight), flow, sweeps)
            flow = np.asarray(cv2.medianBlur(flow, 5), np.float32)
    return flow


def dis_flow(now: Sequence[Floats], later: Sequence[Floats], disparity: Floats) -> Floats:
    """The same from OpenCV's DIS flow in each camera."""
    low, high = min(one.min() for one in (*now, *later)), max(one.max() for one in (*now, *later))
    flows = []
    for pair in zip(now, later, strict=True):
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        finder.setFinestScale(0)
        first, second = (cv2.convertScaleAbs(one - low, alpha=255 / (high - low + 1e-6)) for one in pair)
        flows.append(finder.calc(first, second, None))  # type: ignore[call-overload]
    y, x = np.indices(disparity.shape).astype(np.float32)
    matched = cv2.remap(flows[1][..., 0], x - np.nan_to_num(disparity), np.asarray(y), cv2.INTER_LINEAR)
    return np.dstack([flows[0], np.where(np.isnan(disparity), 0, flows[0][..., 0] - matched)])


def _borrowed(left: Floats, next_left: Floats, flow: Floats) -> Floats:
    """A coarse level smears motion across an edge, further than small steps can undo. So each pixel may take the
    flow of one a little way off, if that fits its surroundings clearly better."""
    grid = np.dstack(list(np.indices(flow.shape[:2], np.float32)[::-1]))
    seen, wanted = (np.ascontiguousarray(one[..., :3]) for one in (next_left, left))

    def misfit(trial: Floats) -> Floats:
        moved = cv2.remap(seen, grid + trial[..., :2], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(
            cv2.blur(cv2.transform(cv2.absdiff(moved, wanted), np.array([[_GREY / _GRADIENTS, 1, 1]])), (5, 5))
        )

    least = misfit(flow)
    for step in (8, -8, 3, -3):
        for axis in (0, 1):
            trial = flow.take(np.arange(flow.shape[axis]) + step, axis, mode="clip")
            better = (cost := misfit(trial)) < 0.8 * least
            flow[better], least[better] = trial[better], cost[better]
    return flow


@kernel
def _with_slopes(picture: Floats) -> Floats:
    """Its grey, and its derivatives by x, y, xx, xy and yy."""
    rows, columns = picture.shape
    stack = np.empty((rows, columns, 6), np.float32)
    stack[:, :, 0] = picture
    for of, across, down in ((0, 1, 2), (2, 4, 5), (1, 3, 4)):
        for y in range(rows):
            for x in range(columns):
                stack[y, x, across] = (stack[y, min(x + 1, columns - 1), of] - stack[y, max(x - 1, 0), of]) / 2
                stack[y, x, down] = (stack[min(y + 1, rows - 1), x, of] - stack[max(y - 1, 0), x, of]) / 2
    return stack


@kernel
def _sample(picture: Floats, x: float, y: float, out: Floats) -> bool:
    if not (0 <= x < picture.shape[1] - 1 and 0 <= y < picture.shape[0] - 1):
        return False
    i, j = int(x), int(y)
    a, b = x - i, y - j
    for c in range(6):
        top = picture[j, i, c] + a * (picture[j, i + 1, c] - picture[j, i, c])
        bottom = picture[j + 1, i, c] + a * (picture[j + 1, i + 1, c] - picture[j + 1, i, c])
        out[c] = top + b * (bottom - top)
    return True


@kernel
def _linearised(
    left: Floats, right: Floats, next_left: Floats, next_right: Floats, disparity: Floats, flow: Floats, weight: float
) -> Floats:
    """For each pixel, Eq. 2.54 near this flow as 3 by 4 normal equations. Its three terms are Eqs. 2.51 to 2.53."""
    rows, columns = disparity.shape
    normal = np.zeros((rows, columns, 3, 4), np.float32)
    moved, matched, both = np.zeros(6), np.zeros(6), np.zeros(6)
    for y in range(rows):
        for x in range(columns):
            u, v, p, d = flow[y, x, 0], flow[y, x, 1], flow[y, x, 2], disparity[y, x]
            in_left = _sample(next_left, x + u, y + v, moved)
            in_right = _sample(next_right, x + u - d - p, y + v, both) and _sample(right, x - d, y + 0.0, matched)
            own = normal[y, x]
            for term in range(3):
                if not (in_left, in_right, in_left and in_right)[term]:
                    continue
                for c in range(3):  # the grey, and its two gradients
                    dx, dy = (1, 3, 4)[c], (2, 4, 5)[c]
                    if term == 0:
                        miss, a, b, e = moved[c] - left[y, x, c], moved[dx], moved[dy], 0.0
                    elif term == 1:
                        miss, a, b, e = both[c] - matched[c], both[dx], both[dy], -both[dx]
                    else:
                        miss, a, b, e = both[c] - moved[c], both[dx] - moved[dx], both[dy] - moved[dy], -both[dx]
                    # In pixels, so that a faint surface counts as much as a sharp edge.
                    steep = (both[dx] ** 2 + both[dy] ** 2 if term else moved[dx] ** 2 + moved[dy] ** 2) + _FLAT
                    w = weight * (_GRADIENTS if c else _GREY) / np.sqrt(steep * (miss * miss + _SOFT * steep))
                    rest = a * u + b * v + e * p - miss
                    for i, by in enumerate((w * a, w * b, w * e)):
                        own[i, 0] += by * a
                        own[i, 1] += by * b
                        own[i, 2] += by * e
                        own[i, 3] += by * rest
    return normal


@kernel
def _relax(normal: Floats, flow: Floats, sweeps: int) -> None:
    """Successive over-relaxation of the Euler-Lagrange equations, with the total variation's weights held."""
    rows, columns = flow.shape[:2]
    stiff = np.empty((rows, columns, 3), np.float32)
    for y in range(rows):
        for x in range(columns):
            for c in range(3):
                own = flow[y, x, c]
                stiff[y, x, c] = (flow[y, min(x + 1, columns - 1), c] - own) ** 2 + (
                    flow[min(y + 1, rows - 1), x, c] - own
                ) ** 2
            stiff[y, x, 0] = stiff[y, x, 1] = 1 / np.sqrt(stiff[y, x, 0] + stiff[y, x, 1] + _SOFT)
            stiff[y, x, 2] = _STEADY_P / np.sqrt(stiff[y, x, 2] + _SOFT)
    for _ in range(sweeps):
        for y in range(rows):
            above, below = max(y - 1, 0), min(y + 1, rows - 1)
            for x in range(columns):
                west, east = max(x - 1, 0), min(x + 1, columns - 1)
                for c in range(3):
                    here, a, b = stiff[y, x, c], stiff[y, west, c], stiff[above, x, c]
                    pull = here * (flow[y, east, c] + flow[below, x, c]) + a * flow[y, west, c] + b * flow[above, x, c]
                    pull += normal[y, x, c, 3] - (2 * here + a + b) * flow[y, x, c]
                    for k in range(3):
                        pull -= normal[y, x, c, k] * flow[y, x, k]
                    flow[y, x, c] += _OVERSHOOT * pull / (normal[y, x, c, c] + 2 * here + a + b)

"""Orange's three-frame check: a detection counts if it lies on a smooth line with one before and one after it."""

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel

_CHOICES = 3


def link(frame: Ints, uv: Floats, radius: Floats, fastest_px: float) -> Ints:
    """Numbers the chains that the smoothest triples form, for detections sorted by frame. -1 is in none."""
    triples, costs = _triples(frame, uv, radius, fastest_px)
    return _chains(triples[np.argsort(costs, kind="stable")], len(frame))


@kernel
def _triples(frame: Ints, uv: Floats, radius: Floats, fastest: float) -> tuple[Ints, Floats]:
    triples, costs = np.zeros((len(frame), _CHOICES, 3), np.int64), np.full((len(frame), _CHOICES), np.inf)
    for b in range(len(frame)):
        earliest, _, own, after, _, end = np.searchsorted(frame, frame[b] + np.arange(-2, 4))
        for a in range(earliest, own):
            back = frame[b] - frame[a]
            du, dv = (uv[b, 0] - uv[a, 0]) / back, (uv[b, 1] - uv[a, 1]) / back
            step = np.sqrt(du * du + dv * dv)
            allowed = 2 + 0.35 * step + 1.2 * radius[b]  # wings shake the body's place by about its size
            for c in range(after, end if step <= fastest else after):
                on = frame[c] - frame[b]
                bend = np.sqrt((uv[c, 0] - uv[b, 0] - on * du) ** 2 + (uv[c, 1] - uv[b, 1] - on * dv) ** 2)
                if bend < allowed and back + on < 4:  # a faint animal may miss one frame
                    unlike = abs(np.log(radius[a] / radius[b])) + abs(np.log(radius[c] / radius[b]))
                    cost = bend / allowed + 0.25 * unlike + step / fastest + 0.8 * (back + on - 2)
                    worst = costs[b].argmax()
                    if cost < min(costs[b, worst], 1.5):
                        costs[b, worst] = cost
                        triples[b, worst, 0], triples[b, worst, 1], triples[b, worst, 2] = a, b, c
    found = np.isfinite(costs.ravel())
    return triples.reshape(-1, 3)[found], costs.ravel()[found]


@kernel
def _chains(triples: Ints, count: int) -> Ints:
    after, before, smooth = np.full(count, -1), np.full(count, -1), np.zeros(count, np.bool_)
    for n in range(len(triples)):
        a, b, c = triples[n, 0], triples[n, 1], triples[n, 2]
        if after[a] in (-1, b) and before[b] in (-1, a) and after[b] in (-1, c) and before[c] in (-1, b):
            after[a], before[b], after[b], before[c], smooth[b] = b, a, c, b, True
    chain, chains = np.full(count, -1), 0
    for n in range(count):
        if before[n] >= 0 and (smooth[before[n]] or before[before[n]] < 0):
            chain[n] = chain[before[n]]
        elif after[n] >= 0 or before[n] >= 0:  # a chain breaks at a corner, where two triples merely touch
            chain[n], chains = chains, chains + 1
    return chain

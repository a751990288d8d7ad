"""Transfer entropy by counting (Eqs. 2.3 to 2.6), in bits, and the bins that make symbols of measurements."""

import numpy as np
from numpy.typing import ArrayLike

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.errors import InputError

MISSING = -1
_DENSE_CELLS = 1 << 20


def binned(values: Floats, edges: Floats) -> Ints:
    """What lies outside the edges goes to the nearest bin, and NaN becomes MISSING."""
    return np.where(np.isnan(values), MISSING, np.searchsorted(edges[1:-1], values, "right"))


def transfer_entropy(source: ArrayLike, target: ArrayLike, history: int = 1, shift: int = 1) -> Floats:
    """From each row of `source`, `shift` steps before, to that row of `target` beyond its own last `history` steps.

    Rows are series of whole numbers from 0, all of one length.
    """
    source, target = _symbols(source), _symbols(target)
    if source.shape != target.shape or min(history, shift) < 1 or source.shape[1] <= max(history, shift):
        raise InputError("The series must be of one length, which is more than the history and the shift.")
    first, length = max(history, shift), target.shape[1]
    states, kinds, signals = target[:, first - 1 : -1], int(target.max()) + 1, int(source.max()) + 1
    for back in range(2, history + 1):  # only the histories that occur get a number
        states = _renumbered(states * kinds + target[:, first - back : length - back])
    parts = target[:, first:], states, source[:, first - shift : length - shift]
    sizes = kinds, int(states.max()) + 1 if history > 1 else kinds, signals
    if sizes[0] * sizes[1] * sizes[2] <= _DENSE_CELLS:
        return _counted(*parts, *sizes)
    return np.array([_by_sorting(*row) for row in zip(*parts, strict=True)])


def joint_counts(source: Ints, target: Ints, shift: int, bins: int) -> Floats:
    """By the target's value, its last one and the source's that is `shift` places earlier in its array."""
    counts = np.zeros((bins, bins, bins))
    _count(source, target, shift, counts)
    return counts


def entropy_of(counts: Floats, prior: float = 0) -> float:
    """From joint_counts, with a Dirichlet `prior` added to each cell. NaN if nothing was counted."""
    return _entropy(counts, prior)


def _symbols(series: ArrayLike) -> Ints:
    values = np.atleast_2d(series)
    if not values.size or values.min() < 0 or (values.dtype.kind == "f" and not (values == np.round(values)).all()):
        raise InputError(
            "Counting takes whole numbers from 0. Put other values in bins first, or use a continuous estimator."
        )
    values = values.astype(np.int64, copy=False)
    return values if values.max() < 1 << 20 else _renumbered(values)


def _renumbered(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1].reshape(values.shape)


def _by_sorting(now: Ints, past: Ints, signal: Ints) -> float:
    def order(*columns: Ints) -> float:
        counts = np.unique(np.column_stack(columns), axis=0, return_counts=True)[1]
        return float(counts @ np.log2(counts))

    return (order(now, past, signal) + order(past) - order(now, past) - order(past, signal)) / len(now)


@kernel
def _counted(now: Ints, past: Ints, signal: Ints, kinds: int, states: int, signals: int) -> Floats:
    """Each entropy is a sum of n log n over its cells, which grows by a known step with each count."""
    rows, length = now.shape
    steps = np.diff(np.arange(length + 1) * np.log2(np.maximum(np.arange(length + 1), 1)))
    all_three, alone = np.zeros(states * kinds * signals, np.uint32), np.zeros(states, np.uint32)
    with_now, with_signal = np.zeros(states * kinds, np.uint32), np.zeros(states * signals, np.uint32)
    bits = np.empty(rows)
    for row in range(rows):
        total = 0.0
        for t in range(length):
            a = np.uint64(past[row, t])
            b, c = np.uint64(past[row, t] * kinds + now[row, t]), np.uint64(past[row, t] * signals + signal[row, t])
            d = b * np.uint64(signals) + np.uint64(signal[row, t])
            total += (steps[all_three[d]] + steps[alone[a]]) - (steps[with_now[b]] + steps[with_signal[c]])
            all_three[d] += 1
            alone[a] += 1
            with_now[b] += 1
            with_signal[c] += 1
        bits[row] = total / length
        if len(all_three) <= 32 * length:
            all_three[:], alone[:], with_now[:], with_signal[:] = 0, 0, 0, 0
            continue
        for t in range(length):
            state, move = past[row, t], past[row, t] * kinds + now[row, t]
            all_three[move * signals + signal[row, t]] = with_signal[state * signals + signal[row, t]] = 0
            alone[state] = with_now[move] = 0
    return bits


@kernel
def _count(source: Ints, target: Ints, shift: int, counts: Floats) -> None:
    for t in range(max(shift, 1), min(len(target), len(source) + shift)):
        if min(target[t], target[t - 1], source[t - shift]) > MISSING:
            counts[target[t], target[t - 1], source[t - shift]] += 1


@kernel
def _entropy(counts: Floats, prior: float) -> float:
    bins, bits = len(counts), 0.0
    with_now, with_signal = np.zeros((bins, bins)), np.zeros((bins, bins))
    for now, past, signal in np.ndindex(bins, bins, bins):
        with_now[past, now] += counts[now, past, signal] + prior
        with_signal[past, signal] += counts[now, past, signal] + prior
    alone = with_now.sum(axis=1)
    for now, past, signal in np.ndindex(bins, bins, bins):
        count = counts[now, past, signal] + prior
        if count > 0:
            bits += count * np.log2(count * alone[past] / (with_now[past, now] * with_signal[past, signal]))
    return bits / alone.sum() if counts.any() else np.nan

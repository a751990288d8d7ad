"""Simple forecasts that a model has to beat, and the scores. All are metres from where the forecast starts."""

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from wingtrace.arrays import Floats, Ints
from wingtrace.sequence.inputs import heading, turned
from wingtrace.sequence.steps import Steps, between

_MEMORIES = (1, 2, 5, 10, 20, 60)
_ANALOGUES = 50
_MOST_PAST = 100_000


def energy_scores(samples: Floats, truth: Floats) -> Floats:
    """For each case, the samples' mean miss less half their mean distance apart. For one sample, that is its miss."""
    misses = np.linalg.norm(samples - truth[:, None], axis=2).mean(axis=1)
    return np.asarray(misses - [pdist(own[:500]).mean() / 2 if len(own) > 1 else 0 for own in samples])


def moments(steps: Steps, before: int, after: int, count: int, seed: int) -> Ints:
    """Rows drawn evenly from those with so many unbroken steps around them."""
    rows = np.flatnonzero((steps.before >= before) & (steps.after >= after))
    return np.sort(np.random.default_rng(seed).choice(rows, min(count, len(rows)), replace=False))


def starts(steps: Steps, length: int, count: int, seed: int) -> Ints:
    """Moments to forecast so many steps from. They have a step behind them, unless none does."""
    return moments(steps, min(1, int(steps.before[steps.after >= length].max())), length, count, seed)


def onward(steps: Steps, rows: Ints, ahead: Ints) -> Floats:
    """Where the animal was so many steps later, by row, number of steps and axis."""
    return between(steps.place[rows, None], steps.place[rows[:, None] + ahead], steps.geographic)


class Baselines:
    """Fitted to the training steps, for forecasts of `length` steps."""

    def __init__(self, past: Steps, length: int, seed: int) -> None:
        rows = starts(past, length, _MOST_PAST, seed)
        ends, self.length = onward(past, rows, np.array([length]))[:, 0], length
        recent, some = _velocities(past, rows), slice(None, None, len(rows) // 10_000 + 1)
        gains = np.linspace(0, 1, 21)
        misses = [
            [np.linalg.norm(gain * length * velocity[some] - ends[some], axis=1).mean() for gain in gains]
            for velocity in recent
        ]
        self.memory, best = np.unravel_index(np.argmin(misses), np.shape(misses))
        self.gain = gains[best]
        described, towards = _described(recent)
        self.tree, self.ends = cKDTree(described, balanced_tree=False), turned(ends, towards * [1, -1])

    def damped(self, steps: Steps, rows: Ints) -> Floats:
        """Constant velocity, with the averaging and the damping that did best. It is shaped as one sample."""
        return np.asarray(self.gain * self.length * _velocities(steps, rows)[self.memory][:, None])

    def analogues(self, steps: Steps, rows: Ints) -> Floats:
        """The futures of the most similar past moments, rotated to the present heading."""
        described, towards = _described(_velocities(steps, rows))
        nearest = self.tree.query(described, np.arange(min(_ANALOGUES, self.tree.n)) + 1)[1]
        return turned(self.ends[nearest], towards[:, None])


def _velocities(steps: Steps, rows: Ints) -> Floats:
    """The mean step over each of _MEMORIES, by memory, row and axis."""
    sums, back = np.cumsum(steps.step, axis=0), np.minimum(np.array(_MEMORIES)[:, None], steps.before[rows])
    return np.asarray((sums[rows] - sums[rows - back]) / np.maximum(back, 1)[..., None])


def _described(recent: Floats) -> tuple[Floats, Floats]:
    towards = heading(recent[2])
    return np.hstack(list(turned(recent[[0, 2, 4, 5]], towards * [1, -1]))), towards

"""A hidden Markov model with gamma step lengths and von Mises turns, fitted by expectation and maximisation.

Both are exponential families, so a step's log density in a state is a weighted sum of its _FEATURES.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln, i0e, i1e, polygamma

from wingtrace.arrays import Bools, Floats, Ints, kernel, loose_kernel

_FEATURES = _STILL, _MOVES, _LENGTH, _LOG_LENGTH, _TURNS, _COS, _SIN = range(7)
_STARTS = 10
_TRIAL_STEPS = 30_000
_TRIAL_PIECES = 30
_TRIAL_ROUNDS = 40
_ROUNDS = 500
_NARROWEST = 500
"""The greatest shape and concentration. Without one, a state would shrink onto a few equal steps."""


@dataclass(frozen=True)
class Hmm:
    """Each array has a value for each state."""

    initial: Floats
    transitions: Floats
    still: Floats
    """The chance of a step of no length."""
    mean: Floats
    shape: Floats
    turn: Floats
    concentration: Floats

    def weights(self) -> Floats:
        """By state and feature."""
        rate, kappa = self.shape / self.mean, self.concentration
        moves = np.log1p(-self.still) + self.shape * np.log(rate) - gammaln(self.shape)
        turns = -np.log(2 * np.pi * i0e(kappa)) - kappa
        return np.column_stack(
            [
                np.log(self.still),
                moves,
                -rate,
                self.shape - 1,
                turns,
                kappa * np.cos(self.turn),
                kappa * np.sin(self.turn),
            ]
        )

    def chances(self, features: Floats, first: Bools) -> tuple[Floats, Floats, float]:
        """Each step's probability of each state, the expected counts of the transitions, and the log likelihood."""
        chances = features @ self.weights().T
        tops = _lower(chances)
        counts, likelihood = _forward_backward(np.exp(chances, out=chances), first, self.initial, self.transitions)
        return chances, counts, float(likelihood + tops)

    def parameters(self, features: Floats) -> int:
        """How many were fitted, for the AIC."""
        return len(self.mean) * (len(self.mean) + 4 + bool(features[:, _STILL].any())) - 1

    def likeliest(self, features: Floats, first: Bools) -> Ints:
        return _viterbi(features @ self.weights().T, first, np.log(self.initial), np.log(self.transitions))


def features_of(length: Floats, turn: Floats) -> Floats:
    """A turn may be NaN."""
    moves, turns = length > 0, np.isfinite(turn)
    angle = np.where(turns, turn, 0)
    return np.column_stack(
        [~moves, moves, length, np.log(np.where(moves, length, 1)), turns, np.cos(angle) * turns, np.sin(angle)]
    )


def fit(features: Floats, first: Bools, states: int, seed: int, report: Callable[[float], None]) -> tuple[Hmm, float]:
    """The model and its log likelihood. Several starts are tried on a part of the steps, and the best is finished."""
    random, size = np.random.default_rng(seed), min(len(first), _TRIAL_STEPS) // _TRIAL_PIECES
    part, begins = features, first
    if len(first) > _TRIAL_STEPS:
        rows = np.linspace(0, len(first) - size, _TRIAL_PIECES).astype(int)[:, None] + np.arange(size)
        part, begins = features[rows.ravel()], (first[rows] | (np.arange(size) == 0)).ravel()
    ranks = part[:, _LENGTH].argsort().argsort() / len(part)

    def tried(shares: Floats) -> tuple[Hmm, float]:
        chances = np.eye(states)[np.digitize(ranks, np.cumsum(shares)[:-1])] + 0.01
        return improve(_maximised(part, begins, chances, 1 + 8 * states * np.eye(states)), part, begins, _TRIAL_ROUNDS)

    with ThreadPoolExecutor() as pool:
        trials = pool.map(tried, [np.full(states, 1 / states), *random.dirichlet([1.5] * states, _STARTS - 1)])
        best = max(trials, key=lambda trial: trial[1])[0]
    return improve(best, features, first, _ROUNDS, report)


def improve(
    model: Hmm, features: Floats, first: Bools, rounds: int, report: Callable[[float], None] = lambda done: None
) -> tuple[Hmm, float]:
    before = -np.inf
    for done in range(rounds + 1):
        chances, counts, likelihood = model.chances(features, first)
        if done == rounds or likelihood - before < 1e-8 * len(first):
            break
        model, before = _maximised(features, first, chances, counts), likelihood
        report(1 - 0.97**done)
    return model, likelihood


def _maximised(features: Floats, first: Bools, chances: Floats, counts: Floats) -> Hmm:
    still, moves, length, log_length, turns, cos, sin = features.T @ chances
    moves, turns = moves + 1e-9, turns + 1e-9
    mean = np.maximum(length / moves, 1e-9)
    spread = np.clip(np.log(mean) - log_length / moves, 0.5 / _NARROWEST, 50)
    straight = np.clip(np.hypot(cos, sin) / turns, 1e-9, 1 - 0.5 / _NARROWEST)
    shape = (3 - spread + np.sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)
    kappa = straight * (2 - straight**2) / (1 - straight**2)
    for _ in range(3):  # Newton's method, from the usual approximations
        shape -= (np.log(shape) - digamma(shape) - spread) / (1 / shape - polygamma(1, shape))
        ratio = i1e(kappa) / i0e(kappa)
        kappa -= (ratio - straight) / (1 - ratio / kappa - ratio**2)
    initial, counts = chances[first].sum(axis=0) + 1e-6, counts + 1e-6
    share = np.clip(still / (still + moves), 1e-12, 1 - 1e-9)
    return Hmm(
        initial / initial.sum(),
        counts / counts.sum(axis=1, keepdims=True),
        share,
        mean,
        shape,
        np.arctan2(sin, cos),
        kappa,
    )


@kernel
def _lower(logs: Floats) -> float:
    """Takes each row's greatest from it, and returns their sum."""
    total = 0.0
    for t in range(len(logs)):
        top = logs[t, 0]
        for j in range(1, logs.shape[1]):
            top = max(top, logs[t, j])
        for j in range(logs.shape[1]):
            logs[t, j] = max(logs[t, j] - top, -200.0)
        total += top
    return total


@loose_kernel
def _forward_backward(odds: Floats, first: Bools, initial: Floats, transitions: Floats) -> tuple[Floats, float]:
    """Turns each step's densities into the states' probabilities, in place."""
    length, size = odds.shape
    forward, scales, likelihood, product = np.empty_like(odds), np.empty(length), 0.0, 1.0
    for t in range(length):
        total = 0.0
        for j in range(size):
            prior = initial[j] if first[t] else 0.0
            for i in range(0 if first[t] else size):
                prior += forward[t - 1, i] * transitions[i, j]
            forward[t, j] = prior * odds[t, j]
            total += forward[t, j]
        scales[t], product = 1 / total, product * total
        for j in range(size):
            forward[t, j] *= scales[t]
        if product < 1e-100:
            likelihood, product = likelihood + np.log(product), 1.0
    counts, backward, told = np.zeros((size, size)), np.ones(size), np.empty(size)
    for t in range(length - 1, -1, -1):
        for j in range(size):
            told[j] = odds[t, j] * backward[j] * scales[t]
            odds[t, j] = forward[t, j] * backward[j]
        for i in range(size):
            total = 1.0 if first[t] else 0.0
            for j in range(0 if first[t] else size):
                total += transitions[i, j] * told[j]
                counts[i, j] += forward[t - 1, i] * told[j]
            backward[i] = total
    return counts * transitions, likelihood + np.log(product)


@kernel
def _viterbi(logs: Floats, first: Bools, initial: Floats, transitions: Floats) -> Ints:
    length, size = logs.shape
    came, path = np.zeros((length, size), np.int8), np.empty(length, np.int64)
    for t in range(length):
        for j in range(size):
            best = initial[j] if first[t] else -np.inf
            for i in range(0 if first[t] else size):
                if logs[t - 1, i] + transitions[i, j] > best:
                    best, came[t, j] = logs[t - 1, i] + transitions[i, j], i
            logs[t, j] += best
    for t in range(length - 1, -1, -1):
        path[t] = logs[t].argmax() if t == length - 1 or first[t + 1] else came[t + 1, path[t + 1]]
    return path

"""Behaviour at every fix, learned from the stretches that someone has labelled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier

from wingtrace.arrays import SECOND, Floats, Ints
from wingtrace.errors import InputError
from wingtrace.mining.portraits import turning
from wingtrace.trajectory.units import Units

_WINDOWS = (1, 3, 9, 27)
"""Steps on each side of a fix."""
_MOST_LEARNED = 50_000
_BLOCKS = 10
_FOLDS = 5


@dataclass(frozen=True)
class Behaviour:
    guess: Ints
    chance: Floats
    held_out: Ints
    """The guess for each labelled fix by a model that saw neither it nor its stretch."""
    by_speed: Ints
    """The same by the best thresholds of speed."""
    held: str
    """What was held out: animals or stretches."""
    bouts: Ints
    """Of each class."""


def learn_behaviour(
    units: Units, classes: Ints, columns: list[str], seed: int, report: Callable[[float], None]
) -> Behaviour:
    """`classes` is -1 where a fix has no label."""
    units.require_steps()
    labelled = np.flatnonzero(classes >= 0)
    if len(labelled) < 2 * _BLOCKS:
        raise InputError(
            f"Only {len(labelled)} fixes have a label, and it takes {2 * _BLOCKS}. Label longer stretches."
        )
    measures, truth = surroundings(units, columns), classes[labelled]
    owner = np.unique(units.owner[units.animal[labelled]], return_inverse=True)[1]
    by_animal = owner.max() + 1 >= 3
    begins = (np.diff(truth, prepend=-1) != 0) | (np.diff(labelled, prepend=-2) > 1) | (np.diff(owner, prepend=-1) != 0)
    # A bout stays whole, or its one half would give the other away.
    block = np.flatnonzero(begins)[np.cumsum(begins) - 1] * _BLOCKS // len(truth)
    fold = (
        owner if by_animal else np.unique(block if block.any() else np.cumsum(begins), return_inverse=True)[1]
    ) % _FOLDS
    held_out, by_speed = np.empty_like(truth), np.empty_like(truth)

    def fitted(model: Any, rows: Ints, used: slice = slice(None)) -> Any:
        rows = np.random.default_rng(seed).permutation(rows)[:_MOST_LEARNED]
        return model.fit(measures[rows, used], classes[rows], sample_weight=units.weights[rows] + 1e-6)

    forest = ExtraTreesClassifier(100, min_samples_leaf=2, max_features=0.3, n_jobs=-1, random_state=seed)
    thresholds = DecisionTreeClassifier(max_leaf_nodes=int(classes.max()) + 1, random_state=seed)
    for number in np.unique(fold):
        report(number / (_FOLDS + 2))
        held, known = fold == number, labelled[fold != number]
        held_out[held] = _chances(fitted(forest, known), measures[labelled[held]]).argmax(axis=1)
        by_speed[held] = fitted(thresholds, known, slice(1)).predict(measures[labelled[held], :1])
    fitted(forest, labelled)
    guess, chance = np.empty(len(classes), np.int64), np.empty(len(classes))
    for start in range(0, len(classes), 200_000):
        report((_FOLDS + 1 + start / len(classes)) / (_FOLDS + 2))
        chances = _chances(forest, measures[(part := slice(start, start + 200_000))])
        guess[part], chance[part] = chances.argmax(axis=1), chances.max(axis=1)
    return Behaviour(
        guess, chance, held_out, by_speed, "animals" if by_animal else "stretches", np.bincount(truth[begins])
    )


def surroundings(units: Units, columns: list[str]) -> Floats:
    """For each fix: its speed, and the motion before, after and around it, up to the nearest gaps."""
    rows, starts = np.arange(len(units.time)), np.flatnonzero(units.breaks)
    first, last = starts[units.segment - 1], np.append(starts[1:], len(rows))[units.segment - 1] - 1
    speed, turn = np.nan_to_num(units.speed), np.nan_to_num(np.abs(turning(units)))
    sums = np.cumsum([speed * units.step_s, speed**2 * units.step_s, turn * units.step_s], axis=1)
    out = np.empty((len(rows), 5 + 6 * len(_WINDOWS) + len(columns)), np.float32)
    following, preceding = np.minimum(rows + 1, last), np.maximum(rows - 1, first)
    out[:, :5] = np.column_stack([speed, speed[following], speed[preceding], turn, turn[following]])

    def means(a: Ints, b: Ints, which: slice) -> Floats:
        return np.asarray(
            (sums[which, b] - sums[which, a]) / np.maximum((units.time[b] - units.time[a]) / SECOND, 1e-6)
        )

    for n, steps in enumerate(_WINDOWS):
        a, b = np.maximum(rows - steps, first), np.minimum(rows + steps, last)
        mean, square, turned = means(a, b, slice(3))
        straight = np.linalg.norm(units.xyz[b] - units.xyz[a], axis=1) / np.maximum(sums[0, b] - sums[0, a], 1e-6)
        around = [
            mean,
            np.sqrt(np.maximum(square - mean**2, 0)),
            turned,
            straight,
            *means(a, rows, slice(1)),
            *means(rows, b, slice(1)),
        ]
        out[:, 5 + 6 * n : 11 + 6 * n] = np.column_stack(around)
    for n, name in enumerate(columns, 1):
        out[:, -n] = units.numbers(name)
    return out


def _chances(forest: Any, measures: Floats) -> Floats:
    """Rounded, as threads add up the trees in any order."""
    chances = np.zeros((len(measures), forest.classes_.max() + 1))
    chances[:, forest.classes_] = forest.predict_proba(measures)
    return chances.round(6)

"""A classifier's guesses for animals that it has not seen. Everything is learned again inside each fold."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.mining.classifiers import Lesson, classifier
from wingtrace.mining.folds import split
from wingtrace.mining.places import NoPlaces
from wingtrace.mining.telling import PERCENTS, selected_guesses


@dataclass(frozen=True)
class Validation:
    chances: Floats
    """By repeat, unit and class."""
    fold: Ints
    """By repeat and unit."""
    selected: Ints
    """By unit and each of PERCENTS, in the first repeat; -1 where the fold had no key points."""


def validate(lesson: Lesson, folds: int, repeats: int) -> Validation:
    units, options, method = lesson.units, lesson.options, classifier(lesson.options)
    chances, fold = np.empty((repeats, len(units), lesson.count)), np.empty((repeats, len(units)), np.int64)
    selected = np.full((len(units), len(PERCENTS)), -1)
    for repeat in range(repeats):
        parts = split(lesson.classes, units.owner, folds, options.seed + repeat)
        for number, (train, held) in enumerate(parts):
            report = partial(_share, lesson.report, repeat * len(parts) + number, repeats * len(parts))
            report(0)
            known = replace(lesson, units=units.part(train), classes=lesson.classes[train], report=report)
            new = units.part(held)
            chances[repeat, held], fold[repeat, held] = method.predict(method.fit(known), new, options), number
            if not repeat:
                with suppress(NoPlaces):
                    selected[held] = selected_guesses(known, new)
    return Validation(chances, fold, selected)


def _share(report: Callable[[float], None], before: int, steps: int, done: float) -> None:
    report((before + done) / steps)

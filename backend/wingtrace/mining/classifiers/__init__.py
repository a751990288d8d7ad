"""The classifiers. Each module has `fit`, which gives plain arrays, and `predict`, which gives probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Protocol, cast

import polars as pl

from wingtrace.arrays import Floats, Ints
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.places import Places, find_places
from wingtrace.mining.sentences import Dictionary, Sentences, find_visits
from wingtrace.saved_model import Arrays, within
from wingtrace.trajectory.units import Units

_MODULES = {"combined": "combined", "lstm": "recurrent", "lstm_coordinates": "recurrent", "entropy_lcss": "lcss"}


@dataclass(frozen=True)
class Lesson:
    """All that a classifier may learn from."""

    units: Units
    classes: Ints
    count: int
    """Of the classes."""
    options: ClassifierOptions
    report: Callable[[float], None]

    @cached_property
    def places(self) -> Places:
        return find_places(self.units, self.options)

    @cached_property
    def visits(self) -> pl.DataFrame:
        return find_visits(self.units, self.places)

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary.of(self.places, self.visits, self.options)

    @cached_property
    def sentences(self) -> Sentences:
        return self.dictionary.read(self.visits, len(self.units))


class Classifier(Protocol):
    def fit(self, lesson: Lesson) -> Arrays: ...

    def predict(self, arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats: ...


def classifier(options: ClassifierOptions) -> Classifier:
    return cast(Classifier, import_module(f"{__name__}.{_MODULES.get(options.method, 'classic')}"))


def read(arrays: Arrays, units: Units, options: ClassifierOptions) -> Sentences:
    """New tracks in the words of a fitted classifier."""
    dictionary = Dictionary.restore(within("dictionary", arrays), options.tokens)
    return dictionary.read(find_visits(units, dictionary.places), len(units))

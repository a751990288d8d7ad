"""Which places tell the classes apart (Ardakani's Figures 3.8 and 3.10)."""

import numpy as np
import polars as pl
from scipy.special import xlogy
from scipy.stats import chi2, false_discovery_control
from sklearn.linear_model import LogisticRegression

from wingtrace.arrays import Floats, Ints
from wingtrace.mining.classifiers import Lesson
from wingtrace.mining.classifiers.classic import scores_of
from wingtrace.mining.sentences import find_visits
from wingtrace.trajectory.units import Units

PERCENTS = (1, 3, 6, 10, 15, 20, 30, 40, 60, 80, 100)


def telling_places(lesson: Lesson, names: list[str]) -> pl.DataFrame:
    """With one track for each animal and class, its first, as an animal's tracks are not independent."""
    rows = np.unique(lesson.units.owner * lesson.count + lesson.classes, return_index=True)[1]
    visited = _visited(lesson.visits, len(lesson.units), len(lesson.places))[rows]
    observed, expected = _counts(visited, lesson.classes[rows], lesson.count)
    pearson = ((observed - expected) ** 2 / np.maximum(expected, 1e-300)).sum(axis=(0, 1)) * (1 - 1 / len(rows))
    shares = observed[0] / observed.sum(axis=0)
    return lesson.places.table.with_columns(
        information_bits=_information(observed, expected),
        favours=pl.Series(names).gather(shares.argmax(axis=0)),
        share_of_class=shares.max(axis=0),
        share_of_others=(observed[0].sum(axis=0) - observed[0].T[np.arange(shares.shape[1]), shares.argmax(axis=0)])
        / (len(rows) - np.bincount(lesson.classes[rows])[shares.argmax(axis=0)]),
        q_value=false_discovery_control(chi2.sf(pearson, lesson.count - 1)),
    ).sort("information_bits", "key_point", descending=[True, False])


def selected_guesses(lesson: Lesson, held: Units) -> Ints:
    """For each of PERCENTS, the guesses of a logistic regression on that share of the places, the most telling."""
    known = _visited(lesson.visits, len(lesson.units), len(lesson.places))
    new = _visited(find_visits(held, lesson.places), len(held), len(lesson.places))
    order = np.argsort(-_information(*_counts(known, lesson.classes, lesson.count)), kind="stable")
    model = LogisticRegression(alpha=10 if len(known) > 100 else 1, max_iter=500)
    chosen = (order[: -(-len(order) * percent // 100)] for percent in PERCENTS)
    return np.column_stack(
        [scores_of(model, known[:, top], lesson.classes, new[:, top], lesson.count).argmax(axis=1) for top in chosen]
    )


def _visited(visits: pl.DataFrame, units: int, places: int) -> Floats:
    visited = np.zeros((units, places))
    visited[visits["unit"], visits["place"]] = 1
    return visited


def _counts(visited: Floats, classes: Ints, count: int) -> tuple[Floats, Floats]:
    """Observed and expected, by visited or not, class and place."""
    members = np.eye(count)[classes].T
    observed = np.array([members @ visited, members @ (1 - visited)])
    return observed, observed.sum(axis=1, keepdims=True) * members.mean(axis=1)[:, None]


def _information(observed: Floats, expected: Floats) -> Floats:
    nats = xlogy(observed, observed / np.maximum(expected, 1e-300)).sum(axis=(0, 1)) / observed.sum(axis=(0, 1))
    return np.asarray(np.maximum(nats, 0) / np.log(2))

"""The baseline of Ardakani's Table 4.1: an SVM on a route's entropy and its longest common subsequences."""

from typing import Any

import numpy as np
from scipy.stats import entropy
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.mining.calibration import calibrate, probabilities
from wingtrace.mining.classifiers import Lesson, read
from wingtrace.mining.classifiers.classic import held_out_scores, scores_of
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.sentences import Sentences
from wingtrace.saved_model import Arrays, under
from wingtrace.trajectory.units import Units

_LONGEST = 300
_NEAREST = 5
_COSTS = (0.1, 1, 10)


def fit(lesson: Lesson) -> Arrays:
    known, owner = lesson.sentences.at_most(_LONGEST), lesson.units.owner
    likeness = likenesses(known, known)
    likeness[owner[:, None] == owner] = np.nan
    measures = _measures(known, likeness, lesson.classes, lesson.count)
    tried = [held_out_scores(_svm(cost), measures, lesson) for cost in _COSTS]
    best = int(np.argmax([(scores.argmax(axis=1) == lesson.classes).mean() for scores in tried]))
    arrays = {"words": known.words, "offsets": known.offsets, "classes": lesson.classes, "measures": measures}
    arrays |= {"cost": np.array([_COSTS[best]], float), "count": np.array([lesson.count])}
    return (
        arrays
        | under("dictionary", lesson.dictionary.arrays())
        | calibrate(tried[best], lesson.classes, lesson.options.calibration)
    )


def predict(arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats:
    known, new = (
        Sentences(arrays["words"], arrays["offsets"]).at_most(_LONGEST),
        read(arrays, units, options).at_most(_LONGEST),
    )
    classes, count = arrays["classes"], int(arrays["count"][0])
    measures = _measures(new, likenesses(new, known), classes, count)
    return probabilities(scores_of(_svm(arrays["cost"][0]), arrays["measures"], classes, measures, count), arrays)


def likenesses(these: Sentences, those: Sentences) -> Floats:
    """The longest common subsequence of each pair, over their mean length."""
    lengths = (np.diff(these.offsets)[:, None] + np.diff(those.offsets)) / 2
    return np.asarray(_common(these.words, these.offsets, those.words, those.offsets) / np.maximum(lengths, 1))


def _svm(cost: float) -> Any:
    return make_pipeline(StandardScaler(), SVC(C=cost))


def _measures(sentences: Sentences, likeness: Floats, classes: Ints, count: int) -> Floats:
    """The entropy of its words, and its likeness to each class: to all of its tracks, and to the nearest few."""
    columns = [np.array([entropy(np.bincount(words)) if len(words) else 0 for words in sentences.each()])]
    for own in (likeness[:, classes == n] for n in range(count)):
        nearest = -np.sort(-np.nan_to_num(own), axis=1)[:, :_NEAREST]
        columns += [np.nansum(own, axis=1) / np.maximum(np.isfinite(own).sum(axis=1), 1), nearest.sum(axis=1)]
    return np.column_stack(columns)


@kernel
def _common(words: Ints, ends: Ints, others: Ints, other_ends: Ints) -> Floats:
    out, row = np.zeros((len(ends) - 1, len(other_ends) - 1)), np.empty(len(others) + 1, np.int32)
    for a in range(len(ends) - 1):
        for b in range(len(other_ends) - 1):
            other = others[other_ends[b] : other_ends[b + 1]]
            row[: len(other) + 1] = 0
            for word in words[ends[a] : ends[a + 1]]:
                diagonal = left = 0
                for n in range(len(other)):
                    above = row[n + 1]
                    left = max(left, above, diagonal + (word == other[n]))
                    row[n + 1], diagonal = left, above
            out[a, b] = row[len(other)]
    return out

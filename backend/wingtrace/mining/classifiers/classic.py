"""Ardakani's chapter 3: scikit-learn's classifiers on vectors of key points.

What is kept is the vectors and their classes, from which the same classifier is fitted again in a moment. A pickle
would be unsafe to open, and would not outlast the library's version.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import SVC

from wingtrace.arrays import Floats, Ints
from wingtrace.mining.calibration import calibrate, probabilities
from wingtrace.mining.classifiers import Lesson, read
from wingtrace.mining.folds import split
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.portraits import environment, knots, movement, ranked
from wingtrace.mining.scales import Scales
from wingtrace.mining.sentences import Sentences, Terms
from wingtrace.saved_model import Arrays, under
from wingtrace.trajectory.units import Units


def fit(lesson: Lesson) -> Arrays:
    options, sentences = lesson.options, lesson.sentences
    terms = Terms.of(sentences, options.ngrams)
    arrays = under("dictionary", lesson.dictionary.arrays()) | {"terms": terms.codes, "rarity": terms.rarity}
    arrays |= {"words": sentences.words, "offsets": sentences.offsets, "classes": lesson.classes}
    measures = _measures(arrays, lesson.units, options)
    arrays |= {"measures": measures, "knots": knots(measures), "count": np.array([lesson.count])}
    if options.calibration == "none":
        return arrays
    held_out = held_out_scores(_estimator(options), _vectors(arrays, sentences, measures, options), lesson)
    return arrays | calibrate(held_out, lesson.classes, options.calibration)


def predict(arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats:
    known = _vectors(arrays, Sentences(arrays["words"], arrays["offsets"]), arrays["measures"], options)
    new = _vectors(arrays, read(arrays, units, options), _measures(arrays, units, options), options)
    return probabilities(scores_of(_estimator(options), known, arrays["classes"], new, int(arrays["count"][0])), arrays)


def held_out_scores(estimator: Any, vectors: Any, lesson: Lesson) -> Floats:
    scores, parts = (
        np.zeros((len(lesson.classes), lesson.count)),
        split(lesson.classes, lesson.units.owner, 5, lesson.options.seed),
    )
    for done, (train, held) in enumerate(parts):
        lesson.report(done / len(parts))
        scores[held] = scores_of(estimator, vectors[train], lesson.classes[train], vectors[held], lesson.count)
    return scores


def scores_of(estimator: Any, known: Any, classes: Ints, new: Any, count: int) -> Floats:
    """A column for each class, like log probabilities. A class that it never saw scores far below the others."""
    seen = np.unique(classes)
    found = np.zeros((new.shape[0], 1))
    if len(seen) > 1:
        estimator.fit(known, classes)
        found = getattr(estimator, "decision_function", None) or estimator.predict_log_proba
        found = found(new)
        found = found[:, 1] - found[:, 0] if found.ndim == 2 == len(seen) else found
        found = np.column_stack([-found / 2, found / 2]) if found.ndim == 1 else found
    scores = np.full((new.shape[0], count), found.min() - 10)
    scores[:, seen] = found
    return scores


def _estimator(options: ClassifierOptions) -> Any:
    match options.method:
        case "naive_bayes":
            return BernoulliNB() if options.vector in (None, "binary") else MultinomialNB()
        case "logistic":
            return LogisticRegression(max_iter=2000)
        case "svm":
            return SVC()
        case "boosting":
            return GradientBoostingClassifier(max_features="sqrt", random_state=options.seed)
    return AdaBoostClassifier(random_state=options.seed)


def _measures(arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats:
    if not options.with_movement:
        return np.empty((len(units), 0))
    scales = Scales(*arrays["dictionary.places.scales"].tolist())
    return np.hstack(
        [units.each(movement, scales.flight_ms, scales.fast_ms), units.each(environment, tuple(options.columns))]
    )


def _vectors(arrays: Arrays, sentences: Sentences, measures: Floats, options: ClassifierOptions) -> Any:
    kind = options.vector or ("binary" if options.method == "naive_bayes" else "tfidf")
    places = Terms(arrays["terms"], arrays["rarity"]).vectors(sentences, options.ngrams, kind)
    if not measures.size:
        return places
    return sparse.hstack(
        [places, sparse.csr_array(ranked(measures, arrays["knots"]) / np.sqrt(measures.shape[1]))], format="csr"
    )

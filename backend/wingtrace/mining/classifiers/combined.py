"""The default: ridge regression on occupancy, measures of movement and the environment, solved between tracks.

There are far more cells than tracks, so it works on the tracks' likenesses. That also gives each animal's held-out
scores in closed form, which choose the mix of the three parts and calibrate the result.
"""

from dataclasses import astuple
from itertools import product

import numpy as np
from scipy import sparse

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.mining.calibration import calibrate, probabilities
from wingtrace.mining.classifiers import Lesson
from wingtrace.mining.occupancy import CELLS, GRIDS, occupancy
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.portraits import environment, knots, movement, ranked
from wingtrace.mining.scales import Scales
from wingtrace.mining.sentences import rarity
from wingtrace.saved_model import Arrays
from wingtrace.trajectory.units import Units

# The weights of occupancy, movement and environment.
_MIXES = np.array([[0.75, 0.25, 0.1], [0.25, 0.75, 0.1], [0.2, 0.1, 0.7]])
_RIDGES = (0.03, 0.2, 1, 5)


def fit(lesson: Lesson) -> Arrays:
    units, options = lesson.units, lesson.options
    scales = Scales.of(units, options)
    counts = units.each(occupancy, scales)
    lesson.report(0.4)
    shared = np.bincount(counts.indices, minlength=counts.shape[1])
    measures = _measures(units, scales, options)
    lesson.report(0.7)
    arrays: Arrays = {f"knots{n}": knots(part) for n, part in enumerate(measures)}
    cells, dense = _weighted(counts, shared, len(units)), _ranks(measures, arrays)
    likenesses = np.array([_gram(cells, shared), *(part @ part.T for part in dense)])
    targets = 2 * np.eye(lesson.count)[lesson.classes] - 1
    best = np.inf, _MIXES[0], targets, targets
    for mix, ridge in product(_MIXES[: 3 if options.columns else 2], _RIDGES):
        inverse = np.linalg.inv(np.tensordot(mix, likenesses, 1) + 1 + ridge * np.eye(len(units)))
        misses = _held_out_misses(inverse, duals := inverse @ targets, units.owner)
        if (error := float((misses**2).sum())) < best[0]:
            best = error, mix, duals, targets - misses
    _, mix, duals, held_out = best
    used = np.flatnonzero(shared).astype(np.int32)
    arrays |= {f"weights{n}": mix[n + 1] * part.T @ duals for n, part in enumerate(dense)}
    arrays |= {"cells": used, "shared": shared[used].astype(np.uint16), "tracks": np.array([len(units)])}
    arrays["cell_weights"] = (mix[0] * (cells.T @ duals)[used]).astype(np.float32)
    arrays |= {"intercept": duals.sum(axis=0), "scales": np.array(astuple(scales))}
    return arrays | calibrate(held_out, lesson.classes, options.calibration)


def predict(arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats:
    scales = Scales(*arrays["scales"].tolist())
    counts = units.each(occupancy, scales)
    shared = np.zeros(counts.shape[1], np.int64)
    shared[arrays["cells"]] = arrays["shared"]
    cells = _weighted(counts, shared, int(arrays["tracks"][0]))[:, arrays["cells"]]
    dense = _ranks(_measures(units, scales, options), arrays)
    scores = cells @ arrays["cell_weights"] + sum(part @ arrays[f"weights{n}"] for n, part in enumerate(dense))
    return probabilities(scores + arrays["intercept"], arrays)


def _measures(units: Units, scales: Scales, options: ClassifierOptions) -> list[Floats]:
    return [units.each(movement, scales.flight_ms, scales.fast_ms), units.each(environment, tuple(options.columns))]


def _ranks(measures: list[Floats], arrays: Arrays) -> list[Floats]:
    return [ranked(part, arrays[f"knots{n}"]) / np.sqrt(part.shape[1] or 1) for n, part in enumerate(measures)]


def _weighted(counts: sparse.csr_array, shared: Ints, tracks: int) -> sparse.csr_array:
    """Tf-idf, with each grid's part of a row of the same length."""
    values = counts.data * rarity(np.arange(shared.max() + 1), tracks).astype(np.float32)[shared[counts.indices]]
    _even_out(values, counts.indices, counts.indptr, len(GRIDS))
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


@kernel
def _even_out(values: Floats, columns: Ints, ends: Ints, grids: int) -> None:
    for row in range(len(ends) - 1):
        squares = np.zeros(grids)
        for n in range(ends[row], ends[row + 1]):
            squares[columns[n] // CELLS] += values[n] ** 2
        lengths = np.sqrt(squares * grids)
        for n in range(ends[row], ends[row + 1]):
            values[n] /= max(lengths[columns[n] // CELLS], 1e-30)


def _gram(cells: sparse.csr_array, shared: Ints) -> Floats:
    """The cells that many tracks share are multiplied as a dense matrix, which is far faster."""
    many = max(8, cells.shape[0] // 25)
    common, rare = (
        cells[:, np.flatnonzero(shared >= many)].toarray(),
        cells[:, np.flatnonzero((shared > 1) & (shared < many))],
    )
    gram = (common @ common.T + (rare @ rare.T).toarray()).astype(float)
    np.fill_diagonal(gram, 1)
    return np.asarray(gram)


def _held_out_misses(inverse: Floats, duals: Floats, owners: Ints) -> Floats:
    """Each track's residual from a fit without any track of its animal."""
    misses = duals / np.diag(inverse)[:, None]
    for owner in np.flatnonzero(np.bincount(owners) > 1):
        rows = np.flatnonzero(owners == owner)
        misses[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    return misses

"""Scores to probabilities, for each class against the rest, from scores that the model gave to held-out animals."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax
lazy from sklearn.isotonic import IsotonicRegression

from wingtrace.arrays import Floats, Ints
from wingtrace.saved_model import Arrays


def calibrate(scores: Floats, classes: Ints, kind: str) -> Arrays:
    hits = np.eye(scores.shape[1])[classes]
    if kind == "platt":
        return {"platt": np.array([_platt(*pair) for pair in zip(scores.T, hits.T, strict=True)])}
    if kind == "none":
        return {}

    curves = (IsotonicRegression().fit(*pair) for pair in zip(scores.T, hits.T, strict=True))
    return {f"isotonic{n}": np.array([one.X_thresholds_, one.y_thresholds_]) for n, one in enumerate(curves)}


def probabilities(scores: Floats, arrays: Arrays) -> Floats:
    if "platt" in arrays:
        chances = expit(scores * arrays["platt"][:, 0] + arrays["platt"][:, 1])
    elif "isotonic0" in arrays:
        chances = np.column_stack([np.interp(one, *arrays[f"isotonic{n}"]) for n, one in enumerate(scores.T)])
    else:
        chances = softmax(scores, axis=1)
    return np.asarray((chances + 1e-9) / (chances + 1e-9).sum(axis=1, keepdims=True))


def _platt(scores: Floats, hits: Floats) -> tuple[float, float]:
    """The slope may not be negative: held-out scores of few animals lean the wrong way when there is nothing to
    find.
    """
    ones, zeros = hits.sum(), (1 - hits).sum()
    targets = np.where(hits > 0, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    centre, scale = scores.mean(), scores.std() or 1
    design = np.column_stack([(scores - centre) / scale, np.ones(len(scores))])

    def loss(line: Floats) -> tuple[float, Floats]:
        logits = design @ line
        return float((np.logaddexp(0, logits) - targets * logits).sum()), design.T @ (expit(logits) - targets)

    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(0, None), (None, None)]).x
    return slope / scale, offset - slope * centre / scale

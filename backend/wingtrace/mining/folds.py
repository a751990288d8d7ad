"""Cross-validation that keeps each animal's tracks together, and its scores."""

import warnings
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl
lazy from sklearn.model_selection import StratifiedGroupKFold

from wingtrace.arrays import Floats, Ints


def split(classes: Ints, owners: Ints, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Training and held-out rows, with the classes evenly spread. The rarest class's animals limit the folds."""
    folds = max(2, min(folds, int(animals_in(classes, owners).min())))
    shuffled = np.random.default_rng(seed).permutation(owners.max() + 1)[owners]
    with warnings.catch_warnings(action="ignore"):
        parts = list(StratifiedGroupKFold(folds).split(classes, classes, shuffled))
    return [(train, held) for train, held in parts if len(held)]


def animals_in(classes: Ints, owners: Ints) -> Ints:
    return np.bincount(np.unique(np.column_stack([classes, owners]), axis=0)[:, 0])


def confusion(truth: Ints, guess: Ints, count: int, weights: Floats | None = None) -> Floats:
    """True classes are the rows."""
    return np.bincount(truth * count + guess, weights, count * count).reshape(count, count).astype(float)


def scores(matrix: Floats) -> dict[str, Any]:
    """Precision, recall and F1 are means over the classes. One that is never predicted has a precision of 0."""
    actual, predicted, total = matrix.sum(axis=1), matrix.sum(axis=0), matrix.sum()
    room = np.sqrt(np.maximum((total**2 - predicted @ predicted) * (total**2 - actual @ actual), 0))
    means = by_class(matrix).filter(actual > 0).mean().row(0, named=True)
    mcc = (np.trace(matrix) * total - actual @ predicted) / room if room > 1e-6 * total**2 else 0
    return {"accuracy": float(np.trace(matrix) / total), "mcc": float(mcc), **means}


def by_class(matrix: Floats) -> pl.DataFrame:
    right, actual, predicted = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    shares = {"precision": predicted, "recall": actual, "f1": (actual + predicted) / 2}
    return pl.DataFrame({name: right / np.maximum(whole, 1e-300) for name, whole in shares.items()})


def confusion_table(matrix: Floats, names: list[str], amount: str) -> pl.DataFrame:
    pairs = {"actual": np.repeat(names, len(names)), "predicted": np.tile(names, len(names))}
    return pl.DataFrame(pairs | {amount: matrix.ravel()})


def interval(right: Floats, owners: Ints) -> tuple[float, float]:
    """Wilson's 95% interval for a share, at the sample size left by the likeness of one animal's tracks."""
    share, animals, z = right.mean(), len(np.unique(owners)), NormalDist().inv_cdf(0.975)
    variance = (np.bincount(owners, right - share) ** 2).sum() / len(right) ** 2
    size = np.clip(share * (1 - share) / variance, animals, len(right)) if variance > 1e-12 else animals
    half = z * np.sqrt(share * (1 - share) / size + z**2 / 4 / size**2)
    low, high = np.clip((share + z**2 / 2 / size + np.array([-half, half])) / (1 + z**2 / size), 0, 1)
    return float(low), float(high)


def reliability(truth: Ints, chances: Floats) -> pl.DataFrame:
    """Stated against observed, in bins of equal size: of the second class if there are two, else of all classes."""
    both = chances, np.eye(chances.shape[1])[truth]
    stated, hits = (part[:, 1] if chances.shape[1] == 2 else part.ravel() for part in both)
    bins = np.array_split(np.argsort(stated, kind="stable"), int(np.clip(len(stated) // 20, 2, 10)))
    rows = [(stated[rows].mean(), hits[rows].mean(), len(rows)) for rows in bins]
    return pl.DataFrame(rows, ["stated", "observed", "cases"], orient="row")

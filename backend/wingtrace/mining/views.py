"""Flat views of many-dimensional vectors."""

import numpy as np
import polars as pl
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from wingtrace.arrays import Floats


def principal(vectors: Floats, count: int = 2) -> Floats:
    """The first principal components, filled up with zeros if there are too few."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.pad(centred @ axes, [(0, 0), (0, count - axes.shape[1])])


def neighbourly(vectors: Floats, seed: int) -> Floats:
    """t-SNE, started from the principal components."""
    start = principal(vectors)
    if len(vectors) < 5 or not start[:, 0].std():
        return start
    model = TSNE(
        perplexity=min(30, (len(vectors) - 1) / 3),
        init=start / start[:, 0].std() * 1e-4,
        max_iter=500,
        random_state=seed,
    )
    with threadpool_limits(1):  # its threads spin while they wait, which is ten times slower on a busy server
        return np.asarray(model.fit_transform(vectors))


def views(vectors: Floats, seed: int) -> pl.DataFrame:
    """pca_x, pca_y, tsne_x and tsne_y; null for a vector of NaN."""
    known, out = np.isfinite(vectors[:, 0]), np.full((len(vectors), 4), np.nan)
    if known.any():
        out[known] = np.hstack([principal(vectors[known]), neighbourly(vectors[known], seed)])
    return pl.DataFrame(out, ["pca_x", "pca_y", "tsne_x", "tsne_y"], orient="row").fill_nan(None)

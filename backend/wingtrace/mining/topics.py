"""Topics: sets of places that tend to come in the same tracks (Ardakani 3.3.4)."""

import warnings

import numpy as np
import polars as pl
from scipy import sparse
from scipy.stats import f_oneway
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.process.comparison import holm

_UPDATES, _USUAL_COUNT = 100, 4


def find_topics(vectors: sparse.csr_array, count: int | None, method: str, seed: int) -> tuple[Floats, Floats]:
    """Each topic's weights of the terms, and each track's shares of the topics. The largest topic is first.

    Both sum to one along a row. A track without terms has NaN shares.
    """
    spoken = np.diff(vectors.indptr) > 0
    tracks, terms = int(spoken.sum()), vectors.shape[1]
    count = count or max(min(_USUAL_COUNT, tracks, terms), 2)
    if min(tracks, terms) < count:
        raise InputError(
            f"{count} topics need as many tracks and key points, and there are {tracks} and {terms}. Ask for fewer "
            "topics, or run `trips` and set unit=trip."
        )
    if method == "lda":
        passes = -(-_UPDATES // -(-tracks // 128))
        model = LatentDirichletAllocation(
            count, learning_method="online", learning_offset=2, max_iter=passes, random_state=seed
        )
    else:
        model = NMF(count, max_iter=500, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        amounts = model.fit_transform(vectors[spoken])
    sizes = np.maximum(model.components_.sum(axis=1), 1e-300)
    amounts = amounts * (sizes if method == "nmf" else 1)
    shares = np.full((len(spoken), count), np.nan)
    with np.errstate(invalid="ignore"):
        shares[spoken] = amounts / amounts.sum(axis=1, keepdims=True)
    order = np.argsort(-np.nansum(shares, axis=0), kind="stable")
    return (model.components_ / sizes[:, None])[order], shares[:, order]


def group_shares(shares: pl.DataFrame) -> pl.DataFrame:
    """From group, owner, topic and share, with one value for each animal. Tracks without a group count as "all"."""
    grouped = shares.drop_nulls("group") if shares["group"].count() else shares.with_columns(group=pl.lit("all"))
    animals = grouped.group_by("topic", "group", "owner", maintain_order=True).agg(pl.mean("share"))
    table = animals.group_by("topic", "group").agg(
        animals=pl.len(), share=pl.mean("share"), se=pl.std("share") / pl.len().sqrt(), values="share"
    )
    table, tests = table.sort("topic", "group"), []
    for part in table.partition_by("topic"):
        samples = [values for values in part["values"].to_list() if len(values) > 1]
        with warnings.catch_warnings(action="ignore"):  # groups without any spread get no test
            tests.append(f_oneway(*samples, equal_var=False).pvalue if len(samples) > 1 else np.nan)
    adjusted = pl.Series(holm(np.array(tests)), nan_to_null=True)
    return table.drop("values").with_columns(p_holm=adjusted.gather(table["topic"] - 1))

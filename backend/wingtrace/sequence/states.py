"""What the states of a segmentation are like, and how two labellings agree."""

import numpy as np
import polars as pl
lazy from sklearn.metrics import adjusted_rand_score

from wingtrace.arrays import SECOND, Bools, Floats, Ints


def by_speed(state: Ints, speed: Floats, count: int) -> Ints:
    """Each state's rank by its mean speed. Those that never occur come last."""
    sizes = np.bincount(state, minlength=count)
    means = np.where(sizes, np.bincount(state, speed, count) / np.maximum(sizes, 1), np.inf)
    return means.argsort(stable=True).argsort()


def names_of(count: int) -> pl.Series:
    return pl.Series([f"state {n + 1}" for n in range(count)])


def described(state: pl.Series, speed: Floats, turn: Floats, first: Bools, interval: int) -> pl.DataFrame:
    begins = state.ne_missing(state.shift()) | pl.Series(first)
    steps = pl.DataFrame({"state": state, "speed": speed, "turn": turn, "begins": begins}, nan_to_null=True)
    turns = pl.when(pl.count("turn") > pl.len() / 4)  # one that mostly stands still has no turning to speak of
    each = steps.group_by("state").agg(
        share=pl.len() / len(state),
        mean_speed_ms=pl.mean("speed"),
        speed_sd_ms=pl.std("speed"),
        still_share=(pl.col("speed") == 0).mean(),
        mean_turn_deg=turns.then(pl.col("turn").abs().mean().degrees()),
        straightness=turns.then(pl.col("turn").cos().mean()),
        mean_bout_s=pl.len() / pl.sum("begins") * (interval / SECOND),
    )
    return each.sort("mean_speed_ms")


def agreement(state: pl.Series, label: pl.Series) -> tuple[pl.DataFrame, dict[str, float]]:
    """The counts of each pair as actual, predicted and positions, where both are known; and their scores.

    For the accuracy, each state stands for its commonest label.
    """
    pairs = pl.DataFrame({"actual": label, "predicted": state}).drop_nulls()
    counts = pairs.group_by("actual", "predicted").agg(positions=pl.len().cast(pl.Int64)).sort("actual", "predicted")
    matrix = counts.pivot("predicted", index="actual").drop("actual").fill_null(0).to_numpy().astype(float)
    return counts, {
        "accuracy": float(matrix.max(axis=0).sum()) / len(pairs),
        "majority_accuracy": float(matrix.sum(axis=1).max()) / len(pairs),
        "adjusted_rand": adjusted_rand_score(*(column.rank("dense").to_numpy() for column in pairs)),
    }

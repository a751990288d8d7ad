"""Nagy's directional correlation delay, and the order of a group from who leads whom."""

import numpy as np
import polars as pl
from scipy.signal import fftconvolve

from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.party import Party
from wingtrace.interaction.series import unit


def heading_delay(pair: Pair, party: Party, longest: int) -> tuple[float | None, float | None]:
    """By how many seconds the rear one's heading best repeats the front one's, and the mean cosine between them then.

    The delay is negative if the front one repeats the rear, and None if the best lies at the end of the search.
    """
    span = pair.first - longest, pair.first + len(pair.together) + longest
    headings = []
    for record in (pair.rear, pair.front):
        heading = np.where(pair.window(record, longest)[:, None], unit(party.motions[record][:, 1]), np.nan)
        headings.append(record.during(heading, *span))
    rear, front = (np.column_stack([np.nan_to_num(one), np.isfinite(one[:, 0])]) for one in headings)
    sums = fftconvolve(rear, front[::-1], axes=0)[len(rear) - 1 - longest : len(rear) + longest]
    enough = sums[:, -1] > max(sums[:, -1].max() / 3, 5)
    cosine = np.where(enough, sums[:, :-1].sum(axis=1) / np.maximum(sums[:, -1], 1), -np.inf)
    best = int(cosine.argmax())
    if not (0 < best < 2 * longest and enough[best - 1] and enough[best + 1]):
        return None, None
    low, high = cosine[best] - cosine[best - 1], cosine[best] - cosine[best + 1]
    return (best - longest + (low - high) / (2 * (low + high) + 1e-300)) * party.tick_s, float(cosine[best])


def network(pairs: pl.DataFrame) -> pl.DataFrame:
    """An edge for each row of the result's pairs that has a leader, with its delays from leader to follower."""
    ahead = pl.col("leader") == pl.col("front")

    def its(forward: str, backward: str) -> pl.Expr:
        return pl.when(ahead).then(forward).otherwise(backward)

    return pairs.drop_nulls("leader").select(
        "pair",
        "leader",
        follower=its("rear", "front"),
        te_bits=its("te_bits", "reverse_te_bits"),
        p_value=its("p_value", "reverse_p_value"),
        lag_s=its("lag_s", "reverse_lag_s"),
        heading_delay_s=pl.col("heading_delay_s") * pl.when(ahead).then(1).otherwise(-1),
        heading_cosine="heading_cosine",
    )


def ranks(pairs: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Each animal, with how many it leads and follows, and its mean heading delay over the others: the top first."""
    sides = [
        pairs.select(path=side, ahead=sign * pl.col("heading_delay_s")) for side, sign in (("front", 1), ("rear", -1))
    ]
    table = pl.concat(sides).group_by("path").agg(pairs=pl.len(), ahead_s=pl.mean("ahead"))
    for name, column in (("leads", "leader"), ("follows", "follower")):
        counts = edges.group_by(path=column).len(name).cast({name: pl.Int64})
        table = table.join(counts, on="path", how="left").with_columns(pl.col(name).fill_null(0))
    return table.sort(pl.col("follows") - pl.col("leads"), -pl.col("ahead_s"), "path", nulls_last=True)

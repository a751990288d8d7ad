"""The pairs among some paths, with their smoothed motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.interaction.pairs import Pair, Rule, are_given, described, find_couples, none_qualifies
from wingtrace.interaction.records import Record, on_one_clock
from wingtrace.interaction.series import LONGEST_REACH, local_motion, quiet_reach, up_of

_MOST_SPARE = 40


@dataclass(frozen=True)
class Party:
    pairs: list[Pair]
    spare: list[Record]
    """The longest paths that were there at other times than any pair."""
    removed: dict[str, int]
    motions: dict[Record, Floats]
    reach: int
    """Of the smoothing, in ticks."""
    fixed_reach: bool
    tick_s: float
    start_s: float
    up: Floats

    @classmethod
    def of(
        cls,
        paths: pl.DataFrame,
        rule: Rule = Rule(),  # noqa: B008 (it is frozen)
        named: Sequence[str] = (),
        window_s: float | None = None,
        by_entry: bool = False,
    ) -> Self:
        recorded = on_one_clock(paths)
        couples, removed = find_couples(recorded.records, rule, named)
        members = dict.fromkeys(one for couple in couples for one in (couple.one, couple.other))
        spans = {
            recording: np.array([(one.first, one.end) for one in members if one.recording == recording])
            .reshape(-1, 2)
            .T
            for recording in {one.recording for one in recorded.records}
        }

        def is_alone(one: Record) -> bool:
            firsts, ends = spans[one.recording]
            return not ((firsts < one.end) & (ends > one.first)).any()

        others = (one for one in recorded.records if one.seen.sum() >= 20 and is_alone(one))
        spare = sorted(others, key=lambda one: -one.seen.sum())[:_MOST_SPARE]
        reach = quiet_reach(list(members)[:200]) if window_s is None else max(round(window_s / recorded.tick_s / 2), 2)
        if reach > LONGEST_REACH:
            raise InputError(f"`window_s` spans over {2 * LONGEST_REACH} positions. Shorten it, or thin the paths.")
        motions = {one: local_motion(one.places, reach) for one in (*members, *spare)}
        pairs = [pair for n, couple in enumerate(couples, 1) if (pair := described(couple, n, motions, by_entry))]
        if not pairs:
            raise InputError("In each pair an animal never moves, so it cannot be said to lead or to follow.")
        removed |= {"have an animal that never moves": len(couples) - len(pairs)} if len(pairs) < len(couples) else {}
        given = are_given(recorded.records, named)
        if not (given or by_entry) and (oncoming := sum(pair.oncoming for pair in pairs)):
            removed["head opposite ways"], pairs = oncoming, [pair for pair in pairs if not pair.oncoming]
        if not pairs:
            raise InputError(f"{none_qualifies(removed)} Lower `min_frames` to find more, or give `pairs`.")
        fixed, up = window_s is not None, up_of(list(members))
        return cls(pairs, spare, removed, motions, reach, fixed, recorded.tick_s, recorded.start_s, up)

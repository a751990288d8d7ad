"""Which animals are pairs, which of each is in front, and the figures of the thesis's Table 2.1."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np

from wingtrace import limits
from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError, listed
from wingtrace.interaction.records import Record, stretches
from wingtrace.interaction.series import unit

_ONCOMING = -0.5
_FEWEST_GIVEN = 12
"""The frames that a pair needs even if it is given."""


@dataclass(frozen=True)
class Rule:
    frames: int = 50
    alone: bool = True
    within_m: float | None = None


@dataclass(frozen=True)
class Couple:
    name: str | None
    one: Record
    other: Record
    first: int
    together: Bools
    """For each tick from `first` on."""


@dataclass(frozen=True, eq=False)
class Pair:
    name: str
    front: Record
    rear: Record
    first: int
    together: Bools
    speeds: tuple[float, float]
    """Of the front and the rear one, in metres a tick."""
    separation_m: float
    behind_m: float
    """The part of that along their way."""
    turns_back: bool
    oncoming: bool
    """Whether they mostly head opposite ways, so that neither is in front."""

    @property
    def delay(self) -> float:
        """The thesis's, in ticks: the mean separation over the rear one's mean speed."""
        return self.separation_m / self.speeds[1]

    def window(self, record: Record, margin: int) -> Bools:
        """Which of a record's ticks are within `margin` of the time together."""
        inside = np.zeros(len(record.places), bool)
        for run in stretches(self.together):
            start, end = np.array([run.start - margin, run.stop + margin]) + self.first - record.first
            inside[max(start, 0) : max(end, 0)] = True
        return inside


def are_given(records: Sequence[Record], named: Sequence[str]) -> bool:
    return bool(named) or any(one.group for one in records)


def find_couples(records: Sequence[Record], rule: Rule, named: Sequence[str]) -> tuple[list[Couple], dict[str, int]]:
    """Those that are `named`, or that share a value of `pair`, or else that meet the rule.

    Also returns how many each rule removed.
    """
    given = list(_named(records, named) if named else _grouped(records))
    chosen = are_given(records, named)
    rule = Rule(_FEWEST_GIVEN, False, rule.within_m) if chosen else rule
    couples, removed, most = [], Counter[str](), 0
    spans = np.array([(one.first, one.end) for one in records])
    for name, one, other in given if chosen else _meeting(records):
        first, end = max(one.first, other.first), min(one.end, other.end)
        together = _near(one, other, first, end, None)
        tests = {f"share fewer than {rule.frames} frames": together}
        if rule.within_m:
            tests[f"are within {rule.within_m:g} m for too few frames"] = together = _near(
                one, other, first, end, rule.within_m
            )
        if rule.alone and together.sum() > min(most, rule.frames - 1):
            for third in (records[n] for n in np.flatnonzero((spans[:, 0] < end) & (spans[:, 1] > first)).tolist()):
                for own in (one, other) if third not in (one, other) and third.recording == one.recording else ():
                    together = together & ~_near(own, third, first, end, rule.within_m)
            tests["have a third animal with them"] = together
        if failed := next((reason for reason, frames in tests.items() if frames.sum() < rule.frames), None):
            removed[failed] += 1
            most = max(most, int(together.sum()))
        else:
            couples.append(Couple(name, one, other, first, together))
        if len(couples) > limits.PAIRS:
            raise InputError(f"There are over {limits.PAIRS:,} pairs. Narrow them with `within_m` or `min_frames`.")
    if not couples:
        raise InputError(_why_none(len(records), removed, most, chosen, rule))
    return couples, dict(removed)


def _why_none(paths: int, removed: Counter[str], most: int, chosen: bool, rule: Rule) -> str:
    if not removed:
        if chosen:
            return "No two paths have the same value of `pair`. Give both animals of a pair the same one."
        if paths == 1:
            return "There is only one path, and a pair takes two. Give the other animals too."
        return (
            f"No two of the {paths:,} paths are there at the same time. Check that they are on one clock, and of one "
            "`recording`."
        )
    remedy = "Check that both of a pair are on one clock." if chosen else "Lower `min_frames`, or give `pairs`."
    remedy += " For groups, set alone=false; to ignore a distant third animal, give `within_m`." * rule.alone
    return f"{none_qualifies(removed)} The best has {most} frames. {remedy}"


def none_qualifies(removed: Mapping[str, int]) -> str:
    reasons = ", and ".join(f"in {count:,} the two {reason}" for reason, count in removed.items())
    return f"No pair qualifies. Of {sum(removed.values()):,} possible, {reasons}."


def _named(records: Sequence[Record], named: Sequence[str]) -> Iterator[tuple[str | None, Record, Record]]:
    by_name, done = {one.name: one for one in records}, set()
    for text in named:
        cuts = [(text[:n].strip(), text[n + 1 :].strip()) for n, sign in enumerate(text) if sign in ",+"]
        both = next(((a, b) for a, b in cuts if a != b and a in by_name and b in by_name), None)
        if both is None:
            raise InputError(f"'{text}' does not name two paths, as in A,B. The paths are: {listed(list(by_name))}.")
        if frozenset(both) not in done:
            done.add(frozenset(both))
            yield None, by_name[both[0]], by_name[both[1]]


def _grouped(records: Sequence[Record]) -> Iterator[tuple[str | None, Record, Record]]:
    groups = defaultdict(list)
    for one in records:
        groups[one.group].append(one)
    for name, members in groups.items():
        for number, (one, other) in enumerate(combinations(members, 2) if name else (), 1):
            yield f"{name}.{number}" if len(members) > 2 else name, one, other


def _meeting(records: Sequence[Record]) -> Iterator[tuple[str | None, Record, Record]]:
    tried = 0
    ordered = sorted(records, key=lambda one: (one.recording or "", one.first))
    for own in (list(same) for _, same in groupby(ordered, lambda one: one.recording)):
        ends = np.searchsorted([one.first for one in own], [one.end for one in own])
        if (tried := tried + (ends - np.arange(len(own)) - 1).sum()) > 100 * limits.PAIRS:
            raise InputError(f"{tried:,} pairs of paths overlap in time, which is too many to try. Give `pairs`.")
        yield from ((None, one, other) for n, one in enumerate(own) for other in own[n + 1 : ends[n]])


def _near(one: Record, other: Record, first: int, end: int, within_m: float | None) -> Bools:
    here, there = (own.during(own.places, first, max(end, first)) for own in (one, other))
    return np.asarray(np.linalg.norm(here - there, axis=1) <= (within_m or np.inf))


def described(couple: Couple, number: int, motions: dict[Record, Floats], by_entry: bool) -> Pair | None:
    """In front is the one that is ahead along their way, or `by_entry` the first to be seen.

    None if one never moves.
    """
    both, first, together = (couple.one, couple.other), couple.first, couple.together
    one, other = (own.during(motions[own], first, first + len(together))[together] for own in both)
    known = np.isfinite(one[:, 0, 0] + other[:, 0, 0])
    one, other = one[known], other[known]
    speeds = [float(np.linalg.norm(own[:, 1], axis=1).sum() / max(len(own), 1)) for own in (one, other)]
    if min(speeds) <= 1e-9 * max(speeds):
        return None
    apart = one[:, 0] - other[:, 0]
    ahead = float((apart * (one[:, 1] + other[:, 1])).sum(axis=1).mean() / sum(speeds))
    entered = couple.other.first - couple.one.first
    order = 1 if (entered if by_entry and entered else ahead) > 0 else -1
    front, rear = both[::order]
    return Pair(
        name=couple.name or str(number),
        front=front,
        rear=rear,
        first=first,
        together=together,
        speeds=(speeds[::order][0], speeds[::order][1]),
        separation_m=float(np.linalg.norm(apart, axis=1).mean()),
        behind_m=order * ahead,
        turns_back=_turns_back(motions[front][front.seen, 1]),
        oncoming=bool((unit(one[:, 1]) * unit(other[:, 1])).sum(axis=1).mean() < _ONCOMING),
    )


def _turns_back(velocity: Floats) -> bool:
    start, *_, end = (np.nansum(part, axis=0) for part in np.array_split(velocity, 4))
    return bool(unit(start) @ unit(end) < -0.3)

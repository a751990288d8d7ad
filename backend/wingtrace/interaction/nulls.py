"""Stand-ins for each animal's partner, which cannot have steered it but are otherwise alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints, kernel
from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.records import Record
from wingtrace.interaction.routes import Route

Null = Literal["place", "repaired", "shifted"]
DRAWS, SHIFTS = 1999, 99
_FEWEST_WAYS = 20
"""Fewer ways to re-pair cannot give p < 0.05."""


@dataclass(frozen=True)
class Link:
    """A possible source for a target."""

    source: Record
    at: Floats
    """For each of the target's ticks, the source's own tick that matches it if the lag is the pair's `lag`."""
    turn: float = 0.0
    """The ticks by which the source's series is turned round, its end joined to its start."""
    by_place: Floats | None = None
    """In place of `at` for the pair's own lag, which may drift."""


@dataclass(frozen=True)
class Design:
    """For some pairs, in one direction."""

    null: Null
    targets: list[Record]
    lags: list[float]
    """By how many ticks each target reaches a place after its partner."""
    links: list[dict[int, Link]]
    """For each target, its possible sources by their numbers."""
    own: Ints
    draws: Ints
    """Rows of a source's number for each target."""

    @property
    def testable(self) -> bool:
        return len(np.unique(self.draws, axis=0)) >= _FEWEST_WAYS


class Planner:
    def __init__(self, pairs: Sequence[Pair], motions: dict[Record, Floats], rng: np.random.Generator) -> None:
        self._rng, lever_m = rng, float(np.median([pair.separation_m for pair in pairs]))
        self._gone = cache(lambda one: np.nancumsum(np.linalg.norm(motions[one][:, 1], axis=1)))
        self._partners = {frozenset((pair.front.name, pair.rear.name, pair.front.group)) for pair in pairs}
        route = cache(lambda record: Route(motions[record], lever_m))
        self.passing = cache(lambda source, target: route(source).passing(route(target)))

    def design(self, null: Null, pairs: Sequence[Pair], spare: Sequence[Record], forward: bool) -> Design:
        """`spare` are paths in no pair, which can stand in where there are few others."""
        sources, targets = zip(*((pair.front, pair.rear)[:: 1 if forward else -1] for pair in pairs), strict=True)
        lags = [self.lag(pair, null) * (1 if forward else -1) for pair in pairs]
        if null == "shifted":
            links = [self._shifted(*each) for each in zip(sources, targets, lags, strict=True)]
            draws: Ints = self._rng.integers(SHIFTS + 1, size=(DRAWS, len(pairs)))
            return Design(null, list(targets), lags, links, np.zeros(len(pairs), int), draws)
        pool, links = [*sources, *spare], []
        for n, (partner, target, lag) in enumerate(zip(sources, targets, lags, strict=True)):
            by_time = np.arange(len(target.places)) + target.first - partner.first - lag
            options = {k: one for k, one in enumerate(pool) if k == n or self._is_stranger(one, target)}
            found = {
                k: Link(one, self.passing(one, target) if null == "place" else self._as_far(one, partner, by_time))
                for k, one in options.items()
            }
            links.append({k: link for k, link in found.items() if np.isfinite(link.at).any()})
        allowed = np.array([[k in own and n in own for k in range(len(pool))] for n, own in enumerate(links)])
        draws = _assignments(allowed, self._rng.random((DRAWS, 2, len(pairs))))
        return Design(null, list(targets), lags, links, np.arange(len(pairs)), draws)

    def lag(self, pair: Pair, null: Null) -> float:
        at = self.passing(pair.front, pair.rear) if null == "place" else np.full(1, np.nan)
        if np.isnan(at).all():
            return pair.behind_m / pair.speeds[1]
        return float(np.nanmedian(np.arange(len(at)) - at)) + pair.rear.first - pair.front.first

    def _as_far(self, source: Record, partner: Record, ticks: Floats) -> Floats:
        """When a source had gone as far from its start as the partner had at these ticks.

        Beyond an end, time goes on.
        """
        inside = ticks.clip(0, len(partner.places) - 1)
        far = np.interp(inside, np.arange(len(partner.places)), self._gone(partner))
        at = np.interp(far, self._gone(source), np.arange(len(source.places)), right=np.nan) + ticks - inside
        return ticks if source is partner else np.asarray(at)

    def _is_stranger(self, source: Record, target: Record) -> bool:
        both = frozenset((source.name, target.name, source.group))
        return source is not target and not (source.group == target.group and both in self._partners)

    def _shifted(self, source: Record, target: Record, lag: float) -> dict[int, Link]:
        """The partner's own series, turned round by at least a tenth of its length."""
        at = np.arange(len(target.places)) + target.first - source.first - lag
        at[(at < 0) | (at > len(source.places) - 1)] = np.nan
        turns = np.append(0, np.linspace(0.1, 0.9, SHIFTS)) * len(source.places)
        place = self.passing(source, target)
        by_place = place if np.isfinite(place).any() else None
        return {k: Link(source, at, turn, by_place) for k, turn in enumerate(turns.round().tolist())}


@kernel
def _assignments(allowed: Bools, chances: Floats) -> Ints:
    """The targets take turns at random, each picking a source that is still free; or any, if none is."""
    draws = np.empty((len(chances), len(allowed)), np.int64)
    for draw in range(len(chances)):
        free = np.ones(allowed.shape[1], np.bool_)
        for target in np.argsort(chances[draw, 0]):
            options = np.flatnonzero(allowed[target] & free)
            options = options if len(options) else np.flatnonzero(allowed[target])
            draws[draw, target] = options[int(chances[draw, 1, target] * len(options))] if len(options) else target
            free[draws[draw, target]] = False
    return draws

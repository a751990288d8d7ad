"""From paths to who leads: the default method, whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wingtrace.arrays import Bools
from wingtrace.interaction.evidence import Flow
from wingtrace.interaction.following import flows, plan
from wingtrace.interaction.nulls import Null, Planner
from wingtrace.interaction.party import Party
from wingtrace.interaction.routes import ground
from wingtrace.interaction.series import Measure, local_motion, unit
from wingtrace.interaction.signals import Scales, steering

LEVEL = 0.05
_PLAINLY_MORE, _BEYOND_DOUBT = 1, 5
"""In the null's standard deviations: how far one direction must exceed the other, and where a pair stands out
further than its few stand-ins let its p-value say."""


@dataclass(frozen=True)
class Settings:
    measure: Measure | None = None
    estimator: Literal["auto", "gaussian", "kraskov"] = "auto"
    longest_lag_s: float | None = None
    open_space: bool = False
    seed: int = 0
    outdoors: bool = False
    """Whether open ground is the likelier where nothing shows, as for GPS tracks."""


@dataclass(frozen=True)
class Verdict:
    scales: Scales
    null: Null | None = None
    untestable: Literal["few", "short", "route"] | None = None
    forward: Flow | None = None
    backward: Flow | None = None
    estimator: str | None = None

    def leaders(self) -> tuple[Bools, Bools]:
        """The pairs that the front one leads, and those that the rear one does."""
        assert self.forward and self.backward
        ways = (self.forward, self.backward), (self.backward, self.forward)
        front, rear = (_leads(flow, other) & (not self.is_weak(flow)) for flow, other in ways)
        return front, rear

    def is_weak(self, flow: Flow) -> bool:
        """Shifts of one or two records are too alike to be trusted alone, above all if the animals circle."""
        return self.null == "shifted" and int(np.isfinite(flow.p).sum()) < 3 and flow.effect[1] <= 0


def judge(party: Party, settings: Settings, progress: Callable[[float], None] = lambda done: None) -> Verdict:
    pairs, lag = party.pairs, settings.longest_lag_s and settings.longest_lag_s / party.tick_s
    scales = Scales.of(pairs, party.reach, party.fixed_reach, lag)
    routes = {one: local_motion(one.places, scales.reaches[len(scales.reaches) // 2]) for one in party.motions}
    planner = Planner(pairs, routes, np.random.default_rng(settings.seed))
    chosen = plan(pairs, party.spare, scales, planner)
    if chosen.null is None:
        return Verdict(scales, untestable="few")
    scales, signal = chosen.scales, partial(steering, name=settings.measure, up=party.up)
    forward, backward, estimator = flows(pairs, chosen, signal, planner, settings.estimator, progress)
    if forward.p_value is None:
        return Verdict(scales, untestable="short")
    if chosen.null == "shifted" and not settings.open_space and _could_be_the_route(party, forward, settings.outdoors):
        return Verdict(scales, untestable="route")
    return Verdict(scales, chosen.null, None, forward, backward, estimator)


def _leads(flow: Flow, other: Flow) -> Bools:
    """Among many pairs some stand out by chance, so one counts only if all together do, or it survives that search."""
    p = np.nan_to_num(2 * flow.p, nan=1)
    passing = np.sort(p)[np.sort(p) <= LEVEL * np.arange(1, len(p) + 1) / len(p)]  # Benjamini and Hochberg
    limit = 2 * LEVEL if 2 * (flow.p_value or 1) <= LEVEL else passing.max(initial=0)
    return np.asarray(
        ((p <= limit) | ((p <= LEVEL) & (flow.z > _BEYOND_DOUBT)))
        & (flow.z - np.nan_to_num(other.z) > _PLAINLY_MORE)
        & (flow.bits > 0)
    )


def _could_be_the_route(party: Party, forward: Flow, outdoors: bool) -> bool:
    """Shifting in time breaks a shared route's likeness as it breaks following's, so it cannot tell the two apart.

    That matters only if the rear animals turn just where the front ones did, and nothing shows the ground to be open.
    """
    pairs = party.pairs
    to_place = np.array([pair.behind_m / pair.speeds[1] for pair in pairs])
    copied = (forward.p <= LEVEL) & (np.abs(forward.lag - to_place) <= 0.2 * to_place + 0.5)
    if 2 * copied.sum() <= (forward.p <= LEVEL).sum():
        return False
    members = list(dict.fromkeys(one for pair in pairs for one in (pair.front, pair.rear)))
    ends = np.array([(members.index(pair.front), members.index(pair.rear)) for pair in pairs]).T
    outings, which = connected_components(sparse.coo_array((np.ones(len(pairs)), tuple(ends)), (len(members),) * 2))
    starts = [one.first + 2**40 * int(outing) for one, outing in zip(members, which, strict=True)]
    reach_m, wait = _median([pair.separation_m for pair in pairs]), 4 * max(pair.delay for pair in pairs) + 20
    found = ground([party.motions[one] for one in members], starts, reach_m, wait)
    # A passage leads somewhere, so animals that head every way in turn are in none.
    onward = _median([np.linalg.norm(np.nanmean(unit(party.motions[one][:, 1]), axis=0)) for one in members]) > 0.5
    return found == "channel" or (found == "unknown" and onward and outings < 4 and not outdoors)


def _median(values: Sequence[float | np.floating]) -> float:
    return float(np.median(np.array(values)))

"""From fragments to whole flights: grown along their own motion, joined across gaps, and rid of ghosts."""

from collections.abc import Sequence

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.matching import Matches
from wingtrace.vision.observations import same_key_pairs
from wingtrace.vision.scene import Flight, Scene

_ROUNDS = 8
_GROWTH_S = 0.1
_SWERVE_MS2 = 25
"""The acceleration that an unseen animal is allowed."""
_FASTEST_MS = 60


def track(scene: Scene, matches: Matches, longest_gap_s: float, shortest_s: float) -> list[Flight]:
    detections, fragment = scene.firsts[matches.seen.camera] + matches.row, matches.fragment[matches.seen.point]
    parts = [np.unique(part) for part in _grouped(detections, fragment) if len(part) >= 6]
    flights = [flight for part in parts if (flight := scene.flight(part)) and _is_possible(flight)]
    before = -1
    for _ in range(_ROUNDS):
        flights = _joined(_regrown(scene, _joined(flights, longest_gap_s)), longest_gap_s)
        flights = [flight for flight in flights if _is_possible(flight)]
        if abs((size := sum(len(flight.detections) for flight in flights)) - before) <= 0.002 * size:
            break
        before = size
    real = [flight for flight in flights if _is_real(flight, shortest_s)]
    return sorted(_regrown(scene, real), key=lambda flight: flight.first)


def _grouped(values: Ints, keys: Ints) -> list[Ints]:
    order = np.argsort(keys, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(keys[order])) + 1)


def _regrown(scene: Scene, flights: Sequence[Flight]) -> list[Flight]:
    """Each frame's detections go to the flights that are expected nearest, a little beyond their ends too."""
    if not flights:
        return []
    owner = np.full(len(scene.time), -1)
    trust = np.array([min((flight.views >= 2).sum() * scene.tick_s, 1) for flight in flights])
    for index, (view, camera) in enumerate(zip(scene.views, scene.cameras, strict=True)):
        rows = np.arange(scene.firsts[index], scene.firsts[index + 1])
        frames, starts = np.unique(scene.frame[rows], return_index=True)
        times, growth = camera.clock.common(view.times[starts]), max(_GROWTH_S, 2.6 * view.step_s)
        spans = [np.arange(*np.searchsorted(times, [one.times[0] - growth, one.times[-1] + growth])) for one in flights]
        which, frame = np.repeat(np.arange(len(flights)), [len(span) for span in spans]), np.concatenate(spans)
        places, velocity = map(
            np.concatenate, zip(*(one.at(times[span]) for one, span in zip(flights, spans, strict=True)), strict=True)
        )
        late = camera.clock.readout_s * (view.phase(np.nan_to_num(camera.project(places))) - 0.5)
        expected = camera.project(places + velocity * late[:, None])
        unseen = np.concatenate([_unseen_s(one, times[span]) for one, span in zip(flights, spans, strict=True)])
        leeway = _leeway_m(unseen) * camera.lens.fx / np.linalg.norm(places - camera.centre, axis=1)
        slot, candidate = same_key_pairs(frames[frame], scene.frame[rows])
        off = np.linalg.norm(expected[slot] - scene.uv[rows[candidate]], axis=1)
        reach = 1.3 * scene.gate[rows[candidate]] * (1 + scene.by_hand[rows[candidate]]) + leeway[slot]
        near = off < reach
        slot, candidate, off, reach = slot[near], candidate[near], off[near], reach[near]
        cost = off / reach + 4 * unseen[slot] - 1.5 * trust[which[slot]] - 2 * scene.by_hand[rows[candidate]]
        cost -= 0.15 * np.log(scene.radius[rows[candidate]]) + 0.3 * scene.chained[rows[candidate]]
        order = np.argsort(cost, kind="stable")
        winner = _first_come(slot[order], candidate[order], len(frame), len(rows))
        # Where two animals share one patch, its place is neither's.
        hidden = (
            ~np.isin(slot, winner)
            & (off < 1.5 * scene.radius[rows[candidate]])
            & (unseen[slot] == 0)
            & (trust[which[slot]] > 0.3)
        )
        winner[candidate[hidden & ~scene.by_hand[rows[candidate]]]] = -1
        owner[rows[winner >= 0]] = which[winner[winner >= 0]]
    owned = np.flatnonzero(owner >= 0)
    grown = (scene.flight(part, flights[owner[part[0]]]) for part in _grouped(owned, owner[owned]) if len(part))
    return [flight for flight in grown if flight]


def _unseen_s(flight: Flight, times: Floats) -> Floats:
    """How far each time is from one at which two cameras see it."""
    fixed = flight.times[flight.views >= 2]
    after = np.searchsorted(fixed, times)
    nearest = np.minimum(
        np.abs(fixed[np.minimum(after, len(fixed) - 1)] - times), np.abs(times - fixed[np.maximum(after - 1, 0)])
    )
    return np.maximum(nearest - 0.6 * flight.scene.tick_s, 0)


def _leeway_m(unseen_s: Floats) -> Floats:
    return 0.4 * unseen_s + _SWERVE_MS2 / 2 * unseen_s**2


@kernel
def _first_come(slot: Ints, candidate: Ints, slots: int, candidates: int) -> Ints:
    served, winner = np.zeros(slots, np.bool_), np.full(candidates, -1)
    for n in range(len(slot)):
        if not served[slot[n]] and winner[candidate[n]] < 0:
            served[slot[n]], winner[candidate[n]] = True, slot[n]
    return winner


def _joined(flights: Sequence[Flight], longest_gap_s: float) -> list[Flight]:
    """One goes on as another if each, carried straight across the gap, arrives where the other is."""
    flights = sorted(flights, key=lambda flight: flight.first)
    starts, links = np.array([flight.times[0] for flight in flights]), []
    for early, one in enumerate(flights):
        for late in range(
            *np.searchsorted(starts, one.times[-1] + np.array([-0.25, longest_gap_s + one.scene.tick_s]))
        ):
            if late > early and flights[late].last > one.last and (cost := _mismatch(one, flights[late])) < 1:
                links.append((cost + starts[late] - one.times[-1], early, late))
    ends = np.array([link[1:] for link in sorted(links)], np.int64).reshape(-1, 2)
    before = _first_come(ends[:, 0].copy(), ends[:, 1].copy(), len(flights), len(flights))
    chains: dict[int, list[Flight]] = {}
    for index, flight in enumerate(flights):
        chains[index] = [*chains.pop(before[index], []), flight]
    whole = (join(chain) if len(chain) > 1 else chain[0] for chain in chains.values())
    return [flight for flight in whole if flight]


def join(flights: Sequence[Flight]) -> Flight | None:
    return flights[0].scene.flight(np.unique(np.concatenate([flight.detections for flight in flights])))


def _mismatch(one: Flight, other: Flight) -> float:
    scene, (end, start) = one.scene, (one.times[-1], other.times[0])
    longer = one if len(one.views) >= len(other.views) else other
    # A scrap's own velocity is unsure, so the longer one carries the most of the way.
    sure = min(len(one.views), len(other.views)) * scene.tick_s > 0.15
    times = np.array([end, start] if sure else [start if longer is one else end])
    (here, going), (there, coming) = one.at(times), other.at(times)
    used = np.unique(scene.camera[np.concatenate([one.detections[-8:], other.detections[:8]])])
    sight = here[0] - scene.centres[used]
    distance = np.linalg.norm(sight, axis=1)
    blur = np.median(scene.gate[[one.detections[-1], other.detections[0]]]) / scene.focal[used] * distance
    across = np.linalg.norm(np.cross((here - there)[:, None], sight / distance[:, None]), axis=2)
    allowed = 1.5 * blur + _leeway_m(np.array(max(start - end, 0) + scene.tick_s)) * (1 if sure else 1.5)
    turn = (
        np.linalg.norm(going - coming, axis=1).mean() / (2.5 + _SWERVE_MS2 * abs(start - end) + 20 * blur.mean()) * sure
    )
    return float(max((across / allowed).max(), turn))


def _is_possible(flight: Flight) -> bool:
    speed = np.linalg.norm(flight.motion[:, 1], axis=1) / flight.scene.tick_s
    return bool((flight.views >= 2).sum() >= 3 and np.median(speed) < _FASTEST_MS)


def _is_real(flight: Flight, shortest_s: float) -> bool:
    """Two insects can line up by chance for a moment. So the fewer of the cameras that could see it do, the longer
    it must last."""
    scene, fixed = flight.scene, flight.views >= 2
    if scene.by_hand[flight.detections].any():
        return True
    able = np.zeros(fixed.sum())
    for view, camera in zip(scene.views, scene.cameras, strict=True):
        own = camera.clock.own(flight.times[fixed])
        able += camera.lens.shows(camera.project(flight.motion[fixed, 0])) & (own >= 0) & (own <= view.duration_s)
    confirmed = (flight.views >= 3).sum() >= 0.4 * fixed.sum()
    patience = 1 if confirmed else 2 if able.mean() < 2.5 else 4
    off = np.median(np.linalg.norm(flight.misses(), axis=1) / scene.gate[flight.detections])
    chained = scene.chained[flight.detections].mean()
    return bool(
        fixed.sum() >= max(patience * shortest_s / scene.tick_s, 4 * patience**0.5) and off < 0.6 and chained > 0.4
    )

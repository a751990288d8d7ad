"""From fragments to whole flights: grown along their own motion, joined across gaps, and rid of ghosts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wingtrace.arrays import Floats, Ints, grouped, kernel
from wingtrace.vision.matching import Matches
from wingtrace.vision.observations import same_key_pairs
from wingtrace.vision.scene import Flight, Scene

_ROUNDS = 8
_GROWTH_S = 0.1
_SHORT_GAP_S = 0.25
_SWERVE_MS2 = 25
"""The acceleration that an unseen animal is allowed."""
_FASTEST_MS = 45


def track(
    scene: Scene, matches: Matches, longest_gap_s: float, shortest_s: float, largest_m: float
) -> tuple[list[Flight], int]:
    """Also returns how many were left out for their size."""
    detections, fragment = scene.firsts[matches.seen.camera] + matches.row, matches.fragment[matches.seen.point]
    parts = [np.unique(part) for part in grouped(detections, fragment) if len(part) >= 6]
    flights = [flight for part in parts if (flight := scene.flight(part)) and _is_possible(flight)]
    flights, before = _joined(flights, longest_gap_s), -1
    for _ in range(_ROUNDS):
        # Every gap is decided afresh, now that both its sides are better known.
        pieces = (piece for flight in regrown(scene, flights) for piece in _cut_at_gaps(flight))
        flights = _joined([piece for piece in pieces if _is_possible(piece)], longest_gap_s)
        if abs((size := sum(len(flight.detections) for flight in flights)) - before) <= 0.002 * size:
            break
        before = size
    real = [flight for flight in flights if _is_real(flight, shortest_s)]
    animals = [flight for flight in real if not scene.filmed or _size_m(flight) <= largest_m]
    return sorted(regrown(scene, animals), key=lambda flight: flight.first), len(real) - len(animals)


def regrown(scene: Scene, flights: Sequence[Flight]) -> list[Flight]:
    """Each frame's detections go to the flights that are expected nearest, a little beyond their ends too."""
    if not flights:
        return []
    claims = []
    # No third camera checks a narrow pair, so a speck or a smear that is on no line of its own would lead it astray.
    free = scene.chained | scene.by_hand | (not scene.narrow)
    free[np.concatenate([flight.detections for flight in flights])] = True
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
        near = (off < reach) & free[rows[candidate]]
        slot, candidate, off, reach = slot[near], candidate[near], off[near], reach[near]
        cost = off / reach + 4 * unseen[slot] - 1.5 * trust[which[slot]] - 2 * scene.by_hand[rows[candidate]]
        cost -= 0.15 * np.log(scene.radius[rows[candidate]]) + 0.3 * ~scene.lesser[rows[candidate]]
        order = np.argsort(cost, kind="stable")
        winner = _first_come(slot[order], candidate[order], len(frame), len(rows))
        # One that gets none may be hidden in another's patch.
        hidden = ~np.isin(slot, winner) & (off < 1.5 * scene.radius[rows[candidate]] + 1) & (trust[which[slot]] > 0.2)
        nearest = np.flatnonzero(hidden)[np.argsort(off[hidden])]
        nearest = nearest[np.unique(slot[nearest], return_index=True)[1]]
        won = winner >= 0
        claims += [(rows[won], which[winner[won]], np.zeros(won.sum(), bool))]
        claims += [(rows[candidate[nearest]], which[slot[nearest]], np.ones(len(nearest), bool))]
    detection, owner, borrowed = map(np.concatenate, zip(*claims, strict=True))
    scene.crowded = (np.bincount(detection, minlength=len(scene.time)) > 1) & ~scene.by_hand
    parts = (part for part in grouped(np.arange(len(owner)), owner) if len(part))
    grown = (scene.flight(detection[part], flights[owner[part[0]]], detection[part][borrowed[part]]) for part in parts)
    return _without_doubles([flight for flight in grown if flight])


def _without_doubles(flights: list[Flight]) -> list[Flight]:
    """A flight that mostly shares a longer one's detections in every camera is that one again, or its wing."""
    if len(flights) < 2:
        return flights
    scene, sizes = flights[0].scene, np.array([len(flight.views) for flight in flights])
    one, other, _, apart = encounters(flights)
    blur = np.array([_blur_m(flight) for flight in flights])
    same = (apart < 1.5 * np.minimum(blur[one], blur[other])) & (
        (sizes[one] < sizes[other]) | ((sizes[one] == sizes[other]) & (one > other))
    )
    shadowed = np.bincount(one[same], minlength=len(flights)) / sizes
    return [
        flight
        for flight, share in zip(flights, shadowed, strict=True)
        if share < 0.6 or scene.by_hand[flight.detections].any()
    ]


def encounters(flights: Sequence[Flight]) -> tuple[Ints, Ints, Ints, Floats]:
    """Each two flights at each tick that they share, both ways round, and how far apart they are."""
    which = np.repeat(np.arange(len(flights)), [len(flight.views) for flight in flights])
    tick = np.concatenate([np.arange(flight.first, flight.last + 1) for flight in flights])
    places = np.concatenate([flight.motion[:, 0] for flight in flights])
    i, j = same_key_pairs(tick, tick)
    i, j = i[i != j], j[i != j]
    return which[i], which[j], tick[i], np.linalg.norm(places[i] - places[j], axis=1)


def _blur_m(flight: Flight) -> float:
    """How wide its detections' gates are where it flies."""
    scene, own = flight.scene, flight.detections
    return float(np.median(scene.gate[own] / scene.focal[scene.camera[own]] * flight.distances()))


def _cut_at_gaps(flight: Flight) -> list[Flight]:
    scene, fixed = flight.scene, np.flatnonzero(flight.views >= 2)
    if not len(cuts := fixed[1:][np.diff(fixed) > 2]):
        return [flight]
    piece = np.searchsorted(flight.first + cuts, np.round(scene.time[flight.detections] / scene.tick_s), side="right")
    return [part for detections in grouped(flight.detections, piece) if (part := scene.flight(detections))]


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
    """One goes on as another if an even turn across the gap leads there; across a long gap, only if no other could."""
    flights = sorted(flights, key=lambda flight: flight.first)
    starts, links = np.array([flight.times[0] for flight in flights]), []
    for early, one in enumerate(flights):
        for late in range(
            *np.searchsorted(starts, one.times[-1] + np.array([-0.25, longest_gap_s + one.scene.tick_s]))
        ):
            if late > early and flights[late].last > one.last and (cost := _mismatch(one, flights[late])) < 1:
                links.append((cost + 2 * abs(starts[late] - one.times[-1]), early, late))
    rivals = [Counter(link[side] for link in links) for side in (1, 2)]
    links = [
        (cost, a, b)
        for cost, a, b in links
        if starts[b] - flights[a].times[-1] < _SHORT_GAP_S or rivals[0][a] == rivals[1][b] == 1
    ]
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
    if abs(scene.glows[one.detections].mean() - scene.glows[other.detections].mean()) > 0.6:
        return np.inf
    (here, going), (there, coming), gap = one.at(np.array([end])), other.at(np.array([start])), start - end
    # A scrap's own velocity is unsure, so it counts for less.
    sure = np.minimum(np.array([len(one.views), len(other.views)]) * scene.tick_s / 0.2, 1) ** 2
    miss = there - here - gap * (sure[0] * going + sure[1] * coming) / sure.sum()
    ends = [one.detections[-1], other.detections[0]]
    used = np.unique(scene.camera[np.concatenate([one.detections[-8:], other.detections[:8]])])
    distance = np.linalg.norm(here - scene.centres[used], axis=1)
    blur = np.median(scene.gate[ends]) / scene.focal[used] * distance
    across = np.linalg.norm(np.cross(miss, (here - scene.centres[used]) / distance[:, None]), axis=1)
    allowed = 1.5 * blur + 0.8 * abs(gap) + (2 + _SWERVE_MS2 / 3 * (1 - sure.min())) * gap**2
    turn = np.linalg.norm(going - coming) / (2 + 0.6 * _SWERVE_MS2 * abs(gap) + 20 * blur.mean()) * sure.min()
    return float(max((across / allowed).max(), turn))


def _is_possible(flight: Flight) -> bool:
    speed = np.linalg.norm(flight.motion[:, 1], axis=1) / flight.scene.tick_s
    return bool((flight.views >= 2).sum() >= 3 and np.median(speed) < _FASTEST_MS)


def _size_m(flight: Flight) -> float:
    """The width of a disc as large as it looks, without the blur of a point, in the camera where that is most."""
    scene, own = flight.scene, flight.detections
    camera = scene.camera[own]
    sizes = 2 * (scene.radius[own] - 1.5) / scene.focal[camera] * flight.distances()
    return max(float(np.quantile(sizes[camera == index], 0.7)) for index in np.unique(camera))


def _is_real(flight: Flight, shortest_s: float) -> bool:
    """Two insects can line up by chance for a moment. So the fewer of the cameras that could see it do, the longer
    it must last."""
    scene, fixed = flight.scene, flight.views >= 2
    if scene.by_hand[flight.detections].any():
        return True
    own, camera_of = flight.detections, scene.camera[flight.detections]
    travel = (
        np.hypot(*np.ptp(scene.uv[own[camera_of == n]], axis=0)) / scene.radius[own[camera_of == n]].mean()
        for n in np.unique(camera_of)
    )
    if scene.filmed and max(travel) < 6:  # it only flickers on the spot
        return False
    able = np.zeros(fixed.sum())
    for view, camera in zip(scene.views, scene.cameras, strict=True):
        times = camera.clock.own(flight.times[fixed])
        able += camera.lens.shows(camera.project(flight.motion[fixed, 0])) & (times >= 0) & (times <= view.duration_s)
    confirmed = (flight.views >= 3).sum() >= 0.4 * fixed.sum()
    patience = 1 if confirmed else 2 if able.mean() < 2.5 else 4
    off = np.median(np.linalg.norm(flight.misses(), axis=1) / scene.gate[flight.detections])
    chained = scene.chained[flight.detections].mean()
    return bool(
        fixed.sum() >= max(patience * shortest_s / scene.tick_s, 4 * patience**0.5) and off < 0.75 and chained > 0.4
    )

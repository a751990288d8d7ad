"""Sets each camera's clock by the geometry, starting from what the sound, a flash or the user suggests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np
import polars as pl

from wingtrace.errors import InputError, listed
from wingtrace.vision.bundle import Freedom, Knowledge, adjust
from wingtrace.vision.calibration import MOST_POINTS, thinned
from wingtrace.vision.matching import match
from wingtrace.vision.pairing import Pairing, Side, find_pairing
from wingtrace.vision.rig import Camera
from wingtrace.vision.views import View

_SOUND_REACH_S = 0.085
"""Sound takes this long over 30 m."""
BLIND_REACH_S = 3.0
_MOST_DRIFT = 2e-4
_MOST_CHAINS = 40
_PARTNERS = 3


@dataclass(frozen=True)
class Timing:
    suggest: Callable[[int, int], Sequence[Sequence[float]]]
    """For two cameras, lists of times on the first's own clock at which the second may start; the best list first."""
    exact: bool = False
    """The first suggestion is right as it is."""
    heard: bool = True
    """Whether the suggestions come from anything. If not, they are only what is usual."""
    readout_s: float = 0.015
    """How far the shutters' readout may be from what is known of it."""

    def likeliest(self, camera: int) -> float:
        return next((offset for offsets in self.suggest(0, camera) for offset in offsets), 0) if camera else 0

    @property
    def freedom(self) -> Freedom:
        moving = not self.exact
        return Freedom(offset_s=0.05 * moving, drift=3e-5 * moving, readout_s=self.readout_s)


@dataclass
class ClockSearch:
    """Joins the cameras one by one to those that have their clocks, by what they see in `period`."""

    views: Sequence[View]
    cameras: list[Camera]
    timing: Timing
    period: tuple[float, float]
    posed: bool
    good: float = 0.3
    """The share of agreeing samples at which a camera's search ends."""
    backwards: bool = False
    """Whether to start with the last camera, and join each to the newest."""

    def run(self) -> dict[tuple[int, int], Pairing]:
        pairings: dict[tuple[int, int], Pairing] = {}
        timed = [0]
        while waiting := [index for index in range(len(self.cameras)) if index not in timed]:
            first, new, best = self._next(*(part[:: -1 if self.backwards else 1] for part in (timed, waiting)))
            links, clock = {first: best}, best.clock
            self.cameras[new] = self.cameras[new].model_copy(update={"clock": clock})
            for old in [old for old in timed if old not in links][: _PARTNERS - len(links)]:
                links |= {old: found} if (found := self._try(old, new, clock.offset_s, 0)) else {}
            pairings |= {(old, new): one for old, one in links.items() if one.share > best.share / 2}
            timed.append(new)
        return pairings

    def _next(self, timed: Sequence[int], waiting: Sequence[int]) -> tuple[int, int, Pairing]:
        fair = []
        for old, new, offset, reach in self._leads(timed, waiting):
            if found := self._try(old, new, offset, reach):
                if found.share >= self.good:
                    return old, new, found
                fair.append((old, new, found))
        if not fair:
            raise _adrift(self.views, waiting, self.timing, self.posed)
        return max(fair, key=lambda link: link[2].score)

    def _leads(self, timed: Sequence[int], waiting: Sequence[int]) -> Iterator[tuple[int, int, float, float]]:
        """Searching blind is slow, so it comes last."""
        for new, old in product(waiting, timed):
            for own in chain.from_iterable(self.timing.suggest(old, new)):
                yield (
                    old,
                    new,
                    float(self.cameras[old].clock.common(np.array(own))),
                    _SOUND_REACH_S * (not self.timing.exact),
                )
        for new, old in product(waiting, timed[:2]) if not self.timing.exact else ():
            yield old, new, self.cameras[old].clock.offset_s, BLIND_REACH_S

    def _try(self, old: int, new: int, offset: float, reach: float) -> Pairing | None:
        (start, end), views, cameras = self.period, self.views, self.cameras
        first = Side(_longest(views[old].between(*cameras[old].clock.own(np.array(self.period)))), cameras[old])
        second = Side(_longest(views[new].between(start - offset - reach, end - offset + reach)), cameras[new])
        found = find_pairing(first, second, views[0].step_s, offset, reach, self.posed)
        return found if found and found.is_sure else None


def _adrift(views: Sequence[View], waiting: Sequence[int], timing: Timing, posed: bool) -> InputError:
    names = listed([views[index].name for index in waiting])
    if still := [view.name for view in views if (view["chain"] >= 0).sum() < 30]:
        return InputError(
            f"Almost nothing moves in {listed(still)}. Check its aim and its lighting, raise `sensitivity`, or "
            f"leave it out."
        )
    moved = (
        "it was moved since the rig was calibrated"
        if posed
        else "it is of another recording, its lens is the wrong one, stabilisation was on, or it was moved"
    )
    if timing.exact:
        return InputError(
            f"What is seen by {names} agrees with no other camera. Either it is not in step, so use sync=auto, or "
            f"{moved}."
        )
    if not timing.heard or not any(
        offsets for old in range(len(views)) for new in waiting if old != new for offsets in timing.suggest(old, new)
    ):
        return InputError(
            f"No sound or flash ties {names} to the other cameras, and its movements match theirs at no "
            f"offset up to "
            f"{BLIND_REACH_S:g} s. Give `offsets_s`, and next time clap where all can hear. Or else {moved}."
        )
    return InputError(
        f"What is seen by {names} agrees with no other camera at the offsets that the sound or a flash suggests. Give "
        f"`offsets_s` if they share neither, and check that it is of the same recording. Or else {moved}."
    )


def busiest(view: View, window_s: float, start: float = 0, end: float = np.inf) -> tuple[float, float]:
    """The period on its own clock in which most is moving."""
    times = view.times[(view["chain"] >= 0) & (view.times >= start) & (view.times < end)]
    if not len(times):
        return start, start + window_s
    first = int((np.searchsorted(times, times + window_s) - np.arange(len(times))).argmax())
    return float(times[first]) - 1, float(times[first]) + window_s


def _longest(view: View) -> View:
    linked = view["chain"] >= 0
    lengths = np.bincount(view["chain"][linked], np.sqrt(np.abs(view["contrast"]))[linked])
    return view.linked_only(pl.col("chain").is_in(np.argsort(-lengths)[:_MOST_CHAINS].tolist()))


def follow_drift(
    views: Sequence[View], cameras: Sequence[Camera], period: tuple[float, float], tick_s: float
) -> list[Camera]:
    """Works outward from the period that the clocks are right for, since an hour can put them frames apart."""
    cameras, middle, sure = list(cameras), sum(period) / 2, (period[1] - period[0]) / 2
    marks: list[list[tuple[float, float]]] = [
        [(camera.clock.own(np.array(middle)).item(), middle)] for camera in cameras
    ]
    reach, length = max(sure, 20), max(view.duration_s for view in views)
    while reach < length:
        for start, end in ((middle + reach, middle + 2 * reach), (middle - 2 * reach, middle - reach)):
            window = busiest(views[0], 15, start, end)
            first, moment = Side(_longest(views[0].between(*window)), cameras[0]), sum(window) / 2
            for index in range(1, len(cameras)) if end > 0 and len(first.view.table) else ():
                clock, far = cameras[index].clock, max(abs(common - middle) for _, common in marks[index])
                doubt = 0.02 + _MOST_DRIFT * abs(moment - middle) * min(1, 20 / (far + 1e-9))
                second = Side(_longest(views[index].between(*clock.own(np.array(window)))), cameras[index])
                found = find_pairing(first, second, tick_s, clock.offset_s, doubt, posed=True)
                if found and found.is_sure:
                    marks[index].append((found.clock.own(np.array(moment)).item(), moment))
                    own, common = np.array(marks[index]).T
                    rate, offset = np.polyfit(own, common, 1)
                    clock = clock.model_copy(update={"offset_s": float(offset), "drift": float(rate - 1)})
                    cameras[index] = cameras[index].model_copy(update={"clock": clock})
        reach *= 2
    return cameras


def tune_clocks(
    views: Sequence[View], cameras: Sequence[Camera], known: Knowledge, freedom: Freedom, tick_s: float
) -> list[Camera]:
    """Below a frame, by everything that the placed cameras agree on."""
    matches = match(views, cameras, tick_s)
    seen = matches.seen[(np.bincount(matches.fragment)[matches.fragment] * tick_s >= 0.2)[matches.seen.point]]
    if len(seen) < 60 or freedom == Freedom():
        return list(cameras)
    seen = thinned(seen, known := replace(known, given=cameras, tapes=()), MOST_POINTS)
    seen = replace(seen, point=np.unique(seen.point, return_inverse=True)[1])
    fit = adjust(cameras, seen.triangulate(cameras, seen.point.max() + 1), seen, replace(freedom, pose=0), known)
    return [old.model_copy(update={"clock": new.clock}) for old, new in zip(cameras, fit.cameras, strict=True)]

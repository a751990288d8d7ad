"""Which chains in two cameras are the same thing, how the cameras stand to each other, and how their clocks differ.

Two chains agree if their rays meet: a·Eb = 0, for the pair's essential matrix E. Summed over a stretch, the squared
misses are a quadratic form in E, so thousands of guesses at E are scored without going through the frames again.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter

import cv2
import numpy as np
from scipy import sparse

from wingtrace.arrays import Floats, Ints
from wingtrace.vision.observations import same_key_pairs
from wingtrace.vision.posing import flattened
from wingtrace.vision.rig import Camera, Clock
from wingtrace.vision.views import Samples, View

_PIECE_S = 0.4
_SLACK_PX, _SHUTTER_S = 2.5, 0.002
_Trial = tuple[float, float, Floats | None]
"""A score, an offset and a matrix."""
_TURNS = np.cross(np.eye(3)[:, None], np.eye(3))


@dataclass(frozen=True)
class Side:
    view: View
    camera: Camera

    def at(self, clock: Clock, tick_s: float, blur_s: float) -> tuple[Samples, Floats, Floats]:
        """Its samples, their rays in its own frame, and by what angle each may miss if the clocks are `blur_s` out."""
        samples = self.view.at_ticks(clock, tick_s)
        moving = np.hypot(*samples.velocity.T) * max(blur_s, _SHUTTER_S)
        slack = np.sqrt(_SLACK_PX**2 + self.view.sigma[samples.row] ** 2 + moving**2) / self.camera.lens.fx
        return samples, np.nan_to_num(self.camera.lens.rays(samples.uv)), slack


class Overlap:
    """Every pair of chains that two cameras see at once, in pieces, with the second camera's clock as given."""

    def __init__(
        self, first: tuple[Samples, Floats, Floats], second: Side, clock: Clock, tick_s: float, blur_s: float
    ) -> None:
        (one, rays, slack), (other, more_rays, more_slack) = first, second.at(clock, tick_s, blur_s)
        self.clock, (i, j) = clock, same_key_pairs(one.tick, other.tick)
        self.a, self.b, self.tick = rays[i], more_rays[j], one.tick[i]
        self.chains = np.column_stack([one.chain[i], other.chain[j]])
        self.couple = _numbered(self.chains[:, 0] * (other.chain.max(initial=0) + 1) + self.chains[:, 1])
        self.piece = _numbered(self.couple * 10**7 + (self.tick * tick_s // _PIECE_S).astype(np.int64))
        self.count = np.bincount(self.piece)
        self.chances = min(len(np.unique(i)), len(np.unique(j)))
        """How many samples could agree at most."""
        adding = sparse.csr_array((np.ones(len(i)), (self.piece, np.arange(len(i)))), (len(self.count), len(i)))
        both = (self.a[:, :, None] * self.b[:, None]).reshape(-1, 9)
        self._misses = adding @ (both[:, :, None] * both[:, None]).reshape(-1, 81)
        allowed = (slack[i] * more_slack[j])[:, None]
        outer = [adding @ ((part[:, :, None] * part[:, None]).reshape(-1, 9) * allowed) for part in (self.a, self.b)]
        self._allowed = np.hstack(outer)

    def fits(self, essentials: Floats) -> Floats:
        """For each matrix and piece, from 1 for rays that meet to 0 for those that miss by their slack or more."""
        flat = essentials.reshape(-1, 9)
        squares = (flat[:, :, None] * flat[:, None]).reshape(-1, 81) @ self._misses.T
        return np.asarray(np.maximum(1 - squares / (self._scales(essentials) + 1e-300), 0))

    def scores(self, essentials: Floats) -> Floats:
        return np.asarray(self.fits(essentials) @ self.count)

    def guesses(self, count: int, chance: np.random.Generator) -> Floats:
        """Each from five moments of one, two or three long pairs of chains."""
        lengths, found = np.bincount(self.couple), [np.zeros((0, 3))]
        rows = np.split(np.argsort(self.couple, kind="stable"), np.cumsum(lengths)[:-1])
        (a, ahead), (b, also) = flattened(self.a), flattened(self.b)
        for number in range(count if len(self.couple) >= 5 else 0):
            chosen = chance.choice(len(lengths), 1 + number % 3, p=lengths**2 / (lengths**2).sum())
            pool = np.concatenate([rows[couple] for couple in chosen])
            five = pool[((np.arange(5) + chance.random(5)) / 5 * len(pool)).astype(int)]
            with suppress(cv2.error):  # five that are degenerate
                if (ahead & also)[five].all() and (
                    solved := cv2.findEssentialMat(b[five], a[five], np.eye(3))[0]
                ) is not None:
                    found.append(solved.astype(float))
        return np.nan_to_num(np.concatenate(found).reshape(-1, 3, 3))

    def polished(self, essential: Floats) -> Floats:
        for widening in (9, 3, 1):
            weights = 1 / (self._scales(essential[None])[0] + 1e-300)
            agree = self._misses @ np.outer(essential, essential).ravel() * weights < widening
            essential = _least((self._misses.T @ (agree * weights * self.count)).reshape(9, 9), essential)
        return essential

    def _scales(self, essentials: Floats) -> Floats:
        turned = essentials.transpose(0, 2, 1)
        return np.asarray(
            np.hstack([(essentials @ turned).reshape(-1, 9), (turned @ essentials).reshape(-1, 9)]) @ self._allowed.T
        )


@dataclass(frozen=True)
class Pairing:
    clock: Clock
    """The second camera's."""
    essential: Floats
    score: float
    share: float
    """Of the samples that could agree, how many do."""
    matches: Ints
    """Rows of tick, the first camera's chain and the second's."""

    @property
    def is_sure(self) -> bool:
        return len(self.matches) >= 30 and self.share >= 0.3


def essential_of(first: Camera, second: Camera) -> Floats:
    cross = np.cross(np.eye(3), second.centre - first.centre)
    essential = np.linalg.inv(first.matrix).T @ cross @ np.linalg.inv(second.matrix)
    return np.asarray(essential / np.linalg.norm(essential))


def find_pairing(
    first: Side, second: Side, tick_s: float, offset: float, reach_s: float, posed: bool
) -> Pairing | None:
    """The best agreement within `reach_s` of this offset for the second camera."""
    fixed, chance = cache(partial(first.at, first.camera.clock, tick_s)), np.random.default_rng(0)
    suggested = offset
    known = essential_of(first.camera, second.camera)[None] if posed else None

    def overlap(offset: float, blur_s: float) -> Overlap:
        clock = second.camera.clock.model_copy(update={"offset_s": float(offset)})
        return Overlap(fixed(blur_s), second, clock, tick_s, blur_s)

    def attempt(offset: float, blur_s: float, start: Floats | None, effort: int = 0) -> _Trial:
        found = overlap(offset, blur_s)
        if not len(found.count):
            return 0, offset, None
        if known is None:
            crowd = len(found.piece) / found.chances
            tries = (
                start[None] if start is not None else found.guesses(int(min(effort * crowd**2, 30 * effort)), chance)
            )
            best = (
                tries[np.argsort(-found.scores(tries))[: 1 + (5 if reach_s < 0.5 else 2) * (crowd > 1.5)]]
                if len(tries)
                else tries
            )
            tries = np.array([found.polished(one) for one in best]) if len(best) else np.zeros((1, 3, 3)) + np.eye(3)
        else:
            tries = known
        # Flight along the line between two cameras fits at any offset, so the suggested one is preferred.
        scores = found.scores(tries) / (1 + 0.3 * ((offset - suggested) / max(reach_s, 0.05)) ** 2 * (reach_s < 0.5))
        return float(scores.max()), offset, tries[scores.argmax()]

    step = 0.012 if posed else 0.04
    around = np.arange(-(reach_s // step), reach_s // step + 1) * step
    trials = [attempt(offset + shift, step / 3 * bool(reach_s), None, 40 if reach_s < 0.5 else 9) for shift in around]

    def climbed(best: _Trial) -> _Trial:
        for stride in [step / 2, step / 4, step / 8, step / 16] if reach_s and best[2] is not None else []:
            best = max(
                (attempt(best[1] + sign * stride, stride / 2, best[2]) for sign in (0, -1, 1)), key=itemgetter(0)
            )
        return best

    finalists = sorted(trials, key=itemgetter(0))[-2 if reach_s < 0.5 else -6 :]
    score, best, essential = max(map(climbed, finalists), key=itemgetter(0))
    if essential is None:
        return None
    found = overlap(best, 0)
    agree = found.fits(essential[None])[0][found.piece] > 0
    matches = np.column_stack([found.tick, found.chains])[agree]
    return Pairing(found.clock, essential, score, len(matches) / found.chances, matches)


def _least(form: Floats, start: Floats) -> Floats:
    """The essential matrix near `start` at which a quadratic form is least."""
    left, _, right = np.linalg.svd(start)
    essential = left[:, :2] @ right[:2]
    for _ in range(8):  # Gauss and Newton, by small turns of both sides
        slopes = np.concatenate([_TURNS @ essential, essential @ _TURNS]).reshape(6, 9)
        normal = slopes @ form @ slopes.T
        step = np.linalg.solve(
            normal + (1e-9 * np.trace(normal) + 1e-200) * np.eye(6), -slopes @ form @ essential.ravel()
        )
        left, _, right = np.linalg.svd(essential + (step @ slopes).reshape(3, 3))
        essential = left[:, :2] @ right[:2]
    return np.asarray(essential)


def _numbered(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]

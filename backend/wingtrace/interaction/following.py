"""The default test: does one animal's steering foretell its partner's better than a stand-in's does?"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.interaction.continuous import gaussian_bits
from wingtrace.interaction.nulls import Design, Null, Planner
from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.records import Record
from wingtrace.interaction.scoring import Scorer
from wingtrace.interaction.signals import Scales

_BLOCK = 24
"""Pairs are re-paired among this many, so that the work grows no faster than their number."""
_LONG_STEPS, _KRASKOV_STEPS = 40, 500
_OTHER_LAG = 0.7
"""In standard deviations: the handicap of any lag but that to the same place."""


@dataclass(frozen=True)
class Flow:
    """One direction's, with a row for each pair. It is NaN for one that could not be tested."""

    p_value: float | None
    p: Floats
    z: Floats
    """How far its best score lies above those of its stand-ins, in their standard deviations."""
    bits: Floats
    """The transfer entropy above theirs, each step."""
    spread: Floats
    """The standard error of that."""
    lag: Floats
    """In ticks: where the entropy is highest."""
    reach: int
    profile: Floats
    """By lag: the pairs' mean entropy, and their stand-ins' mean and 95th percentile."""


@dataclass(frozen=True)
class Plan:
    null: Null | None
    blocks: list[list[int]]
    designs: list[tuple[Design, Design]]
    """For each block, forward and backward."""


def plan(pairs: Sequence[Pair], spare: Sequence[Record], scales: Scales, planner: Planner) -> Plan:
    """Chooses the strictest null that the data allow."""
    count = -(-len(pairs) // _BLOCK)
    blocks = [list(range(start, len(pairs), count)) for start in range(count)]

    def designed(null: Null) -> Plan:
        extra = spare[:40] if len(pairs) < 8 and null == "place" else []
        ways = [
            [planner.design(null, [pairs[n] for n in block], extra, way) for way in (True, False)] for block in blocks
        ]
        return Plan(null, blocks, [(forward, backward) for forward, backward in ways])

    by_place = designed("place")
    shared = [len(links) > 1 for forward, _ in by_place.designs for links in forward.links]
    long = np.median([pair.together.sum() for pair in pairs]) >= _LONG_STEPS * scales.steps[-1]
    chosen = by_place if np.mean(shared) >= 0.5 else designed("shifted" if long else "repaired")
    return chosen if any(forward.testable for forward, _ in chosen.designs) else Plan(None, [], [])


def without_the_place(series: dict[Record, Floats], planner: Planner) -> dict[Record, Floats]:
    """Less what the other animals do at each place. Its partner counts as any other, which keeps the null exact."""
    left = {}
    for target, own in series.items():
        others = [
            (planner.passing(source, target), values) for source, values in series.items() if source is not target
        ]
        theirs = np.array(
            [
                values[np.nan_to_num(at).round().astype(int).clip(0, len(values) - 1)] + 0 * at[:, None]
                for at, values in others
            ]
        )
        known = np.isfinite(theirs).sum(axis=0)
        usual = np.nansum(theirs, axis=0) / np.where(known >= 3, known, np.nan)
        # On the inside of a bend an animal turns more sharply, and it may start to a little sooner or later.
        terms = np.stack([usual, np.gradient(usual, axis=0)], axis=-1)
        fitted = np.isfinite(own + terms.sum(axis=-1))
        left[target] = own - terms @ np.linalg.lstsq(terms[fitted], own[fitted])[0]
    return left


def flows(
    pairs: Sequence[Pair],
    chosen: Plan,
    scales: Scales,
    series: Sequence[dict[Record, Floats]],
    planner: Planner,
    estimator: Literal["auto", "gaussian", "kraskov"],
    progress: Callable[[float], None],
) -> tuple[Flow, Flow, str]:
    """From front to rear and from rear to front, and the estimator."""
    if estimator == "auto":
        steps = np.median([pair.together.sum() for pair in pairs]) / scales.steps[-1]
        estimator = "kraskov" if steps >= _KRASKOV_STEPS else "gaussian"
    scorers: tuple[list[Scorer], list[Scorer]] = [], []
    for block, designs in zip(chosen.blocks, chosen.designs, strict=True):
        own = series
        if chosen.null == "place":
            used = dict.fromkeys(link.source for design in designs for links in design.links for link in links.values())
            used |= dict.fromkeys(target for design in designs for target in design.targets)
            own = [without_the_place({one: values[one] for one in used}, planner) for values in series]
        for way, design in enumerate(designs):
            windows = [
                pairs[n].window(one, round(2 * pairs[n].delay)) for n, one in zip(block, design.targets, strict=True)
            ]
            scorers[way].append(Scorer(design, scales, own, windows))
    order = np.argsort(np.concatenate(chosen.blocks))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # means of nothing are NaN, as meant
        forward = _flow(scorers[0], order, estimator == "kraskov", lambda done: progress(done / 2))
        backward = _flow(scorers[1], order, estimator == "kraskov", lambda done: progress((1 + done) / 2))
    return forward, backward, estimator


@dataclass(frozen=True)
class _Scored:
    """One target's, by source, scale and lag."""

    scorer: Scorer
    n: int
    z: Floats
    bits: Floats

    @property
    def own(self) -> int:
        return int(self.scorer.design.own[self.n])

    @property
    def draws(self) -> np.ndarray:
        """Its partner first."""
        return np.append(self.own, self.scorer.design.draws[:, self.n])


def _flow(scorers: Sequence[Scorer], order: np.ndarray, by_kraskov: bool, progress: Callable[[float], None]) -> Flow:
    scored = []
    for scorer in scorers:
        scores, components = scorer.scores(), scorer.series[0][scorer.design.targets[0]].shape[1]
        bits = np.sign(scores.correlation) * gaussian_bits(scores.correlation, components)
        scored += [_Scored(scorer, n, _centred(z), bits[n]) for n, z in enumerate(scores.z)]
    scored, scales = [scored[n] for n in order], scorers[0].scales
    handicap = np.append(0, np.full(len(scales.lags), _OTHER_LAG))
    # All the pairs together. Taking the best scale and lag of every draw too corrects for the search.
    totals = sum(np.nan_to_num(one.z)[one.draws] for one in scored)
    totals = (totals - np.mean(totals, axis=0)) / np.std(totals, axis=0) - handicap
    together = np.nan_to_num(totals, nan=-np.inf).reshape(len(totals), -1)
    scale, lag = np.unravel_index(together[0].argmax(), totals.shape[1:])
    statistic = together.max(axis=1)
    # Each pair by itself, likewise.
    spread = np.sqrt(np.nanmean(np.concatenate([np.delete(one.z, one.own, axis=0) for one in scored]) ** 2, axis=0))
    best, amounts, lags = [], [], []
    for number, one in enumerate(scored):
        progress(number / len(scored))
        each = np.nan_to_num(one.z / spread - handicap, nan=-np.inf).reshape(len(one.z), -1)
        top, where = np.where(np.isfinite(each).any(axis=1), each.max(axis=1), np.nan), each.argmax(axis=1)
        amount = one.bits[:, scale, lag]
        if by_kraskov:
            for k, link in one.scorer.design.links[one.n].items():
                top[k] = one.scorer.kraskov(one.n, link, *divmod(int(where[k]), len(handicap))) + 0 * top[k]
            amount = top
        best.append(top)
        amounts.append(amount)
        lags.append(one.scorer.lags(one.n)[where[one.own] % len(handicap)])
    if by_kraskov:
        statistic = np.sum(
            [np.nan_to_num(_centred(top))[one.draws] for one, top in zip(scored, best, strict=True)], axis=0
        )
    own, others = _apart(scored, best)
    # With few stand-ins of its own, a pair is judged against those of all.
    nulls = [theirs if len(theirs) >= 60 else np.concatenate(others) for theirs in others]
    p = np.array([(1 + (theirs >= value).sum()) / (1 + len(theirs)) for value, theirs in zip(own, nulls, strict=True)])
    z = (own - [theirs.mean() for theirs in nulls]) / [theirs.std() for theirs in nulls]
    amount, usual = _apart(scored, amounts)
    counted = sum(np.isfinite(one.bits)[one.draws] for one in scored)
    drawn = sum(np.nan_to_num(one.bits)[one.draws] for one in scored) / counted
    # The best of many lags and scales is high by chance too, by as much as the draws' own best are.
    luck = (drawn - np.nanmean(drawn, axis=0)).reshape(len(drawn), -1)[np.arange(len(drawn)), together.argmax(axis=1)]
    drawn = drawn[:, scale]
    return Flow(
        p_value=float((statistic >= statistic[0] - 1e-9).mean()) if np.isfinite(z).any() else None,
        p=p + 0 * z,
        z=z,
        bits=amount - [theirs.mean() for theirs in usual] - (0 if by_kraskov else np.nanmean(luck[1:])),
        spread=np.array([theirs.std() for theirs in usual]),
        lag=np.array(lags) + 0 * z,
        reach=scales.reaches[scale],
        profile=np.array([drawn[0], np.nanmean(drawn[1:], axis=0), np.quantile(drawn[1:], 0.95, axis=0)]),
    )


def _centred(values: Floats) -> Floats:
    """On the mean of all its sources, so that one which is missing can count as 0."""
    return np.asarray(values - np.nanmean(values, axis=0))


def _apart(scored: Sequence[_Scored], values: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """The partners' values, and each pair's stand-ins'. A pair with none has no value either."""
    others = [np.delete(own, one.own) for one, own in zip(scored, values, strict=True)]
    others = [theirs[np.isfinite(theirs)] for theirs in others]
    own = [own[one.own] if len(theirs) else np.nan for one, own, theirs in zip(scored, values, others, strict=True)]
    return np.array(own), others

"""The default test: does one animal's steering foretell its partner's better than a stand-in's does?"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.interaction.evidence import Flow, Kraskov, weigh
from wingtrace.interaction.nulls import Design, Null, Planner
from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.records import Record
from wingtrace.interaction.scoring import Scorer
from wingtrace.interaction.signals import Scales

_BLOCK = 24
"""Pairs are re-paired among this many, so that the work grows no faster than their number."""
_LONG_STEPS, _KRASKOV_STEPS = 80, 500


@dataclass(frozen=True)
class Plan:
    null: Null | None
    scales: Scales
    blocks: list[list[int]]
    designs: list[tuple[Design, Design]]
    """For each block, forward and backward."""

    @property
    def testable(self) -> bool:
        return any(forward.testable for forward, _ in self.designs)


def plan(pairs: Sequence[Pair], spare: Sequence[Record], scales: Scales, planner: Planner) -> Plan:
    """Chooses the strictest null that the data allow."""
    count = -(-len(pairs) // _BLOCK)
    blocks = [list(range(start, len(pairs), count)) for start in range(count)]

    def designed(null: Null, scales: Scales) -> Plan:
        extra = spare[:40] if len(pairs) < 8 and null == "place" else []
        ways = [
            [planner.design(null, [pairs[n] for n in block], extra, way) for way in (True, False)] for block in blocks
        ]
        return Plan(null, scales, blocks, [(forward, backward) for forward, backward in ways])

    by_place = designed("place", scales)
    shared = [len(links) > 1 for forward, _ in by_place.designs for links in forward.links]
    # Shifts are as good as independent only in a record that is many times as long as the series' memory.
    length = np.median([pair.together.sum() for pair in pairs])
    brief = [reach for reach, step in zip(scales.reaches, scales.steps, strict=True) if length >= _LONG_STEPS * step]
    if np.mean(shared) >= 0.5 and (by_place.testable or not brief):
        chosen = by_place
    else:
        chosen = designed("shifted", replace(scales, reaches=brief)) if brief else designed("repaired", scales)
    return chosen if chosen.testable else Plan(None, scales, [], [])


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
        # By its lane and its speed, which partners share, an animal takes a bend harder, sooner or more abruptly.
        slope = np.gradient(usual, axis=0)
        terms = np.stack([usual, slope, np.gradient(slope, axis=0)], axis=-1)
        fitted = np.isfinite(own + terms.sum(axis=-1))
        left[target] = own - terms @ np.linalg.lstsq(terms[fitted], own[fitted])[0]
    return left


def flows(
    pairs: Sequence[Pair],
    chosen: Plan,
    series: Sequence[dict[Record, Floats]],
    planner: Planner,
    estimator: Literal["auto", "gaussian", "kraskov"],
    progress: Callable[[float], None],
) -> tuple[Flow, Flow, str]:
    """From front to rear and from rear to front, and the estimator."""
    long = np.median([pair.together.sum() for pair in pairs]) >= _KRASKOV_STEPS * chosen.scales.steps[-1]
    use: Kraskov = "test" if estimator == "kraskov" else "size" if estimator == "auto" and long else "none"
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
            scorers[way].append(Scorer(design, chosen.scales, own, windows))
    order = np.argsort(np.concatenate(chosen.blocks))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # means of nothing are NaN, as meant
        forward = weigh(scorers[0], order, use, lambda done: progress(done / 2))
        backward = weigh(scorers[1], order, use, lambda done: progress((1 + done) / 2))
    return forward, backward, "gaussian" if use == "none" else "kraskov"

"""The default test: does one animal's steering foretell its partner's better than a stand-in's does?"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

import numpy as np

from wingtrace.interaction.evidence import Flow, Kraskov, weigh
from wingtrace.interaction.nulls import Design, Null, Planner
from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.passage import without_the_place
from wingtrace.interaction.records import Record
from wingtrace.interaction.scoring import Scorer
from wingtrace.interaction.signals import Scales, Signal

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


def flows(
    pairs: Sequence[Pair],
    chosen: Plan,
    signal: Signal,
    planner: Planner,
    estimator: Literal["auto", "gaussian", "kraskov"],
    progress: Callable[[float], None],
) -> tuple[Flow, Flow, str]:
    """From front to rear and from rear to front, and the estimator."""
    long = np.median([pair.together.sum() for pair in pairs]) >= _KRASKOV_STEPS * chosen.scales.steps[-1]
    use: Kraskov = "test" if estimator == "kraskov" else "size" if estimator == "auto" and long else "none"
    scorers: tuple[list[Scorer], list[Scorer]] = [], []
    for block, designs in zip(chosen.blocks, chosen.designs, strict=True):
        sources = (link.source for design in designs for links in design.links for link in links.values())
        used = list(dict.fromkeys(chain(sources, *(design.targets for design in designs))))
        if chosen.null == "place":
            own = without_the_place(used, chosen.scales.reaches, signal, planner)
        else:
            own = [dict(zip(used, signal(used, reach), strict=True)) for reach in chosen.scales.reaches]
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

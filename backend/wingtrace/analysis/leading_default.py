"""The default method of `leadership`, put into words, a table and figures."""

from collections.abc import Callable

import numpy as np
import polars as pl

from wingtrace.analysis import leading_figures as figures
from wingtrace.analysis.catalogue.leadership import LeadershipParameters
from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import count
from wingtrace.errors import listed
from wingtrace.interaction.evidence import Flow
from wingtrace.interaction.party import Party
from wingtrace.interaction.series import MEASURES, measure
from wingtrace.interaction.verdict import LEVEL, Settings, Verdict, judge

_NULLS = {
    "place": "Each animal was set against other pairs' animals at the same places, after taking off what all do there. "
    "So a passage that all share does not count as following. One that differs from pair to pair would.",
    "repaired": "The pairs take different routes, so each animal was set against other pairs' animals at the same "
    "distance "
    "from their start. A bend or an obstacle that only one pair met would count as following.",
    "shifted": "No other pairs take the same route, so each animal was set against its partner's own series, shifted "
    "in time. A trail or an obstacle that both met would count as following.",
}
_UNTESTABLE = {
    "few": "the paths are too short, or too few share a route, to tell following from the route itself. It takes four "
    "pairs on one route, or one pair and twenty lone animals, or a pair that makes dozens of turns together. "
    "`more_paths` adds other recordings.",
    "short": "the paths do not turn, or are too short for this `window_s` or `estimator`.",
    "route": "the rear animals turn just where the front ones did, but so they would in a passage, and no others show "
    "what the place does. Add animals that took the same route, or set open_space=true if nothing shapes it.",
}


def by_default(party: Party, parameters: LeadershipParameters, shown: int, progress: Callable[[float], None]) -> Result:
    settings = Settings(
        parameters.measure,
        parameters.estimator,
        parameters.longest_lag_s,
        parameters.open_space,
        parameters.seed,
        bool(parameters.tracks),
    )
    verdict, name = judge(party, settings, progress), parameters.measure or "turning"
    if verdict.forward and not parameters.show_pair:
        shown = int(np.isfinite(verdict.forward.p).argmax())
    pair = party.pairs[shown]
    both = {
        role: (
            party.start_s + np.arange(one.first, one.end) * party.tick_s,
            measure(party.motions[one], name, party.tick_s, party.up),
        )
        for role, one in (("front", pair.front), ("rear", pair.rear))
    }
    drawn = [
        figures.series(pair.name, both, MEASURES[name], party.start_s + pair.first * party.tick_s, 600 * party.tick_s)
    ]
    if not (verdict.forward and verdict.backward):
        return Result(
            headline=f"No test is possible with {count(len(party.pairs), 'pair')}: "
            f"{_UNTESTABLE[verdict.untestable or 'few']}",
            summary={"p_value": None},
            tables={"pairs": pl.DataFrame({"front_leads": [None] * len(party.pairs)}, {"front_leads": pl.Boolean})},
            figures=drawn,
        )
    forward, backward, (front, rear) = verdict.forward, verdict.backward, verdict.leaders()
    evidence = {"front_leads": pl.Series(front).set(pl.Series(~(front | rear)), None)}
    for prefix, flow in (("", forward), ("reverse_", backward)):
        columns = {"te_bits": flow.bits, "p_value": flow.p, "lag_s": flow.lag * party.tick_s}
        evidence |= {prefix + column: pl.Series(values) for column, values in columns.items()}
    bits, low, high = forward.effect
    scale = verdict.scales.reaches.index(forward.reach)
    summary = {"p_value": forward.p_value, "te_bits": bits, "low_bits": low, "high_bits": high}
    summary |= {"reverse_p_value": backward.p_value, "reverse_te_bits": backward.effect[0]}
    summary |= {"window_s": 2 * forward.reach * party.tick_s, "step_s": verdict.scales.steps[scale] * party.tick_s}
    names = [one.name for one in party.pairs]
    return Result(
        headline=_headline(verdict, forward, backward, int(front.sum()), int(rear.sum())),
        summary=summary | {"null": verdict.null, "estimator": verdict.estimator},
        tables={"pairs": pl.DataFrame(evidence)},
        figures=[
            figures.by_pair(names, forward.bits, backward.bits),
            figures.by_lag(verdict.scales.lags * party.tick_s, forward.profile[:, 1:], backward.profile[:, 1:]),
            *drawn,
        ],
        notes=_notes(verdict, forward, names),
    )


def _headline(verdict: Verdict, forward: Flow, backward: Flow, fronts: int, rears: int) -> str:
    def said(flow: Flow) -> str:
        bits, low, high = (round(one, 2 if abs(flow.effect[0]) >= 0.05 else 3) + 0.0 for one in flow.effect)
        return f"{bits:g} bits a step above chance (95% interval {low:g} to {high:g}, {figures.p_text(flow.p_value)})"

    tested = int(np.isfinite(forward.p).sum())
    pairs = f"In {count(tested, 'pair')}"
    if tested < len(forward.p):
        pairs = f"Of {len(forward.p):,} pairs, {tested:,} could be tested. In those"
    follow = "the {} animal follows the {} one" if tested == 1 else "the {} animals follow the {} ones"
    named = f" The front one leads in {fronts} and the rear one in {rears}." * bool(fronts + rears and tested > 1)
    is_reversed = 2 * (backward.p_value or 1) <= LEVEL and np.nansum(backward.z) > np.nansum(forward.z)
    if is_reversed and not verdict.is_weak(backward):
        return f"{pairs}, {follow.format('front', 'rear')}, against the usual order: {said(backward)}.{named}"
    doubt = "there is no clear evidence that " * verdict.is_weak(forward)
    if (forward.p_value or 1) > LEVEL:
        doubt = "there is no evidence that "
    return f"{pairs}, {doubt}{follow.format('rear', 'front')}: {said(forward)}.{named}"


def _notes(verdict: Verdict, forward: Flow, names: list[str]) -> list[str]:
    notes = [_NULLS[verdict.null or "place"]]
    if untested := [name for name, p in zip(names, forward.p, strict=True) if np.isnan(p)]:
        notes.append(
            "Not tested from front to rear, as too short or on no route that they share with each other and another "
            f"pair: {listed(untested)}."
        )
    if unsized := [
        name for name, p, bits in zip(names, forward.p, forward.bits, strict=True) if np.isnan(bits) and not np.isnan(p)
    ]:
        notes.append(f"Tested, but too short for the window at which te_bits is measured: {listed(unsized)}.")
    if forward.at_once.mean() > 0.5:
        notes.append(
            "Most pairs turn at the same moment, which shows no leader. They may heed a third thing, or react faster "
            "than the positions come, or the cameras may shake."
        )
    if verdict.null != "shifted" and len(names) - len(untested) < 8:
        notes.append("With so few short paths, only strong following shows, and seldom a single pair's leader.")
    if (forward.bits < 0).any():
        notes.append("A pair's te_bits below zero is no more than chance gives: the estimate scatters about its null.")
    return notes

"""How a network does on held-out animals, beside the simple baselines."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtrit

from wingtrace.arrays import HOUR, Floats, Ints
from wingtrace.learning import torch
from wingtrace.sequence.baselines import Baselines, energy_scores, moments, onward, starts
from wingtrace.sequence.batches import Series
from wingtrace.sequence.futures import Mover
from wingtrace.sequence.regions import Spread
from wingtrace.sequence.steps import Steps, between

MODEL = "this model"
_MOMENTS = 400
_SAMPLES = 100
_BLOCKS = 10


@dataclass(frozen=True)
class Assessment:
    errors: pl.DataFrame
    """method, steps and score_m."""
    unbeaten: list[str]
    """The baselines that it does not clearly beat at the longest horizon."""
    coverage: dict[int, float]
    moments: int


def horizon_of(*parts: Steps) -> int:
    """An hour, but 6 to 60 steps, and no more than a fair share of each part has before a gap."""
    wanted = np.clip(round(HOUR / parts[0].interval), 6, 60) if parts[0].geographic else 20
    return max(1, int(min(wanted, *(np.quantile(part.after, 0.6) for part in parts))))


def assess_forecasts(
    mover: Mover, past: Steps, tested: Series, horizon: int, report: Callable[[float], None]
) -> Assessment:
    """One step ahead it has been told every true step. Further ahead it runs free, on its own."""
    seed, steps, draws = mover.options.seed, tested.steps, mover.options.kind == "mixture"
    rows = starts(steps, horizon, _MOMENTS, seed)
    futures = mover.futures(tested, rows, horizon, _SAMPLES if draws else 1, np.random.default_rng(seed), report)
    errors = []
    for ahead in sorted({1, max(horizon // 4, 1), max(horizon // 2, 1), horizon}):
        ends = between(steps.place[rows, None], futures[:, :, ahead - 1], steps.geographic)
        truth, baselines = onward(steps, rows, np.array([ahead]))[:, 0], Baselines(past, ahead, seed)
        guesses = {
            MODEL: ends,
            "staying put": np.zeros_like(ends[:, :1]),
            "damped constant velocity": baselines.damped(steps, rows),
            "similar past moments": baselines.analogues(steps, rows),
        }
        scores = {method: energy_scores(guess, truth) for method, guess in guesses.items()}
        errors += [{"method": method, "steps": ahead, "score_m": own.mean()} for method, own in scores.items()]
    coverage = {}
    if draws:
        cases = [(Spread(own[:, :2]), end[:2]) for own, end in zip(ends, truth, strict=True)]
        coverage = {p: float(np.mean([spread.holds(end, p / 100) for spread, end in cases])) for p in (50, 90)}
    return Assessment(pl.DataFrame(errors), _unbeaten(scores, steps.unit[rows]), coverage, len(rows))


def assess_reconstructions(mover: Mover, tested: Series) -> Assessment:
    """The mean distance of the decoded path from the true one, over a window."""
    span = mover.options.span
    rows = moments(tested.steps, span, 0, 5 * _MOMENTS, mover.options.seed)
    true = np.cumsum(tested.steps.step[rows - np.arange(span)[::-1, None]], axis=0)
    with torch.no_grad():
        made = (
            np.cumsum(mover.network(torch.from_numpy(mover.history(tested, rows))).numpy(), axis=0)
            * mover.scaling.step_m
        )
    straight = true[-1] * np.arange(1, span + 1)[:, None, None] / span
    guesses = {MODEL: made, "staying put": 0 * true, "a straight line to the end": straight}
    scores = {method: np.linalg.norm(guess - true, axis=2).mean(axis=0) for method, guess in guesses.items()}
    errors = [{"method": method, "steps": span, "score_m": own.mean()} for method, own in scores.items()]
    return Assessment(pl.DataFrame(errors), _unbeaten(scores, tested.steps.unit[rows]), {}, len(rows))


def _unbeaten(scores: dict[str, Floats], unit: Ints) -> list[str]:
    """A one-sided t-test at 5% of the gains, summed over each track or, with few tracks, over consecutive blocks."""
    block = np.unique(unit, return_inverse=True)[1]
    if block.max() + 1 < _BLOCKS:
        block = np.unique(np.arange(len(unit)) * _BLOCKS // len(unit), return_inverse=True)[1]

    def beaten(other: Floats) -> bool:
        gains = np.bincount(block, other - scores[MODEL])
        return len(gains) > 1 and gains.mean() > stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1) / len(gains) ** 0.5

    return [method for method, own in scores.items() if method != MODEL and not beaten(own)]

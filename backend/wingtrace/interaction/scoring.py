"""The Gaussian transfer entropy from each possible source to each target, at each time scale and lag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints, kernel
from wingtrace.interaction.continuous import correlations, kraskov
from wingtrace.interaction.nulls import Design, Link
from wingtrace.interaction.records import Record
from wingtrace.interaction.signals import Scales

_FEWEST_STEPS, _PLAINLY = 4, 1.5
_KRASKOV_POINTS = 1000


@dataclass(frozen=True)
class Scores:
    """By target, source, scale and lag; NaN where there is none. The first lag is that to the same place."""

    correlation: Floats
    """Given the target's past.

    It is at most 0 where the two are plainly more alike at the same moment than at that lag.
    """
    plain: Floats
    at_once: Bools
    """By target and source: whether that is so at every lag of some scale."""
    steps: Floats
    """About how many independent samples it rests on."""

    @property
    def z(self) -> Floats:
        return np.asarray(np.arctanh(self.correlation.clip(-0.999, 0.999)) * np.sqrt(self.steps))


@dataclass(frozen=True)
class Scorer:
    design: Design
    scales: Scales
    series: Sequence[Mapping[Record, Floats]]
    """For each scale."""
    windows: Sequence[Bools]
    """For each target, the ticks that count."""

    def lags(self, target: int) -> Floats:
        own = self.design.lags[target]
        return np.append(own if 0.5 <= own <= self.scales.limit else np.nan, self.scales.lags)

    def scores(self) -> Scores:
        design = self.design
        sources = max(len(design.targets), *(max(own, default=0) + 1 for own in design.links))
        found = np.full((3, len(design.targets), sources, len(self.series), len(self.scales.lags) + 2), np.nan)
        for n, links in enumerate(design.links):
            shifts = design.lags[n] - np.append(self.lags(n), 0)
            for scale, step in enumerate(self.scales.steps):
                target, ticks = self.series[scale][design.targets[n]], self._ticks(n, step, max(step // 2, 1))
                for k, link in links.items():
                    source = self.series[scale][link.source]
                    _at_shifts(target, source, ticks, step, link.at, shifts, link.turn, found[:, n, k, scale])
                    if link.by_place is not None:
                        _at_shifts(
                            target, source, ticks, step, link.by_place, shifts[:1], link.turn, found[:, n, k, scale]
                        )
                found[2, n, :, scale] *= max(step // 2, 1) / step
        found[:2, ~(found[2] >= _FEWEST_STEPS)] = np.nan
        (partial, plain, steps), (_, at_once, moments) = found[..., :-1], found[..., -1:]
        # What moves both at once, such as a gust or a shaking camera, also makes each one's past foretell the other.
        common = (at_once + (1 - at_once**2) / np.sqrt(moments) >= plain) & (
            np.arctanh(at_once.clip(0, 0.999)) * np.sqrt(moments) > _PLAINLY
        )
        always = (common | np.isnan(plain)).all(axis=3) & common.any(axis=3)
        return Scores(
            np.asarray(np.where(common, np.minimum(partial, 0), partial), float), plain, always.any(axis=2), steps
        )

    def kraskov(self, n: int, link: Link, scale: int, lag: int) -> float:
        step, series = self.scales.steps[scale], self.series[scale]
        ticks = self._ticks(n, step, max(step, int(self.windows[n].sum()) // _KRASKOV_POINTS))
        shift = self.design.lags[n] - self.lags(n)[lag]
        at = link.at if lag or link.by_place is None else link.by_place
        rows = _rows(series[self.design.targets[n]], series[link.source], ticks, step, at, shift, link.turn)
        return kraskov(*rows, window=1) if len(rows[0]) > 30 else np.nan

    def _ticks(self, n: int, step: int, every: int) -> Ints:
        return np.ascontiguousarray(np.flatnonzero(self.windows[n][step:])[::every] + step)


@kernel
def _at_shifts(
    target: Floats, source: Floats, ticks: Ints, step: int, at: Floats, shifts: Floats, turn: float, out: Floats
) -> None:
    for n in range(len(shifts)):
        now, past, told = _rows(target, source, ticks, step, at, shifts[n], turn)
        if len(now):
            out[0, n], out[1, n] = correlations(now, past, told)
            out[2, n] = len(now)


@kernel
def _rows(
    target: Floats, source: Floats, ticks: Ints, step: int, at: Floats, shift: float, turn: float
) -> tuple[Floats, Floats, Floats]:
    """The target, its past and the source, wherever all three are known."""
    rows, count, last = np.empty((3, len(ticks), target.shape[1])), 0, len(source) - 1
    for t in ticks:
        when = at[t] + turn + shift
        when -= last if turn and when >= last else 0
        if 0 <= when < last:
            before, total = int(when), 0.0
            for c in range(target.shape[1]):
                told = source[before, c] + (when - before) * (source[before + 1, c] - source[before, c])
                rows[0, count, c], rows[1, count, c], rows[2, count, c] = target[t, c], target[t - step, c], told
                total += target[t, c] + target[t - step, c] + told
            count += np.isfinite(total)
    return rows[0, :count], rows[1, :count], rows[2, :count]

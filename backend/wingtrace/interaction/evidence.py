"""Sets each partner's entropy against its stand-ins'.

Each stand-in gets the best of the same scales and lags as the partner does, which corrects for the search.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.interaction.continuous import gaussian_bits
from wingtrace.interaction.scoring import Scorer

Kraskov = Literal["none", "size", "test"]
"""What Kraskov's estimator is used for. The Gaussian test finds following in far fewer samples."""
_OTHER_LAG = 0.7
"""In standard deviations: the handicap of any lag but that to the same place."""
_SIZING_EVERY = 5


@dataclass(frozen=True)
class Flow:
    """One direction's, with a row for each pair. It is NaN for one that could not be tested."""

    p_value: float | None
    p: Floats
    z: Floats
    """How far its best score lies above those of its stand-ins, in their standard deviations."""
    bits: Floats
    """The transfer entropy above theirs, each step."""
    effect: tuple[float, float, float]
    """That of all the pairs, and its 95% interval."""
    lag: Floats
    """In ticks: where their turns are most alike. The entropy peaks sooner, as it favours fresh news."""
    at_once: Bools
    """Whether the two are most alike at the same moment."""
    reach: int
    profile: Floats
    """By lag: the pairs' mean entropy, and their stand-ins' mean and 95th percentile."""


@dataclass(frozen=True)
class _Scored:
    """One target's, by source, scale and lag."""

    scorer: Scorer
    n: int
    z: Floats
    correlation: Floats
    plain: Floats

    @property
    def own(self) -> int:
        return int(self.scorer.design.own[self.n])

    @property
    def draws(self) -> Ints:
        """Its partner first."""
        return np.append(self.own, self.scorer.design.draws[:, self.n])

    def bits(self, correlation: Floats) -> Floats:
        """Negative for turning away."""
        components = self.scorer.series[0][self.scorer.design.targets[0]].shape[1]
        return np.asarray(np.sign(correlation) * gaussian_bits(correlation, components))

    def error(self, scale: int, bits: float) -> float:
        """By how much a Gaussian entropy of this size varies from one such record to the next."""
        steps = self.scorer.windows[self.n].sum() / self.scorer.scales.reaches[scale]
        return float(np.sqrt((1 - 4.0 ** -max(bits, 0)) / steps) / np.log(2))

    def best(self, merits: Floats, scale: int, kraskov: Kraskov) -> tuple[Floats, Floats, float]:
        """Each source's highest score, and its entropy at its best lag of this `scale`; and the partner's best lag."""
        known, merits = np.isfinite(merits).any(axis=(1, 2)), np.nan_to_num(merits, nan=-np.inf)
        lags = merits[:, scale].argmax(axis=1)
        top, links = np.where(known, merits.max(axis=(1, 2)), np.nan), self.scorer.design.links[self.n]
        bits = self.bits(self.correlation[np.arange(len(merits)), scale, lags])
        if kraskov != "none":
            bits[:], every = np.nan, _SIZING_EVERY if kraskov == "size" and len(links) > 50 else 1
            for k in np.flatnonzero(known & (np.arange(len(merits)) % every == self.own % every)).tolist():
                bits[k] = self.scorer.kraskov(self.n, links[k], scale, lags[k])
            # Kraskov's has no sign, and knows nothing of what moves both at once.
            bits = np.where(self.correlation[np.arange(len(merits)), scale, lags] > 0, bits, np.minimum(bits, 0))
        alike = np.nan_to_num(self.plain[self.own, scale], nan=-1).argmax()
        return bits if kraskov == "test" else top, bits, self.scorer.lags(self.n)[alike]


def weigh(scorers: Sequence[Scorer], order: Ints, kraskov: Kraskov, progress: Callable[[float], None]) -> Flow:
    """`order` puts the scorers' targets back in that of the pairs."""
    scored, at_once = [], []
    for scorer in scorers:
        scores = scorer.scores()
        scored += [
            _Scored(scorer, n, _centred(z), scores.correlation[n], scores.plain[n]) for n, z in enumerate(scores.z)
        ]
        at_once += scores.at_once[np.arange(len(scores.z)), scorer.design.own].tolist()
    scored, scales = [scored[n] for n in order], scorers[0].scales
    handicap = np.append(0, np.full(len(scales.lags), _OTHER_LAG))
    totals = sum(np.nan_to_num(one.z)[one.draws] for one in scored)
    totals = np.nan_to_num((totals - np.mean(totals, axis=0)) / np.std(totals, axis=0) - handicap, nan=-np.inf)
    statistic, (scale, lag) = totals.max(axis=(1, 2)), divmod(int(totals[0].argmax()), len(handicap))
    spread = np.sqrt(np.nanmean(np.concatenate([np.delete(one.z, one.own, axis=0) for one in scored]) ** 2, axis=0))
    found = []
    for number, one in enumerate(scored):
        progress(number / len(scored))
        found.append(one.best(one.z / spread - handicap, scale, kraskov))
    best, amounts, lags = zip(*found, strict=True)
    if kraskov == "test":
        statistic = np.sum([np.nan_to_num(_centred(top))[one.draws] for one, top in zip(scored, best, strict=True)], 0)
    p, z = _ranked(*_apart(scored, best))
    amount, usual = _apart(scored, amounts)
    bits = amount - [theirs.mean() for theirs in usual]
    if kraskov == "none" and len(scored) > 2 and scorers[0].design.null != "shifted":
        effect = _at_one_lag(scored, scale, lag, np.quantile(statistic[1:], 0.975) + handicap[lag])
    else:
        own = [one.error(scale, one_bits) for one, one_bits in zip(scored, bits, strict=True)]
        effect = _mean_of(bits, np.hypot(own, [theirs.std() for theirs in usual]))
    drawn = np.nanmean([one.bits(one.correlation[:, scale])[one.draws] for one in scored], axis=0)
    return Flow(
        p_value=float((statistic >= statistic[0] - 1e-9).mean()) if np.isfinite(z).any() else None,
        p=p,
        z=z,
        bits=bits,
        effect=effect,
        lag=np.array(lags) + 0 * z,
        at_once=np.array(at_once)[order],
        reach=scales.reaches[scale],
        profile=np.array([drawn[0], np.nanmean(drawn[1:], axis=0), np.nanquantile(drawn[1:], 0.95, axis=0)]),
    )


def _ranked(own: Floats, others: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Each pair's p-value and z. With few stand-ins of its own, it is judged against those of all."""
    everyone = np.concatenate(others)
    nulls = [theirs if len(theirs) >= 60 else everyone for theirs in others]
    p = np.array([(1 + (theirs >= value).sum()) / (1 + len(theirs)) for value, theirs in zip(own, nulls, strict=True)])
    z = (own - [theirs.mean() for theirs in nulls]) / [theirs.std() for theirs in nulls]
    return p + 0 * z, z


def _at_one_lag(scored: Sequence[_Scored], scale: int, lag: int, errors: float) -> tuple[float, float, float]:
    """Short flights' own entropies are too wild to average, so their correlations are, as the test does.

    The interval is this many standard errors wide each way, which allows for the search.
    """
    own, others = _apart(scored, [np.arctanh(one.correlation[:, scale, lag].clip(-0.999, 0.999)) for one in scored])
    more = own - [theirs.mean() for theirs in others]
    more = more[np.isfinite(more)]
    half = errors * np.std(more, ddof=1) / np.sqrt(len(more))
    mean, low, high = np.nan_to_num(scored[0].bits(np.tanh(more.mean() + np.array([0, -half, half])))).tolist()
    return mean, low, high


def _mean_of(bits: Floats, spreads: Floats) -> tuple[float, float, float]:
    """The interval is across the pairs, or for one or two from their own standard errors."""
    known = np.isfinite(bits)
    bits, count = bits[known], max(int(known.sum()), 1)
    half = 1.96 * np.linalg.norm(spreads[known]) / count
    if count >= 3:
        half = stdtrit(count - 1, 0.975) * bits.std(ddof=1) / np.sqrt(count)
    mean = float(bits.sum() / count)
    return mean, mean - float(half), mean + float(half)


def _centred(values: Floats) -> Floats:
    """On the mean of all its sources, so that one which is missing can count as 0."""
    return np.asarray(values - np.nanmean(values, axis=0))


def _apart(scored: Sequence[_Scored], values: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """The partners' values, and each pair's stand-ins'. A pair with none has no value either."""
    others = [np.delete(own, one.own) for one, own in zip(scored, values, strict=True)]
    others = [theirs[np.isfinite(theirs)] for theirs in others]
    own = [own[one.own] if len(theirs) else np.nan for one, own, theirs in zip(scored, values, others, strict=True)]
    return np.array(own), others

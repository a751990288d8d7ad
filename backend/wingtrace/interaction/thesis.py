"""Orange's analysis as written (sections 2.3 and 2.4), and the three improvements that section 2.5 suggests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np
import polars as pl
lazy from scipy import stats

from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError
from wingtrace.interaction.discrete import binned, entropy_of, joint_counts
from wingtrace.interaction.party import Party
from wingtrace.interaction.records import Record
from wingtrace.interaction.series import Measure, local_motion, measure, spline_motion

MODALITIES = RF, FR, DELAYED, SHUFFLED = "RF", "FR", "FR with delay", "Shuffled"
CONTROLS = 1000
WINDOW_S = 0.2
_FEWEST_SAMPLES = 10
_MAP_TICKS = 3000


@dataclass(frozen=True)
class Counting:
    measure: Measure = "curvature"
    rate_hz: float = 40
    bins: int = 10
    binning: Literal["fixed", "adaptive"] = "fixed"
    dirichlet: float = 0
    seed: int = 0


@dataclass(frozen=True)
class Series:
    first: int
    """The number of its first sample, on a clock that all share."""
    values: np.ndarray


def shift_of(delay_s: float, rate_hz: float) -> int:
    """Eq. 2.7."""
    return int(delay_s * rate_hz + 0.5) + 1


class Smoothed:
    """Each animal's path after first-order LOWESS, from which a spline gives any measure at any rate."""

    def __init__(self, party: Party) -> None:
        self.party, self._motions = party, dict[tuple[Record, float, int | None], tuple[int, Floats]]()
        members = (one for pair in party.pairs for one in (pair.front, pair.rear))
        self._places = {one: local_motion(one.places, party.reach, order=1)[:, 0] for one in members}

    def motions(self) -> dict[Record, Floats]:
        return {one: spline_motion(places, np.arange(len(places)) + 0.0) for one, places in self._places.items()}

    def series(self, name: Measure, rate_hz: float, most_ticks: int | None = None) -> dict[Record, Series]:
        tick_s, found = self.party.tick_s, {}
        for record, places in self._places.items():
            if (key := (record, rate_hz, most_ticks)) not in self._motions:
                places, per_sample = places[:most_ticks], 1 / (rate_hz * tick_s)
                first, end = (
                    int(np.ceil(tick / per_sample - 1e-6)) for tick in (record.first, record.first + len(places))
                )
                self._motions[key] = first, spline_motion(places, np.arange(first, end) * per_sample - record.first)
            first, motion = self._motions[key]
            found[record] = Series(first, measure(motion, name, tick_s, self.party.up))
        return found


class Counted:
    def __init__(self, smoothed: Smoothed, counting: Counting, most_ticks: int | None = None) -> None:
        party, self.counting = smoothed.party, counting
        if counting.rate_hz * party.tick_s > 10:
            raise InputError(
                f"The paths have {1 / party.tick_s:.3g} positions a second, and `rate_hz` is "
                f"{counting.rate_hz:g}. Lower it."
            )
        self.pairs, self.measured = party.pairs, smoothed.series(counting.measure, counting.rate_hz, most_ticks)
        self.shifts = [shift_of(pair.delay * party.tick_s, counting.rate_hz) for pair in self.pairs]
        self.edges = _edges([one.values for one in self.measured.values()], counting)
        self._symbols = {
            record: replace(one, values=binned(one.values, self.edges)) for record, one in self.measured.items()
        }

    @property
    def outside(self) -> float:
        """The share of samples beyond the outer edges."""
        values = np.concatenate([one.values for one in self.measured.values()])
        return float(((values < self.edges[0]) | (values > self.edges[-1])).sum() / max(np.isfinite(values).sum(), 1))

    def entropy(self, source: Record, target: Record, shift: int) -> float:
        return self._bits(self._counts(source, target, shift))

    def modalities(self) -> pl.DataFrame:
        """pair, modality, shift and te_bits. A pair with too few samples in common has none."""
        rows = [
            (pair.name, name, n, self.entropy(*both, n))
            for pair, shift in zip(self.pairs, self.shifts, strict=True)
            for name, both, n in (
                (RF, (pair.rear, pair.front), 1),
                (FR, (pair.front, pair.rear), 1),
                (DELAYED, (pair.front, pair.rear), shift),
            )
        ]
        controls = [(None, SHUFFLED, n, self._bits(self._counts(a, b, n, apart=True))) for a, b, n in self._controls]
        schema = {"pair": pl.String, "modality": pl.String, "shift": pl.Int64, "te_bits": pl.Float64}
        return pl.DataFrame(rows + controls, schema, orient="row").drop_nans("te_bits")

    def pooled(self) -> tuple[float, Floats]:
        """With the pairs' counts added up; and the same with each rear animal given another's front one."""
        fronts, rng = [pair.front for pair in self.pairs], np.random.default_rng(self.counting.seed)

        def counts(front: int, rear: int) -> Floats:
            """The stand-in starts when the partner did."""
            pair = self.pairs[rear]
            source = replace(self._symbols[fronts[front]], first=self._symbols[pair.front].first)
            return self._joint(source, self._symbols[pair.rear], self.shifts[rear])

        own = np.arange(len(fronts))
        blocks = np.array_split(own, -(-len(own) // 24))
        known = {(a, b): counts(a, b) for block in blocks for a, b in product(block.tolist(), repeat=2)}
        orders = (np.concatenate([rng.permutation(block) for block in blocks]) for _ in range(CONTROLS))
        bits = [self._bits(np.sum([known[a, b] for b, a in enumerate(order)], axis=0)) for order in (own, *orders)]
        return bits[0], np.array(bits[1:])

    @cached_property
    def _controls(self) -> list[tuple[Record, Record, int]]:
        """A source and a target of different pairs, and a shift up to the largest of the pairs' own."""
        rng, both = np.random.default_rng(self.counting.seed), [(pair.front, pair.rear) for pair in self.pairs]
        drawn = rng.integers([len(both), len(both), 2, 2, max(self.shifts)], size=(4 * CONTROLS, 5)).tolist()
        strangers = [(both[a][i], both[b][j], n + 1) for a, b, i, j, n in drawn if not set(both[a]) & set(both[b])]
        return strangers[:CONTROLS]

    def _counts(self, source: Record, target: Record, shift: int, apart: bool = False) -> Floats:
        """Animals that flew `apart` are put to a common start."""
        one, other = self._symbols[source], self._symbols[target]
        return self._joint(replace(one, first=other.first) if apart else one, other, shift)

    def _joint(self, source: Series, target: Series, shift: int) -> Floats:
        return joint_counts(source.values, target.values, shift + source.first - target.first, len(self.edges) - 1)

    def _bits(self, counts: Floats) -> float:
        return entropy_of(counts, self.counting.dirichlet) if counts.sum() >= _FEWEST_SAMPLES else np.nan


def _edges(series: Sequence[Floats], counting: Counting) -> Floats:
    values = np.concatenate(series)
    if not len(values := values[np.isfinite(values)]):
        raise InputError("The paths are too short, or too still, to have this measure.")
    if counting.binning == "adaptive":  # equally full, and few enough for about five samples in each joint cell
        bins = np.clip(round((len(values) / len(series) / 5) ** (1 / 3)), 2, counting.bins)
        return np.asarray(np.quantile(values, np.linspace(0, 1, bins + 1)))
    if counting.measure == "curvature":
        return np.logspace(-1.3, 0.4, counting.bins + 1)
    return np.asarray(values.mean() + 2.5 * values.std() * np.linspace(-1, 1, counting.bins + 1))


def compare(modalities: pl.DataFrame) -> tuple[float | None, pl.DataFrame]:
    """The p-value of a one-way ANOVA, and Tukey and Kramer's test of each two modalities."""
    groups = {
        name: bits for name in MODALITIES if len(bits := modalities.filter(modality=name)["te_bits"].to_numpy()) > 1
    }
    rows: list[tuple[str, str, float, float, float, float]] = []
    anova = None
    if len(groups) > 1 and any(np.ptp(one) for one in groups.values()):
        anova, free = float(stats.f_oneway(*groups.values()).pvalue), sum(map(len, groups.values())) - len(groups)
        within = sum(len(one) * one.var() for one in groups.values()) / free
        ranges = stats.studentized_range(len(groups), free)
        critical = ranges.ppf(0.95)
        for (a, one), (b, other) in product(groups.items(), repeat=2):
            if (a == DELAYED != b) or (DELAYED not in (a, b) and MODALITIES.index(a) < MODALITIES.index(b)):
                more, error = one.mean() - other.mean(), np.sqrt(within / 2 * (1 / len(one) + 1 / len(other)))
                rows.append(
                    (a, b, more, more - critical * error, more + critical * error, ranges.sf(abs(more) / error))
                )
    numbers = dict.fromkeys(["difference_bits", "low_bits", "high_bits", "p_value"], pl.Float64)
    return anova, pl.DataFrame(rows, {"modality": pl.String, "against": pl.String} | numbers, orient="row")


def maps(smoothed: Smoothed, counting: Counting, bins: Sequence[int], pairs: Ints) -> pl.DataFrame:
    """Figure 2.7: pair, direction, bins, rate_hz, shift and te_bits. A long record gives only its start."""
    rates, rows = counting.rate_hz * np.linspace(0.25, 1.5, 11), []
    for rate, count in product(rates[rates * smoothed.party.tick_s <= 10].tolist(), bins):
        counted = Counted(smoothed, replace(counting, rate_hz=rate, bins=count), _MAP_TICKS)
        longest = round(1.5 * np.max(counted.shifts) * rates[-1] / rate)
        for pair, shift in product((counted.pairs[n] for n in pairs), range(1, longest + 1, longest // 100 + 1)):
            for way, both in ((FR, (pair.front, pair.rear)), (RF, (pair.rear, pair.front))):
                rows.append((pair.name, way, count, rate, shift, counted.entropy(*both, shift)))
    return pl.DataFrame(rows, ["pair", "direction", "bins", "rate_hz", "shift", "te_bits"], orient="row").drop_nans()

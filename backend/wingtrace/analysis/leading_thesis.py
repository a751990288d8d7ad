"""`leadership` with method=orange, put into words, tables and the thesis's figures."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from wingtrace.analysis import leading_figures as figures
from wingtrace.analysis.catalogue.leadership import LeadershipParameters
from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.figures import count
from wingtrace.errors import InputError
from wingtrace.interaction.party import Party
from wingtrace.interaction.series import MEASURES, Measure
from wingtrace.interaction.thesis import DELAYED, FR, RF, SHUFFLED, Counted, Counting, Smoothed, compare, maps

_MAPPED_PAIRS = 20
_LONG_SAMPLES = 1000


def by_thesis(party: Party, smoothed: Smoothed, parameters: LeadershipParameters, shown: int) -> Result:
    settings = parameters.model_dump(include={"rate_hz", "bins", "binning", "dirichlet", "seed"})
    counting = Counting(parameters.measure or "curvature", **settings)
    counted = Counted(smoothed, counting)
    if counted.outside > 0.7:
        raise InputError(
            f"{counted.outside:.0%} of the curvature lies outside the thesis's bins, which are for bats and in metres. "
            "Set binning=adaptive for other animals; or check the paths' unit and `window_s`."
        )
    modalities = counted.modalities()
    anova, comparisons = compare(modalities)
    headline, summary = (_pooled if parameters.pooled else _tested)(counted, comparisons)
    mapped = np.union1d(np.arange(min(len(party.pairs), _MAPPED_PAIRS)), [shown])
    others = [bins for bins in (counting.bins - 1, counting.bins + 1) if bins > 1 and counting.binning == "fixed"]
    table = pl.concat(
        [maps(smoothed, counting, [counting.bins], mapped), maps(smoothed, counting, others, np.array([shown]))],
        how="diagonal_relaxed",
    )
    notes = ["The shuffled controls do not allow for the shape of the place. The default method does."]
    if np.median([len(one.values) for one in counted.measured.values()]) < _LONG_SAMPLES and not parameters.pooled:
        notes.append(
            "On series this short, counting finds entropy where there is none. Only its excess means anything."
        )
    return Result(
        headline=headline,
        summary=summary | {"anova_p_value": anova, "bins": len(counted.edges) - 1},
        tables={"pairs": _evidence(counted, modalities, summary["p_value"]), "modalities": modalities}
        | {"comparisons": comparisons, "maps": table},
        figures=_figures(smoothed, counted, modalities, table, shown),
        notes=notes,
    )


def _tested(counted: Counted, comparisons: pl.DataFrame) -> tuple[str, dict[str, Any]]:
    pairs, rows = count(len(counted.pairs), "pair"), comparisons.filter(modality=DELAYED, against=SHUFFLED)
    if rows.is_empty():
        return (
            f"No test is possible with {pairs}: it needs two with no animal in common, and ten samples of each at "
            f"`rate_hz`.",
            {"p_value": None},
        )
    bits, low, high, p = rows.row(0)[2:]
    p = p if bits > 0 else 1.0
    return (
        f"By the thesis's test, {pairs} give {'evidence' if p < 0.05 else 'no evidence'} that the rear animals follow "
        f"the front ones: with the delay, {bits:.2f} bits above shuffled controls (95% interval {low:.2f} to "
        f"{high:.2f}, {figures.p_text(p)})."
    ), {"p_value": p, "te_bits": bits, "low_bits": low, "high_bits": high}


def _pooled(counted: Counted, comparisons: pl.DataFrame) -> tuple[str, dict[str, Any]]:
    pairs, (own, drawn) = count(len(counted.pairs), "pair"), counted.pooled()
    if len(counted.pairs) < 4 or np.isnan(own):
        return f"No test is possible with {pairs}: pooling needs four to re-pair.", {"p_value": None}
    bits, p = own - float(drawn.mean()), float((1 + (drawn >= own - 1e-12).sum()) / (1 + len(drawn)))
    low, high = bits - 1.96 * float(drawn.std()), bits + 1.96 * float(drawn.std())
    return (
        f"Pooled, {pairs} give {'evidence' if p < 0.05 else 'no evidence'} that the rear animals follow the front "
        f"ones: {bits:.2f} bits above re-paired animals (95% interval {low:.2f} to {high:.2f}, {figures.p_text(p)})."
    ), {"p_value": p, "te_bits": bits, "low_bits": low, "high_bits": high}


def _evidence(counted: Counted, modalities: pl.DataFrame, p_value: float | None) -> pl.DataFrame:
    """A pair's p-value is its rank among the controls. The thesis names no leaders, so that needs its test too."""
    controls = modalities.filter(modality=SHUFFLED)["te_bits"].to_numpy()
    bits = {(pair, modality): value for pair, modality, _, value in modalities.iter_rows()}
    columns: dict[str, Any] = {"shift": counted.shifts}
    for prefix, modality, shifts in (("", DELAYED, counted.shifts), ("reverse_", RF, [1] * len(counted.pairs))):
        own = np.array([bits.get((pair.name, modality), np.nan) if len(controls) else np.nan for pair in counted.pairs])
        columns[f"{prefix}te_bits"] = own - controls.sum() / max(len(controls), 1)
        columns[f"{prefix}p_value"] = (1 + (controls >= own[:, None]).sum(axis=1)) / (1 + len(controls)) + 0 * own
        columns[f"{prefix}lag_s"] = np.divide(shifts, counted.counting.rate_hz)
    leads = (pl.col("p_value") < 0.05) & pl.lit((1 if p_value is None else p_value) < 0.05)
    return pl.DataFrame(columns).with_columns(front_leads=pl.when(leads).then(True))


def _figures(
    smoothed: Smoothed, counted: Counted, modalities: pl.DataFrame, table: pl.DataFrame, shown: int
) -> list[Figure]:
    counting, party, pair = counted.counting, smoothed.party, counted.pairs[shown]
    both = {
        role: (party.start_s + (one.first + np.arange(len(one.values))) / counting.rate_hz, one.values)
        for role, one in (("front", counted.measured[pair.front]), ("rear", counted.measured[pair.rear]))
    }
    shifts = np.unique(np.linspace(1, 2 * counted.shifts[shown] + 5, 100).astype(int))
    by_shift = pl.DataFrame(
        {"shift": shifts, "te_bits": [counted.entropy(pair.front, pair.rear, n) for n in shifts.tolist()]}
    )
    others: list[Measure] = [name for name in ("tangential", "acceleration") if name != counting.measure]
    sensitivity = [
        Counted(smoothed, replace(counting, bins=bins)).modalities().with_columns(bins=bins)
        for bins in range(max(counting.bins - 2, 2), counting.bins + 3)
    ]
    delay_s, own = pair.delay * party.tick_s, table.filter(pair=pair.name)
    return [
        figures.modalities(modalities, counting.measure),
        figures.series(
            pair.name, both, MEASURES[counting.measure], party.start_s + pair.first * party.tick_s, 600 * party.tick_s
        ),
        figures.by_shift(pair.name, by_shift.drop_nans(), counted.shifts[shown]),
        figures.by_bins(pl.concat(sensitivity)),
        *(figures.modalities(Counted(smoothed, replace(counting, measure=name)).modalities(), name) for name in others),
        *(
            figures.entropy_map(own.filter(direction=way, bins=bins), own["te_bits"], delay_s if way == FR else None)
            for bins in own["bins"].unique().sort()
            for way in (FR, RF)
            if len(own.filter(direction=way, bins=bins))
        ),
    ]

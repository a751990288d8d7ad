"""The work of `leadership`."""

from dataclasses import replace

import numpy as np
import polars as pl
from pyproj import Proj

from wingtrace.analysis import leading_figures as figures
from wingtrace.analysis.catalogue.leadership import LeadershipParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import count
from wingtrace.analysis.leading_default import by_default
from wingtrace.analysis.leading_thesis import by_thesis
from wingtrace.arrays import SECOND, Bools, Floats, bounds_of, from_micros
from wingtrace.errors import InputError, listed
from wingtrace.interaction import thesis
from wingtrace.interaction.network import heading_delay, network, ranks
from wingtrace.interaction.pairs import Pair, Rule
from wingtrace.interaction.party import Party
from wingtrace.interaction.records import Record
from wingtrace.interaction.series import MEASURES, measure
from wingtrace.trajectory.paths import Paths
from wingtrace.trajectory.stays import stay_runs
from wingtrace.vision.paths import joined

_TRACKS_WITHIN_M, _REST_MINUTES = 200, 10
_THESIS_ONLY = ("rate_hz", "bins", "binning", "dirichlet", "pooled")
_DEFAULT_ONLY = ("estimator", "open_space", "longest_lag_s")
_EVIDENCE = ("te_bits", "p_value", "lag_s", "reverse_te_bits", "reverse_p_value", "reverse_lag_s")


def run_leadership(parameters: LeadershipParameters, context: Context) -> Result:
    is_thesis = parameters.method == "orange"
    _check(parameters, _DEFAULT_ONLY if is_thesis else _THESIS_ONLY)
    paths = _pooled(parameters, context) if parameters.paths else _flat(parameters, context)
    rule = Rule(
        parameters.min_frames,
        parameters.alone,
        parameters.within_m or (_TRACKS_WITHIN_M if parameters.tracks else None),
    )
    party = Party.of(
        paths, rule, parameters.pairs, parameters.window_s or (thesis.WINDOW_S if is_thesis else None), is_thesis
    )
    shown = _shown(party, parameters.show_pair)
    if is_thesis:
        smoothed = thesis.Smoothed(party)
        found, motions = by_thesis(party, smoothed, parameters, shown), smoothed.motions()
    else:
        found, motions = by_default(party, parameters, shown, context.progress), party.motions
    pairs = _pairs_table(party, found.tables["pairs"])
    edges = network(pairs)
    tables = {"pairs": pairs, "network": edges, "ranks": ranks(pairs, edges), "series": _series_table(party, motions)}
    in_groups = tables["ranks"]["pairs"].max() != 1 and not any(pair.front.group == pair.name for pair in party.pairs)
    notes = [f"{count(n, 'possible pair')} left out, as the two {reason}." for reason, n in party.removed.items()]
    if in_groups and len(edges):
        top = tables["ranks"].row(0, named=True)
        lead = f"{top['path']} heads the group: it leads {top['leads']} and follows {top['follows']}. "
        found = replace(found, headline=lead * (len(edges) > len(pairs) / 2) + found.headline)
        notes.append("Some animals are in several pairs. One that leads another may do so through a third.")
    return replace(
        found,
        summary={"pairs": len(pairs), "leaders": len(edges)} | found.summary | {"up": party.up.tolist()},
        tables=tables | {name: table for name, table in found.tables.items() if name != "pairs"},
        figures=figures.network(tables["ranks"], edges) * in_groups + found.figures,
        notes=found.notes + notes,
    )


def _check(parameters: LeadershipParameters, unused: tuple[str, ...]) -> None:
    if bool(parameters.paths) == bool(parameters.tracks):
        raise InputError("Give either `paths` or `tracks`.")
    if parameters.more_paths and parameters.tracks:
        raise InputError("`more_paths` are pooled with `paths`. Leave them out for tracks.")
    if given := [
        name for name in unused if getattr(parameters, name) != LeadershipParameters.model_fields[name].default
    ]:
        raise InputError(
            f"method={parameters.method} does not use {listed(given)}. Leave that out, or change the method."
        )


def _pooled(parameters: LeadershipParameters, context: Context) -> pl.DataFrame:
    """The same data given twice count once."""
    ids = {context.inputs[id].fingerprint: id for id in (parameters.paths or "", *parameters.more_paths)}.values()
    named = [(context.inputs[id].name, context.paths(id)) for id in ids]
    if len(named) == 1:
        return named[0][1].table
    if len({paths.up for _, paths in named}) > 1:
        raise InputError("A stereo pair's paths have other axes than the rest. Pool only paths that were made alike.")
    pooled = joined([(name, paths.table) for name, paths in named], apart=True)
    context.notes += [f"{len(named)} sets of paths are pooled. Each flight must be in only one.", *pooled.notes]
    return pooled.table


def _flat(parameters: LeadershipParameters, context: Context) -> pl.DataFrame:
    """Tracks as paths, in metres east and north of their middle."""
    tracks = Paths(context.tracks(parameters.tracks or "").fixes)
    west, south, east, north = bounds_of(tracks.lon, tracks.lat)
    x, y = Proj(proj="aeqd", lon_0=(west + east) / 2, lat_0=(south + north) / 2, ellps="WGS84")(tracks.lon, tracks.lat)
    start = int(tracks.time.min())
    context.notes.append(f"Times are seconds from {from_micros(start):%Y-%m-%d %H:%M:%S} UTC. Height is not used.")
    table = tracks.table.select(pl.col("individual").cast(pl.String).alias("path"), pl.col("^pair$"))
    table = table.with_columns(time_s=(tracks.time - start) / SECOND, x=x, y=y)
    return table.filter(_under_way(tracks, parameters.rest_m, context)) if parameters.rest_m else table


def _under_way(tracks: Paths, rest_m: float, context: Context) -> Bools:
    """Neighbours at rest would be pairs, and leave by the same way, which passes for following."""
    first, last, _ = stay_runs(tracks, rest_m, _REST_MINUTES)
    ends = len(tracks.time) + 1
    resting = np.cumsum(np.bincount(first, minlength=ends) - np.bincount(last + 1, minlength=ends))[:-1] > 0
    rule = f"within {rest_m:g} m for {_REST_MINUTES} minutes or more. For slow animals, lower `rest_m`."
    if resting.any() and (~resting).sum() < 2 * len(tracks.names):
        raise InputError(f"The animals never move: they stay {rule}")
    if resting.any():
        context.notes.append(f"{count(int(resting.sum()), 'fix', 'fixes')} at rest left out: those {rule}")
    return np.asarray(~resting)


def _shown(party: Party, name: str | None) -> int:
    names = [pair.name for pair in party.pairs]
    if name is not None and name not in names:
        raise InputError(f"There is no pair '{name}'. The pairs are: {listed(names)}.")
    return names.index(name) if name else 0


def _pairs_table(party: Party, evidence: pl.DataFrame) -> pl.DataFrame:
    """Table 2.1, beside what the method found: `front_leads`, which is null if neither does, and any of _EVIDENCE."""

    def row(pair: Pair) -> dict[str, object]:
        longest = int(min(max(2 * pair.delay, 8 * party.reach, 20), len(pair.rear.places)))
        delay_s, cosine = heading_delay(pair, party, longest)
        return {
            "pair": pair.name,
            "front": pair.front.name,
            "rear": pair.rear.name,
            "delay_s": pair.delay * party.tick_s,
            "type": "turn back" if pair.turns_back else "straight through",
            "start_s": party.start_s + (pair.first + pair.together.argmax()) * party.tick_s,
            "frames": int(pair.together.sum()),
            "front_speed_ms": pair.speeds[0] / party.tick_s,
            "rear_speed_ms": pair.speeds[1] / party.tick_s,
            "separation_m": pair.separation_m,
            "heading_delay_s": delay_s,
            "heading_cosine": cosine,
        }

    unsure = dict.fromkeys(["heading_delay_s", "heading_cosine"], pl.Float64)
    table = pl.DataFrame(list(map(row, party.pairs)), schema_overrides=unsure).hstack(evidence).fill_nan(None)
    table = table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _EVIDENCE if name not in table.columns)
    leader = pl.when("front_leads").then("front").when(~pl.col("front_leads")).then("rear")
    first = "pair", "front", "rear", "delay_s"
    return table.select(*first, leader.alias("leader"), *_EVIDENCE, pl.exclude(*first, *_EVIDENCE, "front_leads"))


def _series_table(party: Party, motions: dict[Record, Floats]) -> pl.DataFrame:
    parts = []
    for pair in party.pairs:
        for role, record in (("front", pair.front), ("rear", pair.rear)):
            ticks = np.flatnonzero(pair.window(record, max(round(3 * pair.delay), 60)) & record.seen)
            motion = motions[record][ticks]
            columns = {"pair": pair.name, "path": record.name, "role": role}
            numbers = {"time_s": party.start_s + (record.first + ticks) * party.tick_s}
            numbers |= dict(zip("xyz", motion[:, 0].T, strict=False))
            numbers |= {column: measure(motion, name, party.tick_s, party.up) for name, column in MEASURES.items()}
            parts.append(pl.DataFrame(columns | numbers))
    return pl.concat(parts).drop_nans("x").fill_nan(None)

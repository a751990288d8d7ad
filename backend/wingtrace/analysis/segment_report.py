"""The tables and figures of `segment`."""

from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace.analysis import scoring_figures
from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.explorer import explorer, routes_of
from wingtrace.analysis.figures import figure, group_colour, lasting, number
from wingtrace.arrays import HOUR, Floats, Ints
from wingtrace.sequence import hmm
from wingtrace.sequence.states import agreement
from wingtrace.sequence.steps import Steps
from wingtrace.trajectory.units import Units

METHODS = {"hmm": "The hidden Markov model", "network": "The network"}


def headline(about: pl.DataFrame, interval: int) -> str:
    found = (
        f"{row['state']} at {row['mean_speed_ms']:.2g} m/s for {row['share']:.0%} of the time"
        for row in about.filter(method="hmm").rows(named=True)
    )
    return f"In steps of {lasting(interval)}, the hidden Markov model finds {', '.join(found)}."


def time_budget(individual: pl.Series, states: dict[str, pl.Series], interval: int) -> pl.DataFrame:
    timed = pl.DataFrame({"individual": individual} | states)
    timed = timed.unpivot(index="individual", variable_name="method", value_name="state")
    return timed.group_by(pl.all()).agg(hours=pl.len() * (interval / HOUR)).sort(pl.all())


def steps_explorer(
    units: Units, steps: Steps, shown: Ints, states: dict[str, pl.Series], views: pl.DataFrame
) -> dict[str, bytes]:
    rows = np.flatnonzero(~steps.first)[shown]
    marks = pl.DataFrame(
        {"lon": steps.place[rows, 0], "lat": steps.place[rows, 1], "routes": steps.unit[rows, None].tolist()}
    )
    marks = marks.with_columns(
        *views,
        name=units.names.gather(steps.unit[rows]),
        note=pl.Series([f"at {one:.2g} m/s" for one in steps.speed[rows]]),
    )
    sets = [marks.with_columns(colour=own.gather(shown), set=pl.lit(METHODS[method])) for method, own in states.items()]
    return explorer("step", pl.concat(sets), routes_of(units), f"{len(shown):,} steps, drawn at random")


def hmm_table(fitted: hmm.Hmm, order: Ints, names: pl.Series) -> pl.DataFrame:
    columns = {
        "step_mean_m": fitted.mean,
        "step_sd_m": fitted.mean / np.sqrt(fitted.shape),
        "turn_left_deg": np.degrees(fitted.turn),
        "concentration": fitted.concentration,
        "still": fitted.still.round(9),
    } | {f"to_state_{n + 1}": fitted.transitions[:, state] for n, state in enumerate(order)}
    return pl.DataFrame(columns)[order].select(names.alias("state"), pl.all())


def state_figures(method: str, state: pl.Series, speed: Floats, turn: Floats) -> list[Figure]:
    def shares(values: Floats, span: tuple[float, float], axis: str) -> Figure:
        parts = []
        for name in state.unique().sort():
            counts, edges = np.histogram(values[(state == name).to_numpy()], 30, span)
            parts.append(
                pl.DataFrame(
                    {"x": (edges[1:] + edges[:-1]) / 2, "share": counts / max(int(counts.sum()), 1), "state": name}
                )
            )
        y = number("share", "Share of the state's steps", axis={"format": "%"})
        return figure(
            f"{method}: {axis.partition(' (')[0].lower()}",
            pl.concat(parts),
            {"type": "line", "tooltip": True},
            x=number("x", axis),
            y=y,
            color=group_colour("state"),
        )

    return [
        shares(speed, (0, float(np.quantile(speed, 0.999))), "Speed (m/s)"),
        shares(np.degrees(turn), (-180, 180), "Turns (degrees to the left)"),
    ]


def compared(result: Result, states: dict[str, pl.Series], truth: pl.Series) -> Result:
    found = {method: agreement(own, truth) for method, own in states.items()}
    told = " and ".join(
        f"{scores['accuracy']:.1%} by {METHODS[method].lower().replace('markov', 'Markov')}"
        for method, (_, scores) in found.items()
    )
    return replace(
        result,
        headline=f"{result.headline} With each state read as its commonest label, the share of the labelled positions "
        f"that are right is {told}, against {found['hmm'][1]['majority_accuracy']:.1%} for always naming the "
        "commonest.",
        summary=result.summary | {method: scores for method, (_, scores) in found.items()},
        tables=result.tables
        | {
            "agreement": pl.concat(
                counts.select(pl.lit(method).alias("method"), pl.all()) for method, (counts, _) in found.items()
            )
        },
        figures=result.figures
        + [
            scoring_figures.confusion(counts, "positions", METHODS[method], "State")
            for method, (counts, _) in found.items()
        ],
    )

"""The tables and figures of `segment`."""

from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace.analysis import scoring_figures
from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.figures import figure, group_colour, number
from wingtrace.arrays import Floats, Ints
from wingtrace.sequence import hmm
from wingtrace.sequence.states import agreement

METHODS = {"hmm": "The hidden Markov model", "network": "The network"}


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
                pl.DataFrame({"x": (edges[1:] + edges[:-1]) / 2, "share": counts / max(counts.sum(), 1), "state": name})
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

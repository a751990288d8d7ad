"""What the page of a movement model says and shows."""

import numpy as np
import polars as pl

from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.figures import LINE, count, distance, figure, group_colour, lasting, number
from wingtrace.arrays import SECOND, Floats
from wingtrace.sequence.assessing import MODEL, Assessment
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.training import Record


def assessed(
    found: Assessment, record: Record, options: NetworkOptions, interval: int, held: str, animals: int
) -> Result:
    errors = found.errors.select("method", "steps", ahead_s=pl.col("steps") * (interval / SECOND), score_m="score_m")
    horizon = errors["steps"][-1]
    last, first = (dict(errors.filter(steps=steps)["method", "score_m"].rows()) for steps in (horizon, 1))
    others = ", ".join(f"{distance(score)} for {method}" for method, score in last.items() if method != MODEL)
    work = "reconstructions of {} miss by" if options.kind == "autoencoder" else "forecasts {} ahead score"
    worse = [method for method in found.unbeaten if last[method] <= last[MODEL]]
    verdict = f"It is {'no' if worse else 'not clearly'} better than {', nor than '.join(worse or found.unbeaten)}."
    verdict = verdict if found.unbeaten else "It beats the simple baselines."
    tested = count(animals, "held-out animal") if held == "animals" else f"the held-out {held}"
    scored = f"its {work.format(lasting(horizon * interval))} {distance(last[MODEL])}"
    headline = f"{verdict} On {tested}, {scored}, against {others}."
    if found.coverage:
        headline += f" Its 90% regions held the truth {found.coverage[90]:.0%} of the time"
        headline += ", so they are too narrow." if found.coverage[90] < 0.8 else "."
    figures = [losses(record, options)]
    if first and horizon > 1:
        ahead, score = number("ahead_s", "Seconds ahead"), number("score_m", "Score (m); lower is better")
        if horizon * interval > 300 * SECOND:
            ahead = number("minutes", "Minutes ahead")
        rows = errors.with_columns(minutes=pl.col("ahead_s") / 60)
        figures.append(
            figure(f"Forecasts of held-out {held}", rows, LINE, 180, x=ahead, y=score, color=_below("method"))
        )
    return Result(
        headline=headline,
        summary={
            "beats_baselines": not found.unbeaten,
            "score_m": last,
            "one_step_score_m": first,
            "horizon_s": horizon * interval / SECOND,
            "coverage": {f"{percent}%": share for percent, share in found.coverage.items()},
            "moments": found.moments,
            "held_out": held,
            "interval_s": interval / SECOND,
            "steps": record.steps,
            "best_step": record.best_step,
            "seconds": record.seconds,
            "stopped_early": record.settled,
        },
        tables={"errors": errors, "losses": _losses(record)},
        figures=figures,
    )


def losses(record: Record, options: NetworkOptions) -> Figure:
    rows = _losses(record).unpivot(index="step", variable_name="animals", value_name="loss")
    rows = rows.with_columns(pl.col("animals").str.replace("_", " "))
    title = "Negative log likelihood" if options.kind == "mixture" else "Squared error (usual steps)"
    x, y = number("step", "Training step", axis={"format": ",d"}), number("loss", title, scale={"zero": False})
    return figure("Loss", rows, LINE | {"point": len(rows) < 40}, 180, x=x, y=y, color=_below("animals"))


def lacking(weather: dict[str, Floats], of: str) -> list[str]:
    shares = {
        name.replace("wind_east_ms", "the wind"): np.isnan(values).mean()
        for name, values in weather.items()
        if name != "wind_north_ms"
    }
    return [
        f"The grids lack {name} at {share:.0%} of the {of}, where it does without."
        for name, share in shares.items()
        if share >= 0.01
    ]


def _losses(record: Record) -> pl.DataFrame:
    return pl.DataFrame(record.losses, ["step", "training", "held_out"], orient="row")


def _below(field: str) -> dict[str, object]:
    return group_colour(field) | {"sort": None, "legend": {"orient": "bottom", "columns": 2}}

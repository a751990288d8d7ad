from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, input_of
from wingtrace.analysis.movement_parameters import Interval, MovementParameters
from wingtrace.fields import EXPERT, GROUP_COLUMN
from wingtrace.sequence.options import NetworkOptions
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.movement_training import train


class _Inputs(MovementParameters):
    max_minutes: float = Field(
        5, gt=0, le=10_000, title="Train for (minutes)", description="It stops sooner once it learns no more."
    )
    by: str | None = Field(
        None,
        title="Tell it",
        description="An attribute such as sex, for `simulate` to vary.",
        json_schema_extra=GROUP_COLUMN,
    )
    grids: list[str] = Field(
        [],
        description="Weather to learn from, such as the wind. Forecasts then need it too.",
        json_schema_extra=input_of("grid"),
    )
    steps: int | None = Field(
        None,
        ge=1,
        le=10**8,
        description="Train for so many steps, whatever the time, to repeat a run.",
        json_schema_extra=EXPERT,
    )
    interval_s: Interval = None
    search: int = Field(
        0,
        ge=0,
        le=200,
        description="Also train with so many random settings, each for as long, and keep the best.",
        json_schema_extra=EXPERT,
    )
    stationary_ms: float | None = Field(
        None,
        gt=0,
        le=1000,
        title="Stationary below (m/s)",
        description="For the figures of `simulate`. Default: 2.5, or less for slow animals.",
        json_schema_extra=EXPERT,
    )


class TrainMovementParameters(NetworkOptions, _Inputs):
    pass


def run(parameters: TrainMovementParameters, context: Context) -> Result:
    return train(parameters, context)


ANALYSIS = Analysis(
    name="train-movement",
    question="Learn how they move",
    description="Trains a recurrent network for forecasts, simulated trips and segments, and tests it against simple "
    "baselines on animals that it has not seen.",
    parameters=TrainMovementParameters,
    tables={
        "errors": "method, steps, ahead_s and score_m on held-out animals: the energy score, which for a single guess "
        "is its mean miss. One step ahead, the model has been told every true step; further ahead it runs free.",
        "losses": "step, and the loss on the training and on the held-out animals.",
        "split": "individual, and its part: learned from, stopped by or tested on.",
        "trials": "With `search`: each trial's settings, steps and held-out loss.",
    },
    run=run,
    order=410,
)

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, model_of
from wingtrace.analysis.movement_parameters import ModelGrids, Moment, MovementParameters
from wingtrace.fields import EXPERT, INDIVIDUALS, Seed
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.forecasting import forecast


class ForecastParameters(MovementParameters):
    model: str = Field(description="A model of how they move.", json_schema_extra=model_of("train-movement"))
    minutes: float | None = Field(
        None, gt=0, le=1e7, description="How far ahead. Default: as far as the model was tested, usually an hour."
    )
    at: Moment | None = Field(
        None, title="From", description="A time such as 2024-09-02T06:00Z. Default: each animal's last fix."
    )
    individuals: list[str] = Field(
        [], description="Default: all that were tracked then.", json_schema_extra=INDIVIDUALS
    )
    samples: int = Field(200, ge=1, le=100_000, description="The futures to draw for each.")
    grids: ModelGrids = Field([])
    at_s: float | None = Field(
        None,
        ge=-1e11,
        le=1e11,
        title="From (s)",
        description="The time to start from, for paths.",
        json_schema_extra=EXPERT,
    )
    seconds: float | None = Field(None, ge=1e-3, le=1e9, description="In place of `minutes`.", json_schema_extra=EXPERT)
    seed: Seed = 0


def run(parameters: ForecastParameters, context: Context) -> Result:
    return forecast(parameters, context)


ANALYSIS = Analysis(
    name="forecast",
    question="Where will they be?",
    description="Draws a fan of futures from any moment, with the regions that hold 50% and 90% of them, beside what "
    "the animal really did.",
    parameters=ForecastParameters,
    tables={
        "forecasts": "For each individual: start, end, the steps of history that it had, and the futures' median "
        "distance from the start. If the track goes on: how far the real end was, the energy score, and the narrowest "
        "region that holds it.",
        "regions": "individual, percent, area_km2 and geometry of the regions, at the end. They take tracks, and 30 "
        "samples.",
        "samples": "individual, sample, time, lon and lat of the simulated futures; or path, sample, time_s, x, y and "
        "z.",
    },
    run=run,
    order=420,
)

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, input_of, model_of
from wingtrace.analysis.movement_parameters import ModelGrids, Moment, MovementParameters
from wingtrace.fields import EXPERT, Seed
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.simulating import simulate


class SimulateParameters(MovementParameters):
    tracks: str | None = Field(
        None,
        title="Go on from",
        description="Prime each trip with one of these tracks. Default: start afresh where the real ones did.",
        json_schema_extra=input_of("tracks", expert=True),
    )
    model: str = Field(description="A model of how they move.", json_schema_extra=model_of("train-movement"))
    count: int = Field(100, ge=1, le=10_000, description="The trips to simulate.")
    like: str | None = Field(
        None, description="A value of the attribute that the model was told, such as male. Default: the real mix."
    )
    hours: float | None = Field(None, gt=0, le=1e6, description="Each one's length. Default: as long as the real ones.")
    through: list[str] = Field(
        [],
        max_length=50,
        description="Places to pass in turn, each as longitude and latitude: 139.5 41.2. It takes a model with "
        "`cells`.",
    )
    grids: ModelGrids = Field([])
    start: Moment | None = Field(
        None, description="When they all set out. Default: when the real ones did.", json_schema_extra=EXPERT
    )
    seed: Seed = 0


def run(parameters: SimulateParameters, context: Context) -> Result:
    return simulate(parameters, context)


ANALYSIS = Analysis(
    name="simulate",
    question="What does a typical trip look like?",
    description="Simulates trips from a model, for any sex or through given places, and holds their speeds against "
    "the real ones.",
    parameters=SimulateParameters,
    tables={
        "simulated": "The simulated fixes or paths. Each has a name that starts with 'simulated', and a column that "
        "says so.",
        "comparison": "measure, real, simulated and their ratio: means over the tracks, at the model's interval.",
        "habits": "Each simulated track's steps, mean_speed_ms, speed_sd_ms and stationary_share; with `through`, also "
        "how many of those places it reached in turn.",
    },
    run=run,
    order=430,
)

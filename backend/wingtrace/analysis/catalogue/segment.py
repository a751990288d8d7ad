from typing import Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, model_of
from wingtrace.analysis.movement_parameters import Interval, MovementParameters
from wingtrace.analysis.place_parameters import Unlabelled
from wingtrace.fields import EXPERT, GROUP_COLUMN, Seed
from wingtrace.mining.options import UNLABELLED
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.segmenting import segment


class SegmentParameters(MovementParameters):
    states: int = Field(3, ge=2, le=12, description="How many to tell apart.")
    model: str | None = Field(
        None,
        description="Also cluster this network's hidden states, beside the hidden Markov model.",
        json_schema_extra=model_of("train-movement"),
    )
    truth: str | None = Field(
        None, title="Compare with", description="A column of known behaviour.", json_schema_extra=GROUP_COLUMN
    )
    unlabelled: Unlabelled = Field([*UNLABELLED, "-1"])
    interval_s: Interval = None
    view: Literal["pca", "tsne"] = Field(
        "pca", description="Where k-means clusters the hidden states.", json_schema_extra=EXPERT
    )
    seed: Seed = 0


def run(parameters: SegmentParameters, context: Context) -> Result:
    return segment(parameters, context)


ANALYSIS = Analysis(
    name="segment",
    question="What were they doing?",
    description="Splits the tracks into states with no labels: by a hidden Markov model of steps and turns, and by a "
    "network's hidden states.",
    parameters=SegmentParameters,
    tables={
        "states": "method, state, its share of the time, its speed and turning, and its mean bout. State 1 is the "
        "slowest.",
        "fixes": "The fixes or paths, with hmm_state, hmm_probability and, with a model, network_state.",
        "budget": "individual, method, state and hours.",
        "hmm": "Each state's gamma steps, von Mises turns, chance of standing still, and chance of going to each "
        "state.",
        "agreement": "With `truth`: method, actual, predicted and positions.",
    },
    run=run,
    order=240,
)

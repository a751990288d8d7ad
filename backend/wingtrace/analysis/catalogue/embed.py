from typing import Annotated

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result
from wingtrace.analysis.place_parameters import PlaceParameters
from wingtrace.fields import EXPERT
from wingtrace.mining.options import EmbeddingOptions
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.embedding import run_embed


class EmbedParameters(EmbeddingOptions, PlaceParameters):
    sweep: bool = Field(False, description="Also try other dimensions and windows, and score each on held-out animals.")
    sweep_dimensions: list[Annotated[int, Field(ge=2, le=512)]] = Field(
        [16, 32, 64, 128], min_length=1, max_length=8, description="The dimensions to try.", json_schema_extra=EXPERT
    )
    sweep_windows: list[Annotated[int, Field(ge=1, le=100)]] = Field(
        [1, 4, 8, 16], min_length=1, max_length=8, description="The windows to try.", json_schema_extra=EXPERT
    )


def run(parameters: EmbedParameters, context: Context) -> Result:
    return run_embed(parameters, context)


ANALYSIS = Analysis(
    name="embed",
    question="Which places and trips are alike?",
    description="Gives each key point a vector from the places visited before and after it, and each trip one too. "
    "Lasso them to see them on the map.",
    parameters=EmbedParameters,
    tables={
        "words": "word, key_point, lon, lat, count, its PCA and t-SNE coordinates, and its vector d1, d2, …",
        "trips": "individual, group, words, and the same coordinates and vector for its whole route.",
        "similar": "individual, rank, other and similarity (the cosine) for the ten routes most like each.",
        "sweep": "dimensions, window, and the loss on held-out animals in nats a word, beside that of a guess from the "
        "words' frequencies. Losses compare only within one window.",
    },
    run=run,
    order=360,
)

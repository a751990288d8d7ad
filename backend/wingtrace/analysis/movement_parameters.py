"""The parameters that the analyses of movement models share."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from wingtrace.analysis.contract import input_of
from wingtrace.analysis.place_parameters import UnitParameters
from wingtrace.fields import EXPERT

Interval = Annotated[
    float | None,
    Field(
        ge=1e-3,
        le=1e7,
        title="Interval (s)",
        description="Of the regular steps. Default: from the data.",
        json_schema_extra=EXPERT,
    ),
]
Moment = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or UTC))]
ModelGrids = Annotated[
    list[str], Field(description="The weather, if the model learned with it.", json_schema_extra=input_of("grid"))
]


class MovementParameters(UnitParameters):
    tracks: str | None = Field(None, description="The tracks to use.", json_schema_extra=input_of("tracks"))  # type: ignore[assignment]
    paths: str | None = Field(
        None, description="2D or 3D paths, in place of tracks.", json_schema_extra=input_of("paths", expert=True)
    )
    max_gap_minutes: float | None = Field(
        None,
        gt=0,
        le=1e7,
        title="Longest step (minutes)",
        description="A longer silence is a gap. Default: three of the regular steps.",
        json_schema_extra=EXPERT,
    )

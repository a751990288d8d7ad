"""Parameters that both pipelines from video take."""

from typing import Annotated

from pydantic import Field

from wingtrace.fields import EXPERT

StartS = Annotated[
    float,
    Field(
        ge=0,
        le=1e7,
        title="From (s)",
        description="Leaves out what is earlier, on the first camera's clock.",
        json_schema_extra=EXPERT,
    ),
]
EndS = Annotated[
    float | None,
    Field(gt=0, le=1e7, title="Until (s)", description="Leaves out what is later.", json_schema_extra=EXPERT),
]
LongestGapS = Annotated[
    float,
    Field(
        ge=0,
        le=5,
        title="Longest gap (s)",
        description="An animal that is lost for longer starts a new path.",
        json_schema_extra=EXPERT,
    ),
]

"""Marks and types that the parameters of many analyses share."""

from typing import Annotated, Any

from pydantic import Field

# For a field's json_schema_extra. The browser folds an expert field away, and for the others it offers the tracks'
# columns or their individuals.
EXPERT: dict[str, Any] = {"expert": True}
NUMBER_COLUMN: dict[str, Any] = {"column": "number"}
GROUP_COLUMN: dict[str, Any] = {"column": "group"}
INDIVIDUALS: dict[str, Any] = {"individuals": True}

Seed = Annotated[
    int, Field(ge=0, lt=2**31, description="The same seed gives the same result.", json_schema_extra=EXPERT)
]

"""What a person has corrected in a recording.

Each is anchored to a camera, a time and a pixel, so it outlives a re-run.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Action = Literal["add", "move", "delete", "split", "join", "remove", "mask"]
CORRECTED = ("recording", "points")
"""The kinds of dataset that corrections are about."""


class Correction(BaseModel):
    """
    add: the animal is at this pixel in this frame.
    move: the detection here belongs at `to_u`, `to_v`.
    delete: the detection here is no animal.
    split: the path that passes here becomes two, and the second starts at this frame.
    join: the paths that pass here and at `to_camera`, `to_time_s`, `to_u`, `to_v` are one animal's.
    remove: the whole path that passes here is no animal's.
    mask: nothing inside `outline` counts in this camera, at any time.
    """

    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)

    action: Action
    camera: str = Field(max_length=200)
    time_s: float = 0
    """Of a frame, on that camera's own clock."""
    u: float = 0
    v: float = 0
    to_camera: str | None = Field(None, max_length=200)
    to_time_s: float | None = None
    to_u: float | None = None
    to_v: float | None = None
    outline: str | None = Field(None, max_length=20_000, pattern=r"^-?\d+(\.\d+)?( -?\d+(\.\d+)?){5,}$")
    """u and v of each corner, with spaces between."""
    recording: str = ""
    """The fingerprint of the recording or the 2D points that it is about. Empty for whichever is given."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needs = {"move": ["to_u", "to_v"], "join": ["to_camera", "to_time_s", "to_u", "to_v"], "mask": ["outline"]}
        wanted = ([] if self.action == "mask" else ["time_s", "u", "v"]) + needs.get(self.action, [])
        if lacking := [name for name in wanted if name not in self.model_fields_set or getattr(self, name) is None]:
            raise ValueError(f"'{self.action}' needs {', '.join(lacking)}")
        if self.outline and len(self.outline.split()) % 2:
            raise ValueError("an outline needs both u and v of each corner")
        return self

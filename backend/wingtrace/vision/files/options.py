"""How to read the files of a reconstruction, where they do not say."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from wingtrace import limits
from wingtrace.errors import Question

Origin = Literal["top", "bottom"]
Unit = Literal["m", "cm", "mm", "ft", "in"]
METRES: dict[Unit, float] = {"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}

Fps = Annotated[
    float | None,
    Field(gt=0, le=1e6, description="Frames per second, where the file has no times. GoPro's 60 is 59.94."),
]


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class PixelOptions(_Options):
    origin: Origin | None = Field(
        None,
        description="The edge of the picture that y counts from: the top in DLTdv8, the bottom in DLTdv7 and Argus.",
    )
    width: int | None = Field(None, gt=0, le=100_000, description="The picture's width in pixels.")
    height: int | None = Field(None, gt=0, le=100_000, description="The picture's height in pixels.")

    def known_origin(self) -> Origin:
        if self.origin is None:
            raise Question(
                "it does not say which edge of the picture y counts from.",
                "origin",
                {"top": "Down from the top (DLTdv8)", "bottom": "Up from the bottom (DLTdv7 and earlier, Argus)"},
            )
        return self.origin

    def known(self, side: Literal["width", "height"], stated: float | None = None) -> int:
        """The option overrules what a file states."""
        if not (size := getattr(self, side) or stated):
            example = "1920" if side == "width" else "1080"
            raise Question(f"it does not give the picture's {side} in pixels.", side, example=example)
        return round(size)


class ModelOptions(PixelOptions):
    model: Literal["pinhole", "fisheye"] | None = Field(
        None, description="The model of an OpenCV file with four distortion terms, which could be either."
    )


class LensOptions(ModelOptions):
    mode: str | None = Field(None, description="The row of an Argus table: 1080p-120fps-wide.")


class RigOptions(ModelOptions):
    unit: Unit | None = Field(
        None, description="The unit of a stereo calibration's T. Default: m, if the cameras are then 0.02 to 2 m apart."
    )
    baseline_m: float | None = Field(
        None,
        gt=0,
        le=1e4,
        description="The distance between a stereo pair's lenses, for a calibration in chessboard squares.",
    )


class DistanceOptions(_Options):
    unit: Unit | None = Field(None, description="The unit of distances that state none. Default: m.")


class PointOptions(PixelOptions):
    fps: Fps = None
    cameras: int | None = Field(
        None, ge=1, le=limits.CAMERAS, description="The number of cameras in a file without headings."
    )
    point: str | None = Field(
        None, description="The column that gives a point the same name in all cameras, if it is not called point."
    )


class PathOptions(_Options):
    fps: Fps = None
    unit: Unit | None = Field(None, description="The unit of positions whose headings state none. Default: m.")
    recordings: Literal["each", "one"] | None = Field(
        None,
        description="Whether each of several files is a recording with its own clock, or all were filmed at once. "
        "Default: each, unless every file holds a single path.",
    )


def ask_fps(why: str) -> Question:
    return Question(f"{why}, so the frame rate is needed.", "fps", example="59.94")

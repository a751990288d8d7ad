"""The reading options of each kind of input."""

from pydantic import BaseModel, ConfigDict

from wingtrace.analysis.contract import Kind
from wingtrace.environment.options import GridOptions
from wingtrace.process.options import ShapeOptions
from wingtrace.trajectory.options import AnimalOptions, SensorOptions, TrackOptions


class NoOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")


OPTIONS: dict[Kind, type[BaseModel]] = {
    "tracks": TrackOptions,
    "grid": GridOptions,
    "sensors": SensorOptions,
    "shapes": ShapeOptions,
    "animals": AnimalOptions,
    "recording": NoOptions,
}

EDIT_FILES = {
    "animals": "A table of animals and deployments. Its own reading options follow another dot.",
    "overrules": "Overruled flags, as a result's edits_overrules table.",
    "labels": "Behaviour labels, as a result's edits_labels table.",
}
"""What `wingtrace run` takes in place of a study's edits, after the key of the tracks."""

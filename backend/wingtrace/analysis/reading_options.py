"""The reading options of each kind of input."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

from wingtrace.analysis.contract import Kind
from wingtrace.corrections import CORRECTED
from wingtrace.environment.options import GridOptions
from wingtrace.process.options import ShapeOptions
from wingtrace.trajectory.options import AnimalOptions, SensorOptions, TrackOptions
from wingtrace.vision.files.options import DistanceOptions, LensOptions, PathOptions, PointOptions, RigOptions


class NoOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")


OPTIONS: dict[Kind, type[BaseModel]] = {
    "tracks": TrackOptions,
    "grid": GridOptions,
    "sensors": SensorOptions,
    "shapes": ShapeOptions,
    "animals": AnimalOptions,
    "recording": NoOptions,
    "photos": NoOptions,
    "lenses": LensOptions,
    "distances": DistanceOptions,
    "points": PointOptions,
    "rig": RigOptions,
    "paths": PathOptions,
    "model": NoOptions,
}

EDIT_FILES: dict[str, dict[str, str]] = {
    "tracks": {
        "animals": "A table of animals and deployments. Its own reading options follow another dot.",
        "overrules": "Overruled flags, as a result's edits_overrules table.",
        "labels": "Behaviour labels, as a result's edits_labels table.",
    },
    **{kind: {"corrections": "Corrections, as a result's edits_corrections table."} for kind in CORRECTED},
}
"""What `wingtrace run` takes in place of a study's edits, after the key of an input of each kind."""


def without_edit_files(kind: Kind, options: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in options.items() if key.split(".")[0] not in EDIT_FILES.get(kind, {})}

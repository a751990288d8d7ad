"""Turns files into the datasets that analyses take."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wingtrace.analysis.context import fingerprint
from wingtrace.analysis.contract import Kind, validated
from wingtrace.analysis.reading_options import OPTIONS
from wingtrace.files import sha256
from wingtrace.saved_model import read_model
from wingtrace.tables.sources import Source
from wingtrace.trajectory.animal_table import read_animals
from wingtrace.trajectory.read import read_sources
from wingtrace.trajectory.sensors import read_sensors
lazy from wingtrace.environment.convert import convert_sources
lazy from wingtrace.process.shapes import read_shapes
lazy from wingtrace.vision.files.distances import read_distances
lazy from wingtrace.vision.files.lenses import read_lenses
lazy from wingtrace.vision.files.paths import read_paths
lazy from wingtrace.vision.files.photos import read_photos
lazy from wingtrace.vision.files.points import read_points
lazy from wingtrace.vision.files.rigs import read_rig
lazy from wingtrace.vision.read_recording import read_recording


def import_dataset(
    kind: Kind, sources: Sequence[Source], options: Mapping[str, Any], folder: Path, progress: Callable[[float], None]
) -> tuple[BaseModel, str]:
    """Read unpacked files into the new `folder`. Returns what it holds, and a hash of the files and options."""
    settings: Any = validated(OPTIONS[kind], options)
    hashes = [(source.stem, sha256(source.path)) for source in sources]
    info: BaseModel
    match kind:
        case "tracks":
            info = read_sources(sources, settings, progress).save(folder)
        case "sensors":
            info = read_sensors(sources, settings).save(folder)
        case "animals":
            info = read_animals(sources, settings)
            folder.mkdir()
        case "grid":
            info = convert_sources(sources, settings, folder, progress)
        case "shapes":
            info = read_shapes(sources, settings).save(folder)
        case "recording":
            info = read_recording(sources, folder, progress)
        case "photos":
            info = read_photos(sources, folder, progress)
        case "lenses":
            info = read_lenses(sources, settings).save(folder)
        case "distances":
            info = read_distances(sources, settings).save(folder)
        case "points":
            info = read_points(sources, settings).save(folder)
        case "rig":
            info = read_rig(sources, settings).save(folder)
        case "paths":
            info = read_paths(sources, settings).save(folder)
        case "model":
            info = read_model(sources).save(folder)
    return info, fingerprint(hashes, settings.model_dump(exclude_none=True))

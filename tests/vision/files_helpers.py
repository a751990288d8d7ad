from pathlib import Path
from tempfile import TemporaryDirectory

from wingtrace.analysis.inputs import import_dataset
from wingtrace.tables.sources import local_sources
from wingtrace.vision.inputs import Distances, Lenses, Points
from wingtrace.vision.paths import FlightPaths
from wingtrace.vision.rig import Rig

KINDS = {"lenses": Lenses, "distances": Distances, "points": Points, "rig": Rig, "paths": FlightPaths}


def read(kind, *files, **options):
    """As an analysis gets it."""
    with TemporaryDirectory() as scratch:
        import_dataset(kind, local_sources(files), options, Path(scratch) / kind, lambda done: None)
        return KINDS[kind].load(Path(scratch) / kind)

"""The tracks or paths that an analysis of movement is given, and their tables."""

from dataclasses import dataclass

import polars as pl

from wingtrace.analysis.context import Context
from wingtrace.analysis.figures import lasting
from wingtrace.analysis.movement_parameters import MovementParameters
from wingtrace.arrays import SECOND, Floats, Ints
from wingtrace.errors import InputError, listed
from wingtrace.mining.labels import without
from wingtrace.mining.options import UNLABELLED
from wingtrace.sequence.courses import SPARSE_INTERVALS, Courses, upright
from wingtrace.trajectory.paths import times
from wingtrace.trajectory.tracks import Tracks
from wingtrace.trajectory.units import Units, attribute
from wingtrace.vision.paths import FlightPaths, Up


@dataclass(frozen=True)
class Subjects:
    source: Tracks | FlightPaths
    table: pl.DataFrame
    """A row for each position of the courses."""
    courses: Courses
    units: Units | None

    @classmethod
    def of(cls, parameters: MovementParameters, context: Context) -> Subjects:
        if bool(parameters.tracks) == bool(parameters.paths):
            raise InputError("Give either `tracks` or `paths`.")
        if not parameters.paths:
            tracks = context.selected(parameters)
            units = parameters.units(context, tracks.fixes)
            return cls(tracks, units.table, Courses.of_tracks(units, parameters.max_gap_minutes), units)
        if parameters.where or parameters.animal or parameters.unit != "animal" or getattr(parameters, "grids", None):
            raise InputError("`where`, `unit`, `animal` and `grids` are for tracks. Leave them out with paths.")
        paths = context.paths(parameters.paths)
        context.notes.append(
            "The paths are taken to be in metres. If they are not, read their file with the option `unit`."
        )
        return cls(paths, paths.table, Courses.of_paths(paths, parameters.max_gap_minutes), None)

    @property
    def up(self) -> Up:
        return self.source.up if isinstance(self.source, FlightPaths) else "z"

    def attribute(self, name: str) -> pl.Series:
        return without(attribute(self.table, name, self.courses.unit, self.courses.names), UNLABELLED, name)

    def check_interval(self, interval: int, context: Context) -> None:
        remedy = "Set a longer `interval_s` for the training or the segmenting."
        if (usual := self.courses.usual(0.5)) > SPARSE_INTERVALS * interval:
            raise InputError(
                f"Most positions are {lasting(usual)} apart, so steps of {lasting(interval)} would be made up. {remedy}"
            )
        if sparse := self.courses.names.filter(self.courses.sparse(interval)).to_list():
            context.notes.append(
                f"These have sparser positions than the steps of {lasting(interval)}, so they are interpolated or "
                f"count as gaps: {listed(sparse)}. {remedy}"
            )


def positions(time: Ints, place: Floats, geographic: bool, up: Up) -> dict[str, pl.Series | Floats]:
    """The columns of tracks or of paths."""
    if geographic:
        return {"time": times(time), "lon": place[:, 0], "lat": place[:, 1]}
    return {"time_s": time / SECOND} | dict(zip("xyz", upright(up, place.shape[1]) @ place.T, strict=False))

"""How an analysis meets the outside. This form works inline; a job's form adds the queue."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from wingtrace import __version__
from wingtrace.analysis.contract import Analysis, Figure, Parameters, Product, Result, TrackParameters
from wingtrace.corrections import CORRECTED
from wingtrace.environment.grid import Grid
from wingtrace.errors import InputError, listed
from wingtrace.files import atomic
from wingtrace.saved_model import Model
from wingtrace.trajectory.deployments import Deployment
from wingtrace.trajectory.edits import Edits
from wingtrace.trajectory.selection import by_animal, select
from wingtrace.trajectory.sensors import Sensors
from wingtrace.trajectory.tracks import Basis, Tracks
from wingtrace.vision.paths import FlightPaths, Up
lazy from wingtrace.process.shapes import Shapes
lazy from wingtrace.vision.recording import Recording

Step = Callable[[Any, "Context", Any], pl.DataFrame]
"""A module-level function of the parameters, the context and one item, which must be JSON."""
_DEPENDENCIES: dict[Step, tuple[str, ...]] = {}


@dataclass(frozen=True)
class Input:
    name: str
    folder: Path
    fingerprint: str
    originals: Mapping[str, Path] = field(default_factory=dict)
    """A recording's files, by their SHA-256."""
    animals: Sequence[Deployment] = ()
    """The rows of a table of animals."""
    up: Up = "z"
    """Of paths."""


def depends_on(*parameters: str) -> Callable[[Step], Step]:
    """Marks a step that reads only these parameters and inputs, and no edits.

    Its outputs then outlast other changes.
    """

    def mark(step: Step) -> Step:
        _DEPENDENCIES[step] = parameters
        return step

    return mark


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Context:
    def __init__(
        self,
        parameters: Parameters,
        inputs: Mapping[str, Input],
        kept: Path,
        edits: Edits,
        report: Callable[[float, str], None] = lambda done, message: None,
    ) -> None:
        """`kept` is a folder for what must outlive a crash."""
        self.parameters, self.inputs, self.kept, self._report = parameters, inputs, kept, report
        kinds = dict(parameters.input_ids())
        filmed = [inputs[id].fingerprint for id, kind in kinds.items() if kind in CORRECTED]
        self.edits = edits.concerning("tracks" in kinds.values(), filmed)
        self.notes: list[str] = []
        self._renews: list[str] = []
        self.emitted: dict[str, Figure] = {}

    def run(self, analysis: Analysis[Any]) -> Result:
        """The result, with what was noted about the inputs, and the edits that it used as tables."""
        self._renews = [analysis.name] if analysis.after_edits == "renews" else []
        result = analysis.run(self.parameters, self)
        if analysis.after_edits != "holds":
            result = replace(result, datasets={k: self._based(v, analysis.name) for k, v in result.datasets.items()})
        skipped = [f"{result.why_skipped}: {listed(names)}."] if (names := result.summary.get("skipped")) else []
        notes = list(dict.fromkeys(self.notes + result.notes + skipped))
        edits = {f"edits_{name}": table for name, table in self.edits.tables().items() if len(table)}
        return replace(result, summary=result.summary | {"notes": notes}, tables=result.tables | edits, notes=notes)

    def tracks(self, id: str) -> Tracks:
        """The tracks with the study's edits applied."""
        tracks = Tracks.load(self.inputs[id].folder)
        renewing = tracks.basis and tracks.basis.analyses == self._renews
        if not renewing and (reason := self.edits.expired(tracks.basis, self.inputs[id].name)):
            raise InputError(reason)
        tracks = self.edits.apply(by_animal(tracks))
        self.notes += tracks.notes
        return tracks

    def _based(self, product: Product, name: str) -> Product:
        if not isinstance(product, Tracks):
            return product
        analyses = list(dict.fromkeys([*(product.basis.analyses if product.basis else []), name]))
        return replace(product, basis=Basis(analyses=analyses, edits=self.edits.of_paths().fingerprint()))

    def selected(self, parameters: TrackParameters) -> Tracks:
        return select(self.tracks(parameters.tracks), parameters.where, parameters.unit == "trip")

    def sensors(self, id: str) -> Sensors:
        return Sensors.load(self.inputs[id].folder)

    def shapes(self, id: str) -> Shapes:
        return Shapes.load(self.inputs[id].folder)

    def recording(self, id: str) -> Recording:
        return Recording.load(self.inputs[id].folder, self.inputs[id].originals)

    def paths(self, id: str) -> FlightPaths:
        return replace(FlightPaths.load(self.inputs[id].folder), up=self.inputs[id].up)

    def model(self, id: str, made_by: str) -> Model:
        model = Model.load(self.inputs[id].folder)
        if model.info.made_by != made_by:
            raise InputError(f"`{model.info.made_by}` made '{self.inputs[id].name}'. Give a model of `{made_by}`.")
        self.notes += [model.info.about, *model.info.notes]
        return model

    def grids(self, ids: Sequence[str]) -> list[Grid]:
        grids = [Grid(self.inputs[id].folder) for id in dict.fromkeys(ids)]
        self.notes += [note for grid in grids for note in grid.info.notes]
        return grids

    def progress(self, done: float, message: str = "") -> None:
        """Report the share of the work that is done. Raises if the job has been cancelled."""
        self._report(done, message)

    def emit(self, name: str, figure: Figure) -> None:
        """Publish a figure while the work runs, replacing any earlier one of that name."""
        self.emitted[name] = figure

    def map(self, step: Step, items: Sequence[Any]) -> list[pl.DataFrame]:
        """Run `step` on each item, unless its output is already kept for these parameters and inputs."""
        if missing := [item for item in items if not self._kept_output(step, item).exists()]:
            self.run_steps(step, missing)
        return [pl.read_parquet(self._kept_output(step, item), glob=False) for item in items]

    def run_steps(self, step: Step, items: Sequence[Any]) -> None:
        for index, item in enumerate(items):
            self.progress(index / len(items))
            self.run_step(step, item)

    def run_step(self, step: Step, item: Any) -> None:
        with atomic(self._kept_output(step, item)) as partial:
            step(self.parameters, self, item).write_parquet(partial)

    def checkpoint(self) -> Path:
        """A folder that a later attempt at the same work finds as this one left it."""
        folder = self.kept / self._key("checkpoint")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def provenance(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "parameters": self.parameters.model_dump(mode="json"),
            "seed": getattr(self.parameters, "seed", None),
            "edits": self.edits.fingerprint(),
            "inputs": {id: {"name": one.name, "sha256": one.fingerprint} for id, one in self.inputs.items()},
        }

    def _kept_output(self, step: Step, item: Any) -> Path:
        if step not in _DEPENDENCIES:
            return self.kept / f"{self._key(step_name(step), item)}.parquet"
        values = self.parameters.model_dump(mode="json", include=set(_DEPENDENCIES[step]))
        values |= {
            name: self.inputs[values[name]].fingerprint for name in self.parameters.input_kinds() if values.get(name)
        }
        return self.kept / f"{fingerprint(__version__, step_name(step), values, item)}.parquet"

    def _key(self, *parts: object) -> str:
        settings = self.parameters.model_dump(mode="json", exclude=set(self.parameters.input_kinds()))
        inputs = [self.inputs[id].fingerprint for id, _ in self.parameters.input_ids()]
        return fingerprint(
            __version__, type(self.parameters).__name__, settings, inputs, self.edits.fingerprint(), *parts
        )


def step_name(step: Step) -> str:
    return f"{step.__module__}:{step.__qualname__}"

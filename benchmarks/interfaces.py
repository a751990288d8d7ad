"""Every analysis through every interface. WINGTRACE_BENCH_ONLY=stays,topics times only those."""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

from benchmarks.cases import SIZES, Cases, cases
from benchmarks.data import Data
from benchmarks.measure import Row, analyse, figures_of
from harness.deployment import COMMAND, ROOT, Deployment
from wingtrace.analysis.catalogue import find_analysis
from wingtrace.analysis.context import Context, Input
from wingtrace.analysis.contract import Kind
from wingtrace.analysis.inputs import import_dataset
from wingtrace.client.study import Study
from wingtrace.files import sha256
from wingtrace.tables.sources import local_sources
from wingtrace.trajectory.edits import Edits

Files = tuple[Path, ...]
_WAYS = ("run", "client", "browser")
_TRIES = 3
"""A case that misses is timed again every way, since one slow run is often the machine's doing."""
_UPLOADS = {"recording": "videos"}


@dataclass(frozen=True)
class Case:
    name: str
    values: dict[str, Any]

    def parameters(self, dataset: Any) -> dict[str, Any]:
        """With the id that `dataset(kind, files)` gives in place of each input."""
        model, values = find_analysis(self.name).parameters, dict(self.values)
        for key, kind in model.input_kinds().items():
            if files := values.get(key):
                id = dataset(kind, tuple(files) if isinstance(files, list) else (files,))
                values[key] = [id] if model.takes_list(key) else id
            elif not model.takes_list(key):
                values[key] = None  # or the browser's form would choose one
        return values


class Functions:
    def __init__(self, folder: Path) -> None:
        self.folder, self.inputs, self.reading_s = folder, dict[str, Input](), dict[str, float]()

    def read(self, kind: Kind, files: Files) -> str:
        if (id := str(files)) not in self.inputs:
            folder, sources, start = Path(mkdtemp(dir=self.folder), "read"), local_sources(files), time.perf_counter()
            fingerprint = import_dataset(kind, sources, {}, folder, lambda done: None)[1]
            self.reading_s[id] = time.perf_counter() - start
            self.inputs[id] = Input(kind, folder, fingerprint, {sha256(one.path): one.path for one in sources})
        return id

    def seconds(self, case: Case) -> tuple[float, float]:
        """Of the analysis, and of reading its files."""
        analysis = find_analysis(case.name)
        parameters = analysis.parameters.model_validate(case.parameters(self.read))
        kept, start = Path(mkdtemp(dir=self.folder)), time.perf_counter()
        Context(parameters, self.inputs, kept, Edits()).run(analysis)
        return time.perf_counter() - start, sum(self.reading_s[id] for id, _ in parameters.input_ids())


@dataclass
class Times:
    """The least seconds that one case has taken each way. Reading the files is taken off the command's."""

    least: dict[str, float] = field(default_factory=dict)
    start_s: float | None = None
    """What the command adds on the tiny input."""

    def add(self, **seconds: float) -> None:
        self.least |= {way: min(one, self.least.get(way, one)) for way, one in seconds.items()}

    def added(self, way: str) -> float:
        more = self.least[way] - self.least["function"]
        return more if way != "run" else 0 if self.start_s is None else more - self.start_s

    def misses(self, way: str) -> bool:
        return self.added(way) > max(1, self.least["function"] / 4)


def run(data: Data) -> Iterator[Row]:
    only = os.environ.get("WINGTRACE_BENCH_ONLY", "").split(",")
    functions, times, compiling = Functions(data.folder), defaultdict[str, list[Times]](list), dict[str, float]()
    with Deployment(data.folder / "interfaces") as server:
        server.serve()
        for size in SIZES:
            made: Cases = cases(data.folder / size, size)
            chosen = [Case(name, values) for name, values in made.items() if name in only or not any(only)]
            if tiny := size == SIZES[0]:  # loads the libraries, here and in the server's job process
                _by_client(server, chosen)
                for case in chosen:
                    functions.seconds(case)
            for case in chosen:
                earlier = times[case.name]
                earlier.append(Times(start_s=None if tiny else _start_s(earlier[0])))
            again = chosen
            for _ in range(_TRIES):
                _time(again, server, functions, {case.name: times[case.name][-1] for case in again})
                again = [case for case in again if any(map(times[case.name][-1].misses, _WAYS))]
            for case in chosen * tiny:
                compiling[case.name] = _uncompiled(case, data.folder) - times[case.name][0].least["run"]
    for name, found in times.items():
        run, client, browser = (
            " / ".join(
                f"**{one.added(way):.1f}**" if one.misses(way) else f"{max(one.added(way), 0):.1f}" for one in found
            )
            for way in _WAYS
        )
        own = " / ".join(f"{one.least['function']:.2f}" for one in found)
        yield Row(
            f"`{name}`", own, f"{max(compiling[name], 0):.0f} | {_start_s(found[0]):.1f} | {run} | {client}", browser
        )


def _start_s(tiny: Times) -> float:
    return tiny.least["run"] - tiny.least["function"]


def _time(chosen: list[Case], server: Deployment, functions: Functions, times: dict[str, Times]) -> None:
    client, browser = _by_client(server, chosen), _by_browser(server, chosen, functions.folder)
    for case in chosen:
        own, reading = functions.seconds(case)
        command = analyse(case.name, out := functions.folder / "out", **case.values)[1]
        shutil.rmtree(out)
        times[case.name].add(function=own, run=command - reading, client=client[case.name], browser=browser[case.name])


def _uncompiled(case: Case, folder: Path) -> float:
    """The command's time just after an install."""
    with patch.dict(os.environ, NUMBA_CACHE_DIR=mkdtemp(dir=folder)):
        return analyse(case.name, Path(mkdtemp(dir=folder)), **case.values)[1]


def _uploaded(study: Study, chosen: list[Case]) -> dict[str, dict[str, Any]]:
    @cache
    def upload(kind: Kind, files: Files) -> str:
        return str(getattr(study, f"upload_{_UPLOADS.get(kind, kind)}")(list(files)).id)

    return {case.name: case.parameters(upload) for case in chosen}


def _by_client(server: Deployment, chosen: list[Case]) -> dict[str, float]:
    """From the call until the largest table is a DataFrame."""
    study, seconds = server.lab().create_study("Client"), {}
    for name, values in _uploaded(study, chosen).items():
        start = time.perf_counter()
        job = study.run(name, **values)
        tables, shapes = job.wait().tables, job.output()["tables"]
        len(tables[max(shapes, key=lambda table: shapes[table]["rows"])])
        seconds[name] = time.perf_counter() - start
    return seconds


def _by_browser(server: Deployment, chosen: list[Case], folder: Path) -> dict[str, float]:
    """From the click on Run until the figures, the map and the tables are drawn."""
    study = server.lab().create_study("Browser")
    (forms := folder / "forms.json").write_text(json.dumps(_uploaded(study, chosen)), encoding="utf-8")
    sign_in = f"{server.url}/api/sign-in?token={server.token}"
    return figures_of(
        COMMAND.with_name("node"), "e2e/bench-analyses.ts", sign_in, study.url, forms, cwd=ROOT / "frontend"
    )

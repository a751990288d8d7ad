"""Every analysis through every interface. WINGTRACE_BENCH_ONLY=stays,topics times only those."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch
from urllib.parse import urlencode

from benchmarks.cases import SIZES, cases
from benchmarks.data import Data
from benchmarks.measure import Row, analyse
from harness.deployment import ROOT, Deployment
from wingtrace.analysis.catalogue import find_analysis
from wingtrace.analysis.context import Context, Input
from wingtrace.analysis.contract import Kind
from wingtrace.analysis.inputs import import_dataset
from wingtrace.files import remove, sha256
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
    size: str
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

    def told(self, way: str) -> str:
        return f"**{self.added(way):.1f}**" if self.misses(way) else f"{max(self.added(way), 0):.1f}"


class Served:
    """A server with a study for each size, which a notebook and a browser use."""

    def __init__(self, server: Deployment, browser: subprocess.Popen[str]) -> None:
        self.server, self.browser = server, browser
        self.studies = {size: server.lab().create_study(size) for size in SIZES}
        self._ids: dict[Files, str] = {}

    def by_client(self, case: Case) -> float:
        """From the call until the largest table is a DataFrame."""
        values, start = self._prepared(case), time.perf_counter()
        job = self.studies[case.size].run(case.name, **values)
        tables, shapes = job.wait().tables, job.output()["tables"]
        len(tables[max(shapes, key=lambda table: shapes[table]["rows"])])
        return time.perf_counter() - start

    def by_browser(self, case: Case) -> float:
        """From the click on Run until the figures, the map and the tables are drawn."""
        assert self.browser.stdin and self.browser.stdout
        values = urlencode({key: json.dumps(value) for key, value in self._prepared(case).items()})
        print(f"{self.studies[case.size].url}/analyses/{case.name}#{values}", file=self.browser.stdin, flush=True)
        return float(self.browser.stdout.readline())

    def _prepared(self, case: Case) -> dict[str, Any]:
        """Its inputs are uploaded, and the study has forgotten the work that it keeps from earlier runs."""
        study = self.studies[case.size]

        def upload(kind: Kind, files: Files) -> str:
            if files not in self._ids:
                self._ids[files] = getattr(study, f"upload_{_UPLOADS.get(kind, kind)}")(list(files)).id
            return self._ids[files]

        remove(self.server.data / "studies" / study.id / "kept")
        return case.parameters(upload)


@contextmanager
def serving(folder: Path) -> Iterator[Served]:
    with Deployment(folder) as server:
        server.serve()
        node = ["node", "e2e/bench-analyses.ts", f"{server.url}/api/sign-in?token={server.token}"]
        with subprocess.Popen(node, cwd=ROOT / "frontend", stdin=PIPE, stdout=PIPE, text=True) as browser:
            yield Served(server, browser)


def run(data: Data) -> Iterator[Row]:
    made = {size: cases(data.folder / size, size) for size in SIZES}
    only, functions = os.environ.get("WINGTRACE_BENCH_ONLY"), Functions(data.folder)
    with serving(data.folder / "interfaces") as served:
        for name in only.split(",") if only else made[SIZES[0]]:
            yield timed([Case(name, size, made[size][name]) for size in SIZES], functions, served)


def timed(sizes: list[Case], functions: Functions, served: Served) -> Row:
    tiny, found = sizes[0], list[Times]()
    served.by_client(tiny)  # these two load the libraries
    functions.seconds(tiny)
    for case in sizes:
        found.append(times := Times(start_s=_start_s(found[0]) if found else None))
        for _ in range(_TRIES):
            _time(case, functions, served, times)
            if not any(map(times.misses, _WAYS)):
                break
    compiling = max(_uncompiled(tiny, functions.folder) - found[0].least["run"], 0)
    run, client, browser = (" / ".join(one.told(way) for one in found) for way in _WAYS)
    own = " / ".join(f"{one.least['function']:.2f}" for one in found)
    return Row(f"`{tiny.name}`", own, f"{compiling:.0f} | {_start_s(found[0]):.1f} | {run} | {client}", browser)


def _start_s(tiny: Times) -> float:
    return tiny.least["run"] - tiny.least["function"]


def _time(case: Case, functions: Functions, served: Served, times: Times) -> None:
    """One way straight after the other, so that a change in the machine's speed does not pass for a difference."""
    client = served.by_client(case)
    own, reading = functions.seconds(case)
    browser = served.by_browser(case)
    command = analyse(case.name, out := functions.folder / "out", **case.values)[1]
    remove(out)
    times.add(function=own, run=command - reading, client=client, browser=browser)


def _uncompiled(case: Case, folder: Path) -> float:
    """The command's time just after an install."""
    with patch.dict(os.environ, NUMBA_CACHE_DIR=mkdtemp(dir=folder)):
        return analyse(case.name, Path(mkdtemp(dir=folder)), **case.values)[1]

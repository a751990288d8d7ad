"""Every analysis through every interface. WINGTRACE_BENCH_ONLY=stays,topics times only those."""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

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


def run(data: Data) -> Iterator[Row]:
    only = os.environ.get("WINGTRACE_BENCH_ONLY", "").split(",")
    functions, times = Functions(data.folder), defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    with Deployment(data.folder / "interfaces") as server:
        server.serve()
        for size in SIZES:
            made: Cases = cases(data.folder / size, size)
            chosen = [Case(name, values) for name, values in made.items() if name in only or not any(only)]
            if size == SIZES[0]:  # loads the libraries, here and in the server's job process
                _by_client(server, chosen)
                for case in chosen:
                    functions.seconds(case)
            own = {case.name: functions.seconds(case) for case in chosen}
            others = {"client": _by_client(server, chosen), "browser": _by_browser(server, chosen, data.folder)}
            for case in chosen:
                (seconds, reading), found = own[case.name], times[case.name]
                added = analyse(case.name, out := data.folder / "out", **case.values)[1] - seconds - reading
                shutil.rmtree(out)
                found["function"].append(seconds)
                found["start"].append(added)
                found["run"].append(added - found["start"][0])
                for interface, measured in others.items():
                    found[interface].append(measured[case.name] - seconds)
    for name, found in times.items():
        allowed = [max(1, seconds / 4) for seconds in found["function"]]
        added_by = {
            interface: " / ".join(
                f"**{s:.1f}**" if s > most else f"{max(s, 0):.1f}"
                for s, most in zip(found[interface], allowed, strict=True)
            )
            for interface in ("run", "client", "browser")
        }
        yield Row(
            f"`{name}`",
            " / ".join(f"{seconds:.2f}" for seconds in found["function"]),
            f"{found['start'][0]:.1f} | {added_by['run']} | {added_by['client']}",
            added_by["browser"],
        )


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

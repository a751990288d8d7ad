"""Adds the simulated study, by the same jobs that a user's files go through."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import select

from wingtrace.files import move, sha256
from wingtrace.store import bin
from wingtrace.store.jobs import Claim
from wingtrace.store.models import OWNER, File, Job, JobKind, Study, new_id, now
from wingtrace.store.outputs import JobOutput
from wingtrace.store.store import Store
from wingtrace.store.studies import create_study
lazy from wingtrace.demo.cave import Scene
lazy from wingtrace.demo.simulate import write_demo
lazy from wingtrace.store.execute import execute

NAME = "Demo: simulated shearwaters"


def add_demo_study(store: Store) -> None:
    with store.write() as session:
        if session.scalar(select(Study).where(Study.name == NAME)):
            return
        study = create_study(session, NAME, OWNER)
    print("Simulating the demo study…", flush=True)
    try:
        _fill(store, study.id)
    except BaseException:
        bin.throw_away(store, Study, study.id)
        bin.purge(store, Study, study.id)
        raise


def _fill(store: Store, study_id: str) -> None:
    with TemporaryDirectory(dir=store.settings.data_dir) as scratch:
        folder = Path(scratch)
        tracks, *grids = (_import(store, study_id, name, path) for name, path in write_demo(folder).items())
        _import(store, study_id, "Simulated bats in a cave", *Scene().write(folder))
        _import(store, study_id, "Simulated lenses", folder / "lenses.json")
        _import(store, study_id, "Simulated camera distances", folder / "distances.csv")
    _run(store, study_id, "analysis", "annotate", tracks=tracks, grids=grids)


def _import(store: Store, study_id: str, name: str, *paths: Path) -> str:
    files = []
    for path in paths:
        size = path.stat().st_size
        file = File(id=new_id(), study_id=study_id, name=path.name, size=size, received=size, sha256=sha256(path))
        move(path, store.file_path(study_id, file.id))
        with store.write() as session:
            session.add(file)
        files.append(file.id)
    outcome = _run(store, study_id, "import", "import", files=files, name=name).outcomes[0]
    if outcome.dataset is None:
        raise RuntimeError(f"The demo study could not be made: {outcome.problem}")
    return outcome.dataset


def _run(store: Store, study_id: str, kind: JobKind, name: str, /, **parameters: Any) -> JobOutput:
    running = {"state": "running", "attempt": 1, "started": now(), "heartbeat": now(), "lane": "short"}
    job = Job(id=new_id(), study_id=study_id, user_id=OWNER, kind=kind, name=name, parameters=parameters, **running)
    with store.write() as session:
        session.add(job)
    execute(store, Claim(job.id, 1))
    with store.read() as session:
        job = session.get_one(Job, job.id)
        if job.state != "done":
            raise RuntimeError(f"The demo study could not be made: {job.message}")
        return JobOutput.model_validate(job.output)

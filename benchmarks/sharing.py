"""A lab server on PostGIS and Redis, under load."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime
from functools import partial

import psutil
from sqlalchemy import select

from benchmarks import crowd
from benchmarks.data import Data
from benchmarks.measure import Row, best_of
from harness.deployment import Deployment
from harness.processes import eventually, is_alive
from harness.services import missing, running_services
from wingtrace.client.dataset import Dataset
from wingtrace.client.study import Study
from wingtrace.client.uploads import upload
from wingtrace.store.jobs import ACTIVE
from wingtrace.store.models import OWNER, Job
from wingtrace.store.store import Store

_PEOPLE, _PLAYING_S = 30, 30
_UPLOAD_BYTES = 5 * 10**9
_JOBS, _JOB_S = 8, (10, 3)


def run(data: Data) -> Iterator[Row]:
    if reason := missing():
        yield Row("A lab server", f"Not measured: {reason}")
        return
    with (
        running_services() as services,
        Deployment(data.folder / "lab", services.fresh() | {"WINGTRACE_LOG_LEVEL": "info"}) as lab,
    ):
        lab.serve("--no-worker")
        worker, study = lab.add_worker(), lab.lab().create_study("ABC2018")
        yield _uploading(lab, study)  # first, while the server has no freed memory to use again
        tracks = study.upload_tracks(data.tracks)
        yield from _playing(lab, study, tracks, [study.upload_grid(grid) for grid in data.grids])
        yield _searching(lab)
        worker.stop()
        yield from _draining(lab, study, tracks)


def _spin(store: Store, study: Study, tracks: Dataset, seconds: float) -> str:
    """Queues a step, as an analysis would. Its parent has ended, so nothing follows it."""
    own = {"study_id": study.id, "user_id": OWNER, "lane": "long"}
    with store.write() as session:
        session.add(parent := Job(kind="analysis", name="fixes", parameters={"tracks": tracks.id}, state="done", **own))
        session.flush()
        step = Job(kind="step", name="benchmarks.jobs:spin", parameters={"item": seconds}, parent_id=parent.id, **own)
        session.add(step)
    return step.id


def _playing(lab: Deployment, study: Study, tracks: Dataset, grids: list[Dataset]) -> Iterator[Row]:
    people = [lab.invite(f"person-{number}") for number in range(_PEOPLE)]
    for person in people:
        study.share(person.login)
    root, (wind, sst) = f"{lab.url}/api/studies/{study.id}", grids
    scene = crowd.Scene(
        root,
        f"{root}/datasets/{tracks.id}",
        f"{root}/datasets/{sst.id}/layers/{sst.layers[0]}",
        f"{root}/datasets/{wind.id}/layers/{wind.layers[0]}",
        tracks.info["bounds"],
        datetime.fromisoformat(tracks.info["start"]),
        48,
    )
    job = study.job(_spin(lab.store(), study, tracks, 3600))
    crowd.play(scene, [people[0].token], 5)  # while the job starts, and loops are compiled
    busy = max(psutil.Process(lab.workers[0].process.pid).children(), key=lambda child: child.cpu_times().user)
    before = sum(psutil.Process(lab.server.process.pid).cpu_times()[:2])
    tally = crowd.play(scene, [person.token for person in people], _PLAYING_S)
    cores = (sum(psutil.Process(lab.server.process.pid).cpu_times()[:2]) - before) / _PLAYING_S
    cuts = statistics.quantiles(tally.seconds, n=20)
    yield Row(
        f"{_PEOPLE} people play 631 trips over wind and SST while a job runs",
        f"95th percentile **{1000 * cuts[-1]:.0f} ms**, median {1000 * cuts[9]:.0f} ms, {tally.errors} errors",
        f"{len(tally.seconds) / _PLAYING_S:.0f} requests/s, {tally.frames / (2 * _PEOPLE * _PLAYING_S):.0%} of the "
        f"layers' frames; the server used {cores:.1f} cores",
        "250 ms, no errors",
    )
    assert job.state == "running"
    start = time.perf_counter()
    job.cancel()
    eventually(lambda: not is_alive(busy))
    ended = time.perf_counter() - start
    yield Row("From Cancel to the end of the job's process", f"{ended:.2f} s", target="2 s")


def _searching(lab: Deployment) -> Row:
    client = lab.lab()
    found, none = (best_of(3, partial(client.find, (west, 38, west + 1, 39))) for west in (139, -20))
    return Row(
        "Find the fixes in an area, of 1.6 million", f"{1000 * found:.0f} ms", f"An empty area: {1000 * none:.0f} ms"
    )


def _uploading(lab: Deployment, study: Study) -> Row:
    path, server = lab.folder / "large.bin", psutil.Process(lab.server.process.pid)
    with path.open("wb") as out:
        out.truncate(_UPLOAD_BYTES)
    connection, start, before = study._connection, time.perf_counter(), server.memory_info().rss
    peak = before
    with ThreadPoolExecutor(1) as pool, connection.bar("", 0) as bar:
        sending = pool.submit(upload, connection, f"/studies/{study.id}", path, path.name, bar)
        while wait([sending], 0.02).not_done:
            peak = max(peak, server.memory_info().rss)
    seconds = time.perf_counter() - start
    connection.request("DELETE", f"/studies/{study.id}/uploads/{sending.result()}")
    return Row(
        "Upload 5 GB, hashed on both sides",
        f"the server grows by **{(peak - before) / 1e6:.0f} MB**",
        f"{seconds:.0f} s, or {_UPLOAD_BYTES / 1e6 / seconds:.0f} MB/s",
        "100 MB",
    )


def _draining(lab: Deployment, study: Study, tracks: Dataset) -> Iterator[Row]:
    store, seconds = lab.store(), {}

    def drain(job_s: float) -> None:
        for _ in range(_JOBS):
            _spin(store, study, tracks, job_s)
        eventually(lambda: not _under_way(store), 600)

    for workers in (1, 2):
        lab.add_worker(slots=1)
        for job_s in _JOB_S:
            time.sleep(4)  # while the spare processes start
            seconds[workers, job_s] = best_of(1, partial(drain, job_s))
    for job_s in _JOB_S:
        one, two = seconds[1, job_s], seconds[2, job_s]
        yield Row(
            f"Two workers drain {_JOBS} single-threaded jobs of {job_s} s",
            f"{two:.1f} s",
            f"One worker {one:.1f} s: **{one / two:.2f}x**",
            "1.7x",
        )


def _under_way(store: Store) -> bool:
    with store.read() as session:
        return bool(session.scalar(select(Job.id).where(Job.state.in_(ACTIVE)).limit(1)))

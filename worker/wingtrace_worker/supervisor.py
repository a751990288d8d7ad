"""Watches one job's process: it beats the job's heart, and ends the process when it must not go on."""

import threading
import time
from contextlib import suppress

from sqlalchemy.exc import OperationalError

from wingtrace import limits
from wingtrace.files import remove
from wingtrace.store.jobs import MOST_LOSSES, Claim, Superseded, claimed, end, holds, lose
from wingtrace.store.models import Job
from wingtrace.store.room import DISK_FULL, free_bytes
from wingtrace.store.store import Store
from wingtrace_worker.processes import JobProcess, Spares

_LOOK_EVERY_S = 0.2
_BEATS_PER_SILENCE = 6


def supervise(store: Store, spares: Spares, claim: Claim, stopping: threading.Event) -> None:
    """Returns when the job is no longer this worker's. If the worker stops, the job goes back to the queue."""
    process, finished = spares.take(), False
    try:
        process.start(claim)
        beaten = time.monotonic()
        while True:
            try:
                left, status = process.wait(_LOOK_EVERY_S), process.status()
                with store.read() as session:
                    job = session.get(Job, claim.job_id)
                if not holds(job, claim):
                    finished = job is not None and _left_by_itself(job, claim)
                    return
                if left:  # without ending the job, as the database was away
                    process.kill()
                    status = process.status()
                if not _goes_on(store, process, claim, status, stopping):
                    return
                if time.monotonic() - beaten > store.settings.silence_s / _BEATS_PER_SILENCE:
                    with suppress(Superseded), claimed(store, claim):  # the next look finds how it ended
                        beaten = time.monotonic()
            except OperationalError:  # the job goes on while the database is away
                time.sleep(_LOOK_EVERY_S)
    except Superseded:
        return
    finally:
        if finished:
            spares.take_back(process)
        else:
            process.kill()
        remove(store.scratch_path(claim.name))


def _left_by_itself(job: Job, claim: Claim) -> bool:
    """A job that was cancelled or given up for lost may still be running in its process."""
    return job.attempt == claim.attempt and job.state in ("done", "waiting", "failed") and job.losses < MOST_LOSSES


def _goes_on(store: Store, process: JobProcess, claim: Claim, status: int | None, stopping: threading.Event) -> bool:
    excess = _excess(store, process)
    if status is None and not excess and not stopping.is_set():
        return True
    process.kill()
    remove(store.scratch_path(claim.name))  # first, in case it is what fills the disk
    with claimed(store, claim) as (session, job):
        if stopping.is_set():
            job.state = "queued"
        elif excess:
            end(session, job, "failed", excess)
        else:
            lose(session, job, f"its process was ended (status {status})")
    return False


def _excess(store: Store, process: JobProcess) -> str | None:
    if process.memory_bytes() > (most := store.settings.job_memory_gb) * 1e9:
        return f"It ran out of memory: a job may use {most:.3g} GB on this worker. Try a smaller part of the data."
    return DISK_FULL if free_bytes(store) < -limits.DISK_RESERVE_BYTES / 2 else None

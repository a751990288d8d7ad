"""A job's life: claimed once, kept alive by a heartbeat, and ended once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session, aliased

from wingtrace.store.models import Job, JobKind, JobState, Lane, User, now
from wingtrace.store.store import Store

ACTIVE: tuple[JobState, ...] = ("queued", "running", "waiting")
READERS: tuple[JobKind, ...] = ("import", "archive")
"""The kinds of job whose parameters name uploads, as `files`."""
MOST_LOSSES = 3
ROUNDS_OF_SILENCE = 10
_STATE = select(Job.state).where(Job.id == bindparam("id"))
log = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled or handed to another worker, so this process must leave it alone."""


@dataclass(frozen=True)
class Claim:
    job_id: str
    attempt: int

    @property
    def name(self) -> str:
        return f"{self.job_id}-{self.attempt}"


def claim_next(store: Store, lane: Lane, worker: str | None = None) -> Claim | None:
    """People take turns: first whoever has the fewest jobs running, then whoever was served longest ago."""
    queued = select(Job).where(Job.state == "queued", Job.lane == lane).limit(1)
    with store.read() as session:
        if session.scalar(queued) is None:
            return None
    other = aliased(Job)
    running = select(func.count()).where(other.user_id == User.id, other.state == "running", other.lane == lane)
    with store.write() as session:
        job = session.scalar(queued.join(User).order_by(running.scalar_subquery(), User.turn, Job.created))
        if job is None:
            return None
        session.get_one(User, job.user_id).turn = session.scalars(select(func.max(User.turn))).one() + 1
        job.state, job.heartbeat, job.started, job.worker = "running", now(), job.started or now(), worker
        job.attempt += 1
        return Claim(job.id, job.attempt)


def is_active(store: Store, job_id: str) -> bool:
    """Cheap enough to be asked many times a second."""
    with store.engine.connect() as connection:
        return connection.scalar(_STATE, {"id": job_id}) in ACTIVE


def holds(job: Job | None, claim: Claim) -> bool:
    return job is not None and job.state == "running" and job.attempt == claim.attempt


@contextmanager
def claimed(store: Store, claim: Claim) -> Iterator[tuple[Session, Job]]:
    """A transaction on a job that this claim still holds."""
    with store.write() as session:
        job = session.get(Job, claim.job_id)
        if job is None or not holds(job, claim):
            raise Superseded
        job.heartbeat = now()
        yield session, job


def end(session: Session, job: Job, state: JobState, message: str = "") -> None:
    """End an active job. Its steps are cancelled, and a step tells its parent."""
    if job.state not in ACTIVE:
        return
    job.state, job.message, job.finished = state, message, now()
    job.progress = 1.0 if state == "done" else job.progress
    for step in session.scalars(select(Job).where(Job.parent_id == job.id, Job.state.in_(ACTIVE))).all():
        end(session, step, "cancelled")
    parent = session.get(Job, job.parent_id) if job.parent_id else None
    if parent is None or parent.state != "waiting":
        return
    if state != "done":
        end(session, parent, state, message)
        return
    steps = select(func.count(), func.count().filter(Job.state == "done")).where(Job.parent_id == parent.id)
    total, done = session.execute(steps).one()
    parent.progress = done / total
    if done == total:
        parent.state = "queued"


def lose(session: Session, job: Job, cause: str) -> None:
    """Queue a job again whose attempt was cut short, a few times at most."""
    job.losses += 1
    log.warning("A job was cut short", extra={"job": job.id, "cause": cause, "losses": job.losses})
    if job.losses < MOST_LOSSES:
        job.state, job.progress, job.message = "queued", 0, ""
    else:
        advice = "Lack of memory is the usual cause: try a smaller part of the data, or ask for the server's log."
        end(session, job, "failed", f"It was cut short {MOST_LOSSES} times, last because {cause}. {advice}")


class Watch:
    """Finds the jobs whose heartbeat has stood still for ROUNDS_OF_SILENCE rounds.

    It counts its own rounds and compares no clocks. So neither a machine whose clock is off, nor an outage of the
    database, nor a laptop's sleep makes a live job look lost.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._silent: dict[tuple[Claim, datetime | None], int] = {}

    def round(self) -> None:
        with self.store.read() as session:
            if session.scalar(select(Job.id).where(Job.state == "running").limit(1)) is None:
                return
        with self.store.write() as session:  # whatever keeps the heartbeats from being written holds this up too
            running = session.scalars(select(Job).where(Job.state == "running")).all()
            beats = {(Claim(job.id, job.attempt), job.heartbeat): job for job in running}
            self._silent = {beat: self._silent.get(beat, -1) + 1 for beat in beats}
            for beat, job in beats.items():
                if self._silent[beat] >= ROUNDS_OF_SILENCE and job.state == "running":
                    lose(session, job, "its worker was lost")

"""Admins see the workers, the queue and the disk, and nothing of what is in a study."""

import shutil
from collections import Counter
from datetime import datetime

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel
from sqlalchemy import func, select

from wingtrace import __version__
from wingtrace.api.identity import Admin
from wingtrace.api.services import Services
from wingtrace.store.backup import LAST_BACKUP
from wingtrace.store.jobs import ACTIVE, end
from wingtrace.store.models import Fact, Job, JobState, User
from wingtrace.store.workers import live_workers

router = APIRouter(prefix="/admin", tags=["admin"])
_SHOWN_JOBS = 200


class WorkerOut(BaseModel):
    name: str
    slots: int
    """For imports, and as many again for analyses."""
    running: int
    since: datetime


class QueuedJob(BaseModel):
    id: str
    name: str
    user: str
    state: JobState
    progress: float
    created: datetime
    worker: str | None


class Status(BaseModel):
    version: str
    database: str
    queue: str
    queue_answers: bool
    disk_bytes: int
    free_bytes: int
    last_backup: datetime | None
    workers: list[WorkerOut]
    queued: int
    running: int
    jobs: list[QueuedJob]
    """The oldest that are under way, without their steps."""


@router.get("/status")
def get_status(_: Admin, server: Services) -> Status:
    active = select(Job, User.name).join(User).where(Job.state.in_(ACTIVE), Job.parent_id.is_(None))
    with server.store.read() as session:
        workers = {worker.id: worker for worker in live_workers(session)}
        running = Counter(session.scalars(select(Job.worker).filter_by(state="running")))
        queued = session.scalars(select(func.count()).where(Job.state == "queued")).one()
        jobs = session.execute(active.order_by(Job.state == "queued", Job.created).limit(_SHOWN_JOBS)).all()
        backup = session.get(Fact, LAST_BACKUP)
    disk = shutil.disk_usage(server.store.settings.data_dir)
    return Status(
        version=__version__,
        database="PostgreSQL" if server.store.engine.dialect.name == "postgresql" else "SQLite",
        queue="Redis" if server.queue.is_redis else "SQLite",
        queue_answers=server.queue.answers(),
        disk_bytes=disk.total,
        free_bytes=disk.free,
        last_backup=datetime.fromisoformat(backup.value) if backup else None,
        workers=[
            WorkerOut(name=w.name, slots=w.slots, running=running[w.id], since=w.created) for w in workers.values()
        ],
        queued=queued,
        running=running.total(),
        jobs=[
            QueuedJob(
                id=job.id,
                name=job.name,
                user=user,
                state=job.state,
                progress=job.progress,
                created=job.created,
                worker=workers[job.worker].name if job.state == "running" and job.worker in workers else None,
            )
            for job, user in jobs
        ],
    )


@router.post("/jobs/{job_id}/cancel", status_code=204)
def cancel_any_job(job_id: str, _: Admin, server: Services) -> None:
    with server.store.write() as session:
        if (job := session.get(Job, job_id)) is None:
            raise HTTPException(404, "There is no such job.")
        end(session, job, "cancelled", "An admin cancelled it.")

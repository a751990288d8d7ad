import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from sqlalchemy import select

from wingtrace.api.access import Editor, Viewer
from wingtrace.api.downloads import Format, RowLimit, RowOffset, download, first_rows, stored_table
from wingtrace.api.schemas import JobDetail, JobOut
from wingtrace.store import bin
from wingtrace.store.jobs import ACTIVE, READERS, end, is_active
from wingtrace.store.models import Job, now
from wingtrace.store.studies import discard_files

router = APIRouter(prefix="/studies/{study_id}/jobs", tags=["jobs"])


@router.get("")
def list_jobs(access: Viewer) -> list[JobOut]:
    """The analyses, and the imports that are under way, newest first."""
    shown = (Job.kind == "analysis") | (Job.kind.in_(READERS) & Job.state.in_(ACTIVE))
    with access.server.store.read() as session:
        jobs = session.scalars(select(Job).where(Job.study_id == access.study_id, shown).order_by(Job.created.desc()))
        return [JobOut.model_validate(job) for job in jobs]


@router.get("/{job_id}")
async def get_job(job_id: str, access: Viewer, wait_s: Annotated[float, Query(ge=0, le=30)] = 0) -> JobDetail:
    """Answers as soon as the job has ended, or after `wait_s`."""
    deadline, job = time.monotonic() + wait_s, await run_in_threadpool(access.get, Job, job_id)
    active = job.state in ACTIVE
    while active and (left := deadline - time.monotonic()) > 0:
        # The older the job, the less a moment's delay shows.
        await asyncio.sleep(min(0.03 + (now() - job.created).total_seconds() / 50, 0.4, left))
        active = await run_in_threadpool(is_active, access.server.store, job_id)
    return JobDetail.model_validate(await run_in_threadpool(access.get, Job, job_id, True))


@router.post("/{job_id}/cancel")
def cancel_job(job_id: str, access: Editor) -> JobOut:
    access.get(Job, job_id)
    with access.server.store.write() as session:
        job = session.get_one(Job, job_id)
        end(session, job, "cancelled")
    if job.kind in READERS and job.state == "cancelled":
        discard_files(access.server.store, job.parameters["files"])
    return JobOut.model_validate(job)


@router.delete("/{job_id}", status_code=204)
def delete_result(job_id: str, access: Editor) -> None:
    """Puts an analysis in the bin, cancelling it if it is under way. The datasets that it made stay."""
    if access.get(Job, job_id).kind != "analysis":
        raise HTTPException(404, "This job is not an analysis.")
    bin.throw_away(access.server.store, Job, job_id)


@router.get("/{job_id}/tables/{table}.{format}", response_class=FileResponse)
def download_result_table(job_id: str, table: str, format: Format, access: Viewer) -> FileResponse:
    job = access.get(Job, job_id)
    folder = access.server.store.result_path(access.study_id, job.id)
    return download(access, stored_table(folder, table), job.name, format)


@router.get("/{job_id}/files/{name}", response_class=FileResponse)
def download_result_file(job_id: str, name: str, access: Viewer) -> FileResponse:
    job = access.get(Job, job_id, whole=True)
    if name not in job.output.get("files", []):
        raise HTTPException(404, f"This result has no file '{name}'.")
    return FileResponse(access.server.store.result_path(access.study_id, job.id) / name, filename=name)


@router.get("/{job_id}/tables/{table}/rows")
def result_rows(
    job_id: str,
    table: str,
    access: Viewer,
    offset: RowOffset = 0,
    limit: RowLimit = 50,
) -> list[list[str | None]]:
    folder = access.server.store.result_path(access.study_id, access.get(Job, job_id).id)
    return first_rows(stored_table(folder, table), offset, limit)

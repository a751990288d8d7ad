"""Runs a claimed job to its end, in this process."""

import logging
import time
from contextlib import suppress

from polars.exceptions import PanicException
from sqlalchemy.exc import OperationalError

from wingtrace.errors import InputError
from wingtrace.files import remove
from wingtrace.store.analysing import JobContext, run_analysis, run_step
from wingtrace.store.archive_import import run_archive_import
from wingtrace.store.importing import run_import
from wingtrace.store.jobs import Claim, Superseded, claimed, end, lose
from wingtrace.store.models import Job
from wingtrace.store.room import DISK_FULL, is_disk_full
from wingtrace.store.store import Store

_REPORT_EVERY_S = 0.5
log = logging.getLogger(__name__)


def execute(store: Store, claim: Claim) -> None:
    with store.read() as session:
        job = session.get(Job, claim.job_id)
    if job is None:
        return
    scratch = store.scratch_path(claim.name)
    reported = time.monotonic()

    def report(done: float, message: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY_S:
            with suppress(OperationalError), claimed(store, claim) as (_, row):
                row.progress, row.message = done, message
            reported = time.monotonic()

    try:
        scratch.mkdir(parents=True)
        if job.kind == "import":
            products = run_import(store, job, scratch, report)
        elif job.kind == "archive":
            products = run_archive_import(store, job, scratch, report)
        else:
            context = JobContext(store, claim, job, report)
            products = run_step(context, job) if job.kind == "step" else run_analysis(context, scratch)
        products.publish(store, job, claim, scratch)
    except Superseded:
        return
    except (Exception, PanicException) as error:
        remove(scratch)  # first, in case it is what fills the disk
        with suppress(Superseded), claimed(store, claim) as (session, row):
            if isinstance(error, OperationalError) and not is_disk_full(error):
                lose(session, row, "the database broke off")
            else:
                end(session, row, "failed", _explain(error))
    finally:
        remove(scratch)


def _explain(error: BaseException) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Try a smaller part of the data."
    log.error("A job failed", exc_info=error)
    return f"Wingtrace failed on this job ({type(error).__name__}: {error}). Please report it, with the server's log."

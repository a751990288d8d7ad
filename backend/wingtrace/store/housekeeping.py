"""What the server does in the background: it takes up lost jobs, indexes new datasets and sweeps."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.exc import OperationalError

from wingtrace.files import remove
from wingtrace.store.extents import index_datasets
from wingtrace.store.jobs import ROUNDS_OF_SILENCE, Watch
from wingtrace.store.models import Credential, File, Job, Worker, dataset_files, now
from wingtrace.store.store import Store
from wingtrace.store.studies import discard_files

ABANDONED = timedelta(days=30)
_STALE = timedelta(days=1)
_SWEEP_EVERY_S = 60
log = logging.getLogger(__name__)


@contextmanager
def keeping_house(store: Store) -> Iterator[None]:
    stopping = threading.Event()
    repeat(Watch(store).round, store.settings.silence_s / ROUNDS_OF_SILENCE, stopping)
    repeat(lambda: sweep(store), _SWEEP_EVERY_S, stopping)
    repeat(lambda: index_datasets(store), _SWEEP_EVERY_S, stopping)
    try:
        yield
    finally:
        stopping.set()


def repeat(chore: Callable[[], object], every_s: float, stopping: threading.Event) -> threading.Thread:
    """Do a chore over and over on a thread of its own, whatever goes wrong with it."""

    def run() -> None:
        while not stopping.is_set():
            try:
                chore()
            except OperationalError as error:
                log.warning("The database does not answer", extra={"cause": str(error.orig)})
            except Exception:
                log.exception("A chore failed, and will be tried again")
            stopping.wait(every_s)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def sweep(store: Store) -> None:
    """Remove uploads that were never imported, what dead jobs and downloads left, and rows that have run out."""
    folders = list(store.scratch_path().glob("*-*"))
    with store.read() as session:
        unused = select(File.id).where(
            File.created < now() - ABANDONED, File.id.not_in(select(dataset_files.c.file_id))
        )
        abandoned = session.scalars(unused.limit(1000)).all()
        running = {f"{job.id}-{job.attempt}" for job in session.scalars(select(Job).where(Job.state == "running"))}
    for folder in folders:
        if folder.name not in running:
            remove(folder)
    for download in store.scratch_path("downloads").glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - download.stat().st_mtime > _STALE.total_seconds():
                remove(download)
    discard_files(store, abandoned)
    with store.write() as session:
        session.execute(delete(Credential).where(Credential.expires < now()))
        session.execute(delete(Worker).where(Worker.seen < now() - _STALE))

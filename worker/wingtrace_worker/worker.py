"""A worker: `wingtrace worker` runs one, and `wingtrace serve` embeds one."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import get_args

from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from wingtrace.errors import InputError
from wingtrace.store import models, workers
from wingtrace.store.housekeeping import repeat
from wingtrace.store.jobs import claim_next
from wingtrace.store.models import Job, Lane, new_id
from wingtrace.store.opening import check_store
from wingtrace.store.queue import WORK, Queue
from wingtrace.store.store import Store
from wingtrace_worker.processes import Spares
from wingtrace_worker.supervisor import supervise

_LOOK_EVERY_S = 1
_MOST_PASSES = 8
_LEAVING_S = 5
log = logging.getLogger(__name__)


class Worker:
    """Each lane has slots of its own, so that an import never waits behind a long analysis."""

    def __init__(self, store: Store, queue: Queue, slots: int) -> None:
        self.store, self.slots = store, slots
        self.id, self.name = new_id(), f"{socket.gethostname()}:{os.getpid()}"
        self.stopping = threading.Event()
        self.fault: InputError | None = None
        """Why it stopped by itself."""
        self._queue = queue
        self._spares = Spares(store.settings)
        self._woken = {lane: threading.Event() for lane in get_args(Lane)}
        self._busy: dict[Lane, set[str]] = {lane: set() for lane in get_args(Lane)}

    @contextmanager
    def running(self) -> Iterator[None]:
        self._spares.stock_up()
        self._queue.nearby = lambda lane: self._woken[lane].set()
        if not self._queue.is_redis:
            self._queue.app.control.purge()  # that transport keeps even the messages that were read
        self._report()
        threads = [repeat(partial(self._serve, lane), 0, self.stopping) for lane in [*self._busy] * self.slots]
        threads.append(repeat(self._report, workers.REPORT_EVERY_S, self.stopping))
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            yield
        finally:
            self.stopping.set()
            self._spares.close()
            for woken in self._woken.values():
                woken.set()
            leaving = threading.Thread(target=self._leave, args=[threads], daemon=True)
            leaving.start()
            leaving.join(_LEAVING_S)  # no longer, as the database may be away

    def _serve(self, lane: Lane) -> None:
        self._woken[lane].wait(_LOOK_EVERY_S)
        self._woken[lane].clear()
        while not self.stopping.is_set() and (claim := claim_next(self.store, lane, self.id)):
            log.info("A job started", extra={"job": claim.job_id, "attempt": claim.attempt})
            started = time.monotonic()
            self._busy[lane].add(claim.name)
            self._queue.wake(lane)  # there may be more, for another slot or worker
            try:
                supervise(self.store, self._spares, claim, self.stopping)
            finally:
                self._busy[lane].discard(claim.name)
            self._spares.stock_up()  # only now, so that its imports do not compete with the job
            with self.store.read() as session:
                state = job.state if (job := session.get(Job, claim.job_id)) else "deleted"
            log.info(
                "A job left", extra={"job": claim.job_id, "state": state, "s": round(time.monotonic() - started, 1)}
            )

    def _listen(self) -> None:
        def work(lane: Lane, passed_on: int = 0) -> None:
            if len(self._busy[lane]) < self.slots:
                self._woken[lane].set()
            elif passed_on < _MOST_PASSES and self._queue.is_redis:
                self._queue.wake(lane, passed_on + 1)

        app = self._queue.app
        app.set_current()
        app.task(name=WORK, shared=False)(work)
        app.WorkController(pool_cls="solo", without_heartbeat=True, without_mingle=True, without_gossip=True).start()

    def _report(self) -> None:
        try:
            with self.store.write() as session:
                check_store(self.store, session)
                workers.report(session, self.id, self.name, self.slots)
        except InputError as error:  # the server was upgraded, or the folder is no longer mounted
            self.fault = error
            self.stopping.set()

    def _leave(self, threads: list[threading.Thread]) -> None:
        for thread in threads:
            thread.join()
        with suppress(DBAPIError), self.store.write() as session:
            session.execute(delete(models.Worker).filter_by(id=self.id))

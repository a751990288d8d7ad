"""`wingtrace worker`."""

import logging
import signal
import socket
from pathlib import Path

from wingtrace.errors import InputError
from wingtrace.logs import start_logging
from wingtrace.store.database import wait_out_outages
from wingtrace.store.opening import open_store
from wingtrace.store.settings import Settings
from wingtrace.store.workers import live_workers
lazy from wingtrace.store.queue import Queue
lazy from wingtrace_worker.worker import Worker

log = logging.getLogger(__name__)


def work(data_dir: Path | None, slots: int, check: bool) -> None:
    start_logging("info")
    store = open_store(Settings.from_environment(data_dir))
    if check:
        with store.read() as session:
            if not any(worker.name.startswith(f"{socket.gethostname()}:") for worker in live_workers(session)):
                raise InputError("No worker on this machine has reported lately. Start `wingtrace worker`.")
        return

    wait_out_outages(store.engine)
    worker = Worker(store, Queue(store.settings, poll_s=0.1), slots)
    signal.signal(signal.SIGTERM, lambda *_: worker.stopping.set())
    with worker.running():
        log.info("The worker is ready", extra={"worker": worker.name, "slots": slots})
        while not worker.stopping.wait(1):
            pass
    if worker.fault:
        raise worker.fault

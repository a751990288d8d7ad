"""The process that runs a job. It loads the libraries, then waits to be told which job."""

import gc
import importlib
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

_PRELOAD = ("wingtrace.environment.convert", "wingtrace.process.annotate", "wingtrace.analysis.figures")


def main() -> None:
    _give_way()
    supervisor = os.dup(1)
    os.dup2(2, 1)  # whatever a library prints goes to the log
    gc.disable()  # imports make no garbage worth the search
    from wingtrace.logs import start_logging
    from wingtrace.store.database import wait_out_outages
    from wingtrace.store.execute import execute
    from wingtrace.store.jobs import Claim
    from wingtrace.store.settings import Settings
    from wingtrace.store.store import Store

    start_logging()
    store = Store(Settings.from_environment())
    wait_out_outages(store.engine)
    for module in _PRELOAD:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    orders: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_take_orders, args=[orders], daemon=True).start()
    while True:
        job_id, attempt = orders.get().split()
        execute(store, Claim(job_id, int(attempt)))
        os.write(supervisor, b"\n")
        gc.collect()


def _give_way() -> None:
    """People's maps get the processor first, and if the machine runs out of memory, Linux ends a job and no server."""
    if os.name == "posix":
        os.nice(10)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _take_orders(orders: SimpleQueue[str]) -> None:
    """The pipe closes when the supervisor dies, and then so must this."""
    for line in sys.stdin:
        orders.put(line)
    os._exit(1)


if __name__ == "__main__":
    main()

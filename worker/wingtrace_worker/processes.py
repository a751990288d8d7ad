"""Freshly spawned processes for jobs.

A process of its own makes cancelling prompt, contains a job that exhausts memory or crashes a C library, and avoids
forking. They are started ahead of need, so that a job does not wait for Python's imports.
"""

import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress

import psutil

from wingtrace.store.jobs import Claim
from wingtrace.store.settings import Settings

_PARTING_S = 10


class JobProcess:
    def __init__(self, settings: Settings) -> None:
        self.jobs_left = settings.jobs_per_process
        # In a group of its own, so that Ctrl-C reaches the server alone and does not look like a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wingtrace_worker.child"],
            stdin=subprocess.PIPE,
            bufsize=0,
            env=os.environ | settings.environment(),
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def start(self, claim: Claim) -> None:
        assert self._process.stdin
        self.jobs_left -= 1
        with suppress(OSError):  # it has died, which `wait` reports
            self._process.stdin.write(f"{claim.job_id} {claim.attempt}\n".encode())

    def wait(self, seconds: float) -> int | None:
        """Its exit status, or None if it still runs."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def memory_bytes(self) -> int:
        """Without the files that it has mapped, which the system can drop."""
        total = 0
        for process in self._family():
            with suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)
        return total

    def kill(self) -> None:
        with self._process:
            for process in self._family():
                with suppress(psutil.Error):
                    process.kill()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process.poll() is None:
                own = psutil.Process(self._process.pid)
                return [own, *own.children(recursive=True)]
        return []


class Spares:
    def __init__(self, settings: Settings, count: int) -> None:
        self._settings, self._count = settings, count
        self._lock = threading.Lock()
        self._waiting: deque[JobProcess] = deque()

    def stock_up(self) -> None:
        with self._lock:
            while len(self._waiting) < self._count:
                self._waiting.append(JobProcess(self._settings))

    def take(self) -> JobProcess:
        with self._lock:
            while self._waiting:
                if (process := self._waiting.popleft()).wait(0) is None:
                    return process
        return JobProcess(self._settings)

    def take_back(self, process: JobProcess) -> None:
        """One that has finished its job by itself."""
        with self._lock:
            if process.jobs_left > 0 and self._count:
                self._waiting.appendleft(process)
                return
        process.wait(_PARTING_S)  # it is tidying up
        process.kill()

    def close(self) -> None:
        with self._lock:
            self._count = 0
            while self._waiting:
                self._waiting.pop().kill()

"""Spawned processes for jobs, each of which runs one at a time.

A process of its own makes cancelling prompt, contains a job that exhausts memory or crashes a C library, and avoids
forking. They are started ahead of need and used again, so that a job does not wait for Python's imports.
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
_MOST_IDLE = 2
_MOST_IDLE_BYTES = max(1.5e9, psutil.virtual_memory().total / 8)


class JobProcess:
    def __init__(self, settings: Settings) -> None:
        self.jobs_left = settings.jobs_per_process
        # In a group of its own, so that Ctrl-C reaches the server alone and does not look like a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wingtrace_worker.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | settings.environment(),
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._idle = threading.Event()
        self._idle.set()
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self, claim: Claim) -> None:
        assert self._process.stdin
        self.jobs_left -= 1
        self._idle.clear()
        with suppress(OSError):  # it has died, which `status` reports
            self._process.stdin.write(f"{claim.job_id} {claim.attempt}\n".encode())

    def wait(self, seconds: float) -> bool:
        """Whether it has left its job, and tidied up after it."""
        return self._idle.wait(seconds)

    def status(self) -> int | None:
        """Its exit status, or None if it still runs."""
        return self._process.poll()

    def _listen(self) -> None:
        """It writes a line after each job."""
        with suppress(OSError, ValueError):  # `kill` has closed the pipe
            for _ in self._process.stdout or ():
                self._idle.set()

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
    def __init__(self, settings: Settings) -> None:
        self._settings, self._count = settings, 1
        self._lock = threading.Lock()
        self._waiting: deque[JobProcess] = deque()

    def stock_up(self) -> None:
        with self._lock:
            while len(self._waiting) < self._count:
                self._waiting.append(JobProcess(self._settings))

    def take(self) -> JobProcess:
        with self._lock:
            while self._waiting:
                if (process := self._waiting.popleft()).status() is None:
                    return process
        return JobProcess(self._settings)

    def take_back(self, process: JobProcess) -> None:
        """One that has finished its job by itself."""
        fit = process.wait(_PARTING_S) and process.jobs_left > 0 and process.memory_bytes() < _MOST_IDLE_BYTES
        with self._lock:
            if fit and self._count:
                self._waiting.appendleft(process)
                if len(self._waiting) <= _MOST_IDLE:
                    return
                process = self._waiting.pop()
        process.kill()

    def close(self) -> None:
        with self._lock:
            self._count = 0
            while self._waiting:
                self._waiting.pop().kill()

"""Programs that can be started, killed and started again."""

import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil


def eventually[T](condition: Callable[[], T | None], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("It did not happen.")
        time.sleep(0.05)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Program:
    """Its output goes to `log`. As a context it runs from start to end."""

    def __init__(self, command: Sequence[object], log: Path, ready: Callable[[], object], **options: Any) -> None:
        self.command, self.log, self._ready, self._options = [str(part) for part in command], log, ready, options

    def start(self, wait: bool = True) -> None:
        with self.log.open("ab") as out:
            self.process = subprocess.Popen(
                self.command, stdout=out, stderr=out, stdin=subprocess.DEVNULL, **self._options
            )
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        eventually(lambda: self.process.poll() is not None or self._ready())
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} has stopped:\n{self.log.read_text(encoding='utf-8')[-3000:]}")

    def kill(self) -> None:
        """With all its children and no warning, as a power cut would."""
        if self.process.poll() is not None:
            return
        own = psutil.Process(self.process.pid)
        own.suspend()
        family = [own, *own.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        eventually(lambda: not any(map(is_alive, family)))

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.kill()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False

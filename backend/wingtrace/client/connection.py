"""Requests, downloads and progress bars."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import httpx
from tqdm.auto import tqdm

from wingtrace.errors import InputError
from wingtrace.files import atomic

type Bar = tqdm[NoReturn]

PATIENCE_S = 600
_PASSING = (409, 423, 502, 503, 504)


class ServerError(RuntimeError):
    """The server could not be reached, or refused or failed for a reason other than bad input."""


class Unavailable(ServerError):
    """It may work if it is tried again."""


class Connection:
    def __init__(self, url: str, token: str, progress: bool) -> None:
        self.url, self.progress = url.rstrip("/"), progress
        self._http = httpx.Client(
            base_url=f"{self.url}/api",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(600, connect=10),
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),  # a proxy cannot reach loopback
        )

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._stream(method, path, **options) as response:
            response.read()
        return response

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, params=query).json()

    def content(self, path: str) -> bytearray:
        """Without the second copy that joining its blocks would make."""
        content = bytearray()
        with self._stream("GET", path) as response:
            for block in response.iter_bytes():
                content += block
        return content

    def download(self, path: str, target: str | os.PathLike[str]) -> Path:
        """The file appears only once it is whole."""
        with (
            self._stream("GET", path) as response,
            atomic(Path(target)) as partial,
            partial.open("wb") as out,
            self.bar("Downloading", float(response.headers.get("content-length", 0)), unit="B", unit_scale=True) as bar,
        ):
            for block in response.iter_bytes():
                bar.update(out.write(block))
        return Path(target)

    def bar(self, description: str, total: float, **options: Any) -> Bar:
        return tqdm(desc=description, total=total, disable=not self.progress, leave=False, delay=0.3, **options)

    @contextmanager
    def _stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.TransportError as error:
            raise Unavailable(f"No answer from {self.url} ({error}). Is `wingtrace serve` running?") from error


def patiently[T](attempt: Callable[[], T]) -> T:
    """Try again through a restart of the server or a break in the line. It must be safe to do twice."""
    deadline, pause = None, 0.2
    while True:
        try:
            return attempt()
        except Unavailable:
            deadline = deadline or time.monotonic() + PATIENCE_S
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 5)


def _refusal(response: httpx.Response) -> Exception:
    status, has_detail = response.status_code, response.read() and "json" in response.headers.get("content-type", "")
    message = (
        response.json()["detail"]
        if has_detail
        else f"{status} {response.reason_phrase} from {response.url}. Check the server's address, with any sub-path."
    )
    return (InputError if status in (413, 422, 460) else Unavailable if status in _PASSING else ServerError)(message)

"""A Wingtrace server, its workers and its people."""

import os
import secrets
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

import wingtrace
from harness.processes import Program, free_port
from wingtrace.client.lab import Lab
from wingtrace.store.settings import Settings, sqlite_url
from wingtrace.store.store import Store

COMMAND = Path(sys.executable).with_name("wingtrace")
ROOT = Path(__file__).parents[1]
PASSWORD = "a few plain words"
_TLS = httpx.create_ssl_context(trust_env=False)  # or each client reads all certificates again


def client(url: str, token: str | None = None) -> httpx.Client:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=60, verify=_TLS, trust_env=False)


@dataclass
class Person:
    url: str
    id: str
    login: str
    token: str

    def http(self) -> httpx.Client:
        return client(self.url, self.token)

    def lab(self) -> Lab:
        return wingtrace.connect(self.url, self.token, progress=False)


class Deployment(ExitStack):
    """Everything that it starts ends with it. `variables` choose the database, the queue and any other setting."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data, self.port = folder, folder / "data", free_port()
        self.url, self.token = f"http://127.0.0.1:{self.port}", secrets.token_hex(8)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("WINGTRACE")}
        self.environment |= {
            "WINGTRACE_DATA_DIR": str(self.data),
            "WINGTRACE_TOKEN": self.token,
            "PYTHONPATH": str(ROOT),
        }
        self.environment |= variables or {}
        self.workers: list[Program] = []

    def serve(self, *options: str, launcher: Sequence[str] = ()) -> Program:
        command = [*launcher, COMMAND, "serve", "--no-browser", "--port", self.port, *options]
        self.server = self.enter_context(
            Program(command, self.folder / "server.log", self.is_healthy, env=self.environment)
        )
        return self.server

    def add_worker(self, slots: int = 2, **variables: str) -> Program:
        log = self.folder / f"worker-{len(self.workers)}.log"

        def ready() -> bool:
            return f':{worker.process.pid}", "slots"' in log.read_text(encoding="utf-8")

        worker = Program([COMMAND, "worker", "--slots", slots], log, ready, env=self.environment | variables)
        self.workers.append(self.enter_context(worker))
        return worker

    def command(self, *arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run([COMMAND, *arguments], env=self.environment, capture_output=True, text=True, **options)

    def http(self, signed_in: bool = True) -> httpx.Client:
        return client(self.url, self.token if signed_in else None)

    def lab(self) -> Lab:
        return wingtrace.connect(self.url, self.token, progress=False)

    def invite(self, login: str) -> Person:
        """Someone who has followed an invitation and made an API token."""
        with self.http() as admin, self.http(signed_in=False) as browser:
            link = admin.post("/api/admin/invitations", json={"name": login}).raise_for_status().json()["link"]
            browser.headers["Origin"] = self.url
            joining = {"secret": link.partition("#")[2], "login": login, "password": PASSWORD}
            browser.post("/api/sign-in/join", json=joining).raise_for_status()
            token = browser.post("/api/me/tokens", json={"name": "tests"}).raise_for_status().json()["token"]
            return Person(self.url, browser.get("/api/me").json()["id"], login, token)

    def store(self) -> Store:
        """Its tables, to look at or to change behind its back."""
        database = self.environment.get("WINGTRACE_DATABASE_URL") or sqlite_url(self.data)
        store = Store(Settings(self.data, database, self.environment.get("WINGTRACE_BROKER_URL", "")))
        self.callback(store.engine.dispose)
        return store

    def is_healthy(self) -> bool:
        try:
            return httpx.get(f"{self.url}/api/health", verify=_TLS, trust_env=False).is_success
        except httpx.TransportError:
            return False

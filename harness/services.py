"""PostgreSQL with PostGIS, and Redis, from the system's packages. They listen on loopback and want a password."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import psycopg
import redis

from harness.processes import Program, free_port

INSTALL = "apt-get install postgresql-15-postgis-3 redis-server"


def postgres_folder() -> Path | None:
    """The programs of an installation that has PostGIS."""
    on_path = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    for folder in [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), *on_path]:
        if (folder / "initdb").exists():
            shared = subprocess.check_output([folder / "pg_config", "--sharedir"], text=True).strip()
            if Path(shared, "extension/postgis.control").exists():
                return folder
    return None


def missing() -> str | None:
    absent = [
        name for name, found in (("PostGIS", postgres_folder()), ("Redis", shutil.which("redis-server"))) if not found
    ]
    return f"{' and '.join(absent)} not installed ({INSTALL})" if absent else None


class Postgres(Program):
    def __init__(self, folder: Path, password: str) -> None:
        programs = postgres_folder()
        assert programs
        self.port, self.password = free_port(), password
        options: dict[str, Any] = {"cwd": folder}
        (folder / "password").write_text(password, encoding="utf-8")
        if os.geteuid() == 0:  # it refuses to run as root
            options["user"] = "postgres"
            shutil.chown(folder, "postgres")
        # A collation and a time zone unlike SQLite's, so that nothing can lean on those.
        unlike = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"]
        access = ["--username=wingtrace", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run(
            [programs / "initdb", "--no-sync", *unlike, *access, "db"], check=True, capture_output=True, **options
        )
        place = ["-D", "db", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-c", "timezone=Asia/Tokyo"]
        place += ["-c", "fsync=off"]  # what it has written outlives a kill without that
        super().__init__([programs / "postgres", *place], folder / "postgres.log", self._answers, **options)

    def url(self, database: str) -> str:
        return f"postgresql://wingtrace:{quote(self.password, safe='')}@127.0.0.1:{self.port}/{database}"

    def create(self, database: str) -> str:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(psycopg.sql.SQL("CREATE DATABASE {}").format(psycopg.sql.Identifier(database)))
        return self.url(database)

    def kill(self) -> None:
        super().kill()
        (self.log.parent / "db/postmaster.pid").unlink(missing_ok=True)

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)  # without waiting for its clients
        super().stop()

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Program):
    def __init__(self, folder: Path, password: str) -> None:
        self.port, self.password = free_port(), password
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--requirepass",
            password,
            "--save",
            "",
            "--databases",
            999,
        ]
        super().__init__(["redis-server", *options], folder / "redis.log", self._answers, cwd=folder)

    def url(self, database: int) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/{database}"

    def _answers(self) -> bool:
        try:
            return bool(redis.Redis.from_url(self.url(0)).ping())
        except redis.RedisError:
            return False


@dataclass
class Services:
    postgres: Postgres
    redis: Redis
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def fresh(self) -> dict[str, str]:
        """The variables for an empty database and an empty queue."""
        number = next(self._numbers)
        return {
            "WINGTRACE_DATABASE_URL": self.postgres.create(f"lab{number}"),
            "WINGTRACE_BROKER_URL": self.redis.url(number),
        }


@contextmanager
def running_services() -> Iterator[Services]:
    password = secrets.token_hex(12)
    with (
        TemporaryDirectory(prefix="wingtrace-services-") as name,
        Postgres(Path(name), password) as postgres,
        Redis(Path(name), password) as queue,
    ):
        yield Services(postgres, queue)

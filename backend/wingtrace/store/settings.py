"""How a deployment is set up. docs/server.md lists the variables."""

import math
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from platformdirs import user_data_path

from wingtrace.errors import InputError

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str
    broker_url: str
    public_url: str = ""
    """Where a lab's people open it, with no slash at the end. Empty on a laptop."""
    quota_gb: float = math.inf
    job_memory_gb: float = math.inf
    silence_s: float = 20
    """How long a job's worker may be silent before it counts as lost."""
    jobs_per_process: float = 1000

    @classmethod
    def from_environment(cls, data_dir: Path | None = None) -> Settings:
        folder = Path(data_dir or os.environ.get("WINGTRACE_DATA_DIR") or user_data_path("wingtrace", False)).resolve()
        public_url = _public_url(os.environ.get("WINGTRACE_PUBLIC_URL", ""))
        return cls(
            folder,
            os.environ.get("WINGTRACE_DATABASE_URL") or sqlite_url(folder),
            # The queue has a file of its own because every poll takes its write lock.
            os.environ.get("WINGTRACE_BROKER_URL") or f"sqla+sqlite:///{folder / 'queue.db'}",
            public_url,
            _positive("WINGTRACE_QUOTA_GB", 1000 if public_url else math.inf),
            _positive("WINGTRACE_JOB_MEMORY_GB", 0.85 * psutil.virtual_memory().total / 1e9),
            _positive("WINGTRACE_SILENCE_S", cls.silence_s),
            _positive("WINGTRACE_JOBS_PER_PROCESS", cls.jobs_per_process),
        )

    @property
    def root_path(self) -> str:
        return urlsplit(self.public_url).path

    def environment(self) -> dict[str, str]:
        """The variables that give another process this store."""
        return {
            "WINGTRACE_DATA_DIR": str(self.data_dir),
            "WINGTRACE_DATABASE_URL": self.database_url,
            "WINGTRACE_BROKER_URL": self.broker_url,
        }

    def owner_token(self) -> str:
        """WINGTRACE_TOKEN, or on a laptop a token made at the first start and readable by its owner alone.

        A lab server has accounts instead, and no such token unless it is set.
        """
        if (token := os.environ.get("WINGTRACE_TOKEN", "")) or self.public_url:
            return token
        path = self.data_dir / "token"
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(24), encoding="utf-8")
        return path.read_text(encoding="utf-8").strip()


def sqlite_url(folder: Path) -> str:
    return f"sqlite:///{folder / 'wingtrace.db'}"


def _public_url(text: str) -> str:
    """Spelled as a browser spells its origin."""
    if not text.strip():
        return ""
    url = urlsplit(text.strip())
    if url.scheme not in _DEFAULT_PORTS or not url.hostname or url.username or url.query or url.fragment:
        raise InputError(f"WINGTRACE_PUBLIC_URL cannot be '{text}'. Give one like https://lab.example.org/wingtrace.")
    return f"{url.scheme}://{url.netloc.lower().removesuffix(_DEFAULT_PORTS[url.scheme])}{url.path.rstrip('/')}"


def _positive(name: str, default: float) -> float:
    text = os.environ.get(name)
    try:
        number = float(text) if text else default
    except ValueError:
        number = math.nan
    if not number > 0:
        raise InputError(f"{name} cannot be '{text}'. Give a number above zero.")
    return number

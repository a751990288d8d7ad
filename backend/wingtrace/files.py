"""Writing and fingerprinting files."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or a folder, which takes the name `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        flush(partial)
        move(partial, path)
    finally:
        remove(partial)


def flush(path: Path) -> None:
    """Make sure that a file or a folder is on the disk itself."""
    for file in [path, *path.rglob("*")]:
        if file.is_file():
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        elif file.is_dir():
            flush_names(file)


def flush_names(folder: Path) -> None:
    """A new name is on the disk only once its folder is. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def move(whole: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    whole.replace(path)
    flush_names(path.parent)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    """An import needs a video's several times, so it is remembered while the file stays as it is."""
    status = path.stat()
    return _sha256(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=1024)
def _sha256(path: Path, *_: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

"""What GoPro's file names and metadata say. Only the shutter and the stabiliser are read, and never a position."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

SIDE_FILES = (".thm", ".lrv")
_MOST_BYTES = 1 << 20


def chapter_of(name: str) -> tuple[str, int]:
    """The name that a file shares with the other chapters of its recording, and its place among them.

    GX020119 follows GX010119, and GP011234 follows GOPR1234. Whatever a user has put around that must be the same.
    """
    stem = PurePosixPath(name).stem
    if found := re.search(r"(?i)(?<![a-z\d])(?:GOPR|G([PHX])(\d\d))(\d{4})(?!\d)", stem):
        series = "GOPR" if (found[1] or "P").upper() == "P" else f"G{found[1].upper()}01"
        return f"{stem[: found.start()]}{series}{found[3]}{stem[found.end() :]}", int(found[2] or 0)
    return stem, 0


def header(path: Path) -> bytes:
    """The settings in the file's user data, as GPMF."""
    with path.open("rb") as stream:
        start, end = 0, path.stat().st_size
        for wanted in (b"moov", b"udta", b"GPMF"):
            start, end = next(((a, b) for name, a, b in _boxes(stream, start, end) if name == wanted), (0, 0))
        stream.seek(start)
        return stream.read(min(end - start, _MOST_BYTES))


def readout_s(gpmf: bytes) -> float | None:
    value = next((value for key, value in _entries(gpmf) if key == b"SROT" and len(value) >= 4), None)
    return ms / 1000 if value and 0 < (ms := struct.unpack(">f", value[:4])[0]) < 100 else None


def is_stabilised(gpmf: bytes) -> bool:
    return any(key == b"EISE" and value.startswith(b"Y") for key, value in _entries(gpmf))


def _boxes(stream: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start + 16 <= end:
        stream.seek(start)
        size, name, large = struct.unpack(">I4sQ", stream.read(16))
        head, size = (16, large) if size == 1 else (8, size)
        if size < head or start + size > end:
            return
        yield name, start + head, start + size
        start += size


def _entries(gpmf: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each is a key, a type, a size, a count and a padded value. One of type 0 holds others."""
    at = 0
    while at + 8 <= len(gpmf):
        key, kind, size, count = struct.unpack_from(">4sBBH", gpmf, at)
        length, at = size * count * bool(kind), at + 8
        yield key, gpmf[at : at + length]
        at += -(-length // 4) * 4

"""Resumable uploads, checked by their hash."""

import base64
from collections.abc import Iterator
from pathlib import Path

from wingtrace.client.connection import Bar, Connection, patiently
from wingtrace.errors import InputError
from wingtrace.files import sha256

_TUS = {"Tus-Resumable": "1.0.0"}
_PATCH_BYTES = 1 << 28
_BLOCK_BYTES = 1 << 20


def upload(connection: Connection, study_path: str, path: Path, name: str, bar: Bar) -> str:
    """Send a file, going on from wherever this or an earlier program stopped. Returns its id."""
    size, before = path.stat().st_size, bar.n
    pairs = {"filename": name, "sha256": sha256(path)}
    metadata = ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in pairs.items())
    about = _TUS | {"Upload-Length": str(size), "Upload-Metadata": metadata}
    created = patiently(lambda: connection.request("POST", f"{study_path}/uploads", headers=about))
    id = created.headers["Location"].rpartition("/")[2]
    address = f"{study_path}/uploads/{id}"

    def send_more() -> int:
        offset = int(connection.request("HEAD", address, headers=_TUS).headers["Upload-Offset"])
        bar.update(before + offset - bar.n)
        length = min(size - offset, _PATCH_BYTES)
        headers = {"Upload-Offset": offset, "Content-Length": length, "Content-Type": "application/offset+octet-stream"}
        sent = _TUS | {key: str(value) for key, value in headers.items()}
        reply = connection.request("PATCH", address, headers=sent, content=_blocks(path, offset, length, bar))
        return int(reply.headers["Upload-Offset"])

    while patiently(send_more) < size:
        pass
    return id


def _blocks(path: Path, offset: int, length: int, bar: Bar) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.seek(offset)
        while length:
            block = stream.read(min(length, _BLOCK_BYTES))
            if not block:
                raise InputError(f"{path}: it became shorter while it was being sent. Upload it again.")
            length -= len(block)
            bar.update(len(block))
            yield block

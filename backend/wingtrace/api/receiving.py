"""Writes the bytes of uploads to the disk, hashing them on the way."""

import hashlib
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from io import BufferedRandom

import anyio
from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import update
from starlette.requests import ClientDisconnect

from wingtrace.files import flush_names
from wingtrace.store.models import File
from wingtrace.store.room import check_disk
from wingtrace.store.store import Store
from wingtrace.store.studies import discard_files

CHECKSUM_MISMATCH = 460
_BLOCK_BYTES = 1 << 22
_PATIENCE_S = 30
"""A laptop that goes to sleep closes no connection, and would hold its upload for ever."""
_KEPT_HASHES = 1000


class Receiver:
    def __init__(self) -> None:
        self._busy: set[str] = set()
        self._hashes: dict[tuple[str, int], hashlib._Hash] = {}
        """Of the first so many bytes of an upload. After a restart they are read from the disk again."""

    @contextmanager
    def alone(self, file_id: str) -> Iterator[None]:
        if file_id in self._busy:
            raise HTTPException(423, "Another request is still writing to this upload. Try again shortly.")
        self._busy.add(file_id)
        try:
            yield
        finally:
            self._busy.discard(file_id)

    async def receive(self, store: Store, file: File, stream: AsyncIterator[bytes]) -> int:
        """Bytes count once they are on the disk. Any that a killed server left beyond that are written over."""
        path, received = store.file_path(file.study_id, file.id), file.received

        def write(block: bytes | bytearray) -> None:
            check_disk(store, len(block))
            out.write(block)
            digest.update(block)

        with await run_in_threadpool(path.open, "r+b") as out:
            kept = self._hashes.pop((file.id, received), None)
            digest = await run_in_threadpool(_resume, out, received, kept)
            self._keep(file.id, received, digest.copy())
            try:
                async for block in _blocks(stream):
                    if received + len(block) > file.size:
                        raise HTTPException(413, f"{file.name}: more bytes came than the upload declared.")
                    await run_in_threadpool(write, block)
                    received += len(block)
                await run_in_threadpool(_flush, out)
            except Exception:
                await run_in_threadpool(os.truncate, path, file.received)
                raise
        await run_in_threadpool(record, store, file, received, digest.hexdigest())
        del self._hashes[file.id, file.received]
        if received < file.size:
            self._keep(file.id, received, digest)
        return received

    def _keep(self, file_id: str, length: int, digest: hashlib._Hash) -> None:
        self._hashes[file_id, length] = digest
        for key in [key for key in list(self._hashes)[:-_KEPT_HASHES] if key[0] not in self._busy]:
            del self._hashes[key]


def record(store: Store, file: File, received: int, sha256: str) -> None:
    """`sha256` is of the bytes so far."""
    whole = received == file.size
    if whole and file.sha256 not in (None, sha256):
        discard_files(store, [file.id])
        raise HTTPException(
            CHECKSUM_MISMATCH,
            f"{file.name}: what arrived is not the file that was announced, so it was discarded. "
            "The file changed while it was sent, or was damaged on the way. Upload it again.",
        )
    flush_names(store.file_path(file.study_id, file.id).parent)
    with store.write() as session:
        session.execute(
            update(File).filter_by(id=file.id).values(received=received, sha256=sha256 if whole else file.sha256)
        )


def _resume(out: BufferedRandom, length: int, kept: hashlib._Hash | None) -> hashlib._Hash:
    out.truncate(length)
    digest = kept or hashlib.file_digest(out, "sha256")
    out.seek(length)
    return digest


def _flush(out: BufferedRandom) -> None:
    out.flush()
    os.fsync(out.fileno())


async def _blocks(stream: AsyncIterator[bytes]) -> AsyncIterator[bytearray]:
    """Large ones, up to wherever the sender breaks off or falls silent."""
    block = bytearray()
    with suppress(ClientDisconnect, TimeoutError, StopAsyncIteration):
        while True:
            with anyio.fail_after(_PATIENCE_S):
                block += await anext(stream)
            if len(block) >= _BLOCK_BYTES:
                yield block
                block = bytearray()
    if block:
        yield block

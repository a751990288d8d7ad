"""Resumable uploads by tus 1.0, streamed straight to the data folder."""

import base64
import hashlib
import re
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from sqlalchemy import select

from wingtrace import limits
from wingtrace.api.access import Editor, Owner
from wingtrace.api.receiving import record
from wingtrace.errors import InputError, reading
from wingtrace.store.models import File, dataset_files, now
from wingtrace.store.room import check_room
from wingtrace.store.studies import discard_files

router = APIRouter(prefix="/studies/{study_id}", tags=["uploads"])
_METADATA = ("filename", "sha256")
_WORTH_RESUMING_BYTES = 2**24


async def _speaks_tus(_: Editor, tus_resumable: Annotated[str, Header()] = "") -> None:
    if tus_resumable != "1.0.0":
        raise HTTPException(412, "Uploads follow tus 1.0.0: send Tus-Resumable: 1.0.0.", {"Tus-Version": "1.0.0"})


@router.options("/uploads", status_code=204)
def describe_uploads(_: Editor) -> Response:
    abilities = {
        "Tus-Version": "1.0.0",
        "Tus-Extension": "creation,termination",
        "Tus-Max-Size": f"{limits.UPLOAD_BYTES}",
    }
    return Response(status_code=204, headers=abilities)


@router.post("/uploads", status_code=201, dependencies=[Depends(_speaks_tus)])
def create_upload(
    access: Editor,
    upload_length: Annotated[int, Header(ge=0)],
    upload_metadata: Annotated[str, Header(max_length=4000)],
) -> Response:
    """Upload-Metadata has `filename` and should have `sha256`, in hexadecimal, which the whole file must then match.

    If the caller has begun to send a large file of that name and hash before, the answer is that upload's address.
    """
    store, (name, sha256) = access.server.store, _read_metadata(upload_metadata)
    if upload_length > limits.UPLOAD_BYTES:
        raise HTTPException(
            413, f"{name}: it is past the limit of {limits.UPLOAD_BYTES / 1e9:g} GB for a file. Split it."
        )
    about = {
        "study_id": access.study_id,
        "user_id": access.user_id,
        "name": name,
        "size": upload_length,
        "sha256": sha256,
    }
    with store.write() as session, reading(name):
        unused = select(File).filter_by(**about).where(File.id.not_in(select(dataset_files.c.file_id)))
        file = session.scalar(unused.limit(1)) if sha256 and upload_length > _WORTH_RESUMING_BYTES else None
        if file is None:
            check_room(store, session, access.user_id, upload_length)
            session.add(file := File(**about))
            session.flush()
            path = store.file_path(access.study_id, file.id)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        file.created = now()  # from when an abandoned upload is counted
    if not file.size:
        record(store, file, 0, hashlib.sha256().hexdigest())
    location = f"{store.settings.root_path}/api/studies/{access.study_id}/uploads/{file.id}"
    return Response(status_code=201, headers={"Location": location, "Upload-Offset": str(file.received)})


@router.head("/uploads/{file_id}", dependencies=[Depends(_speaks_tus)])
def upload_offset(file_id: str, access: Editor) -> Response:
    file = access.get(File, file_id)
    return Response(headers={"Upload-Offset": str(file.received), "Upload-Length": str(file.size)})


@router.patch("/uploads/{file_id}", status_code=204, dependencies=[Depends(_speaks_tus)])
async def append(file_id: str, request: Request, access: Editor, upload_offset: Annotated[int, Header()]) -> Response:
    if request.headers.get("content-type") != "application/offset+octet-stream":
        raise HTTPException(415, "Send the bytes as application/offset+octet-stream.")
    with access.server.receiver.alone(file_id):
        file = await run_in_threadpool(access.get, File, file_id)
        if upload_offset != file.received:
            raise HTTPException(409, f"The upload stands at byte {file.received}. Resume from there.")
        received = file.received
        if received < file.size:
            with reading(file.name):
                received = await access.server.receiver.receive(access.server.store, file, request.stream())
    return Response(status_code=204, headers={"Upload-Offset": str(received)})


@router.delete("/uploads/{file_id}", status_code=204)
def discard_upload(file_id: str, access: Editor) -> Response:
    """Leaves a file that a dataset was read from."""
    discard_files(access.server.store, [access.get(File, file_id).id])
    return Response(status_code=204)


@router.post("/uploads/discard", status_code=204)
def discard_uploads(file_ids: Annotated[list[str], Body(max_length=limits.FILES_PER_IMPORT)], access: Editor) -> None:
    """Removes those of the uploads that exist and that no dataset was read from."""
    with access.server.store.read() as session:
        own = session.scalars(select(File.id).where(File.study_id == access.study_id, File.id.in_(file_ids))).all()
    discard_files(access.server.store, own)


@router.get("/files/{file_id}", response_class=FileResponse)
def download_original(file_id: str, access: Owner) -> FileResponse:
    file = access.get(File, file_id)
    if file.received < file.size:
        raise HTTPException(404, f"{file.name}: its upload has not finished.")
    path = access.server.store.file_path(access.study_id, file.id)
    return FileResponse(path, media_type="application/octet-stream", filename=file.name.rpartition("/")[2])


def _read_metadata(header: str) -> tuple[str, str | None]:
    pairs = (pair.strip().partition(" ") for pair in header.split(","))
    try:
        given = {key: base64.b64decode(value, validate=True).decode() for key, _, value in pairs if key in _METADATA}
    except ValueError:
        given = {}
    name = "".join(letter for letter in given.get("filename", "") if letter >= " ").replace("\\", "/").strip(" /")
    if not name:
        raise InputError("The upload has no name. Send Upload-Metadata with a filename in Base64.")
    if "sha256" in given and not re.fullmatch("[0-9a-fA-F]{64}", given["sha256"]):
        raise InputError(f"{name}: its sha256 is not 64 hexadecimal digits. Send those, in Base64.")
    return name, given.get("sha256", "").lower() or None

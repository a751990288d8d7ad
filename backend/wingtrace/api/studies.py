from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from sqlalchemy import select

from wingtrace.api.access import Owner
from wingtrace.api.identity import Caller
from wingtrace.api.schemas import JobOut, Name, Stored
from wingtrace.api.services import Services
from wingtrace.store import bin, studies
from wingtrace.store.archive_export import export_archive
from wingtrace.store.archive_import import check_empty
from wingtrace.store.models import Job, Member, Role, Study

router = APIRouter(prefix="/studies", tags=["studies"])


class StudyIn(BaseModel):
    name: Name


class StudyOut(Stored):
    role: Role


class ArchiveIn(BaseModel):
    file: str = Field(description="The id of a whole upload.")
    keep_name: bool = Field(False, description="Otherwise the study takes the archive's name.")


@router.get("")
def list_studies(server: Services, caller: Caller) -> list[StudyOut]:
    mine = select(Study, Member.role).join(Member).filter_by(user_id=caller.user.id).order_by(Study.created)
    with server.store.read() as session:
        return [_described(study, role) for study, role in session.execute(mine)]


@router.post("", status_code=201)
def create_study(body: StudyIn, server: Services, caller: Caller) -> StudyOut:
    """It is private until it is shared."""
    with server.store.write() as session:
        return _described(studies.create_study(session, body.name, caller.user.id), "owner")


@router.patch("/{study_id}")
def rename_study(body: StudyIn, access: Owner) -> StudyOut:
    with access.server.store.write() as session:
        study = session.get_one(Study, access.study_id)
        study.name = body.name
        return _described(study, access.role)


@router.delete("/{study_id}", status_code=204)
def delete_study(access: Owner) -> None:
    """Puts it in the bin, and cancels its jobs."""
    bin.throw_away(access.server.store, Study, access.study_id)


@router.get("/{study_id}/archive.zip", response_class=StreamingResponse)
def download_archive(access: Owner) -> StreamingResponse:
    with access.server.store.read() as session:
        name = quote(f"{session.get_one(Study, access.study_id).name.replace('/', ' ')}.wingtrace.zip")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}", "X-Accel-Buffering": "no"}
    return StreamingResponse(export_archive(access.server.store, access.study_id), 200, headers, "application/zip")


@router.post("/{study_id}/archive", status_code=202)
def import_archive(body: ArchiveIn, access: Owner) -> JobOut:
    """Fills this study, which must be empty, from an archive that was uploaded to it."""
    with access.server.store.read() as session:
        check_empty(session, access.study_id)
        studies.whole_uploads(session, access.study_id, [body.file])
    parameters = {"files": [body.file], "keep_name": body.keep_name}
    return access.submit(Job(kind="archive", name="import a study", lane="short", parameters=parameters))


def _described(study: Study, role: Role) -> StudyOut:
    return StudyOut(id=study.id, name=study.name, created=study.created, role=role)

"""What the caller may reach. Every route reaches a study through `_study`."""

import hmac
from dataclasses import dataclass
from typing import Annotated, get_args

from fastapi import Depends, HTTPException, Request
from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from wingtrace.analysis.contract import Kind
from wingtrace.api.identity import Bearer, identify, matches
from wingtrace.api.schemas import JobOut
from wingtrace.api.services import Server, Services
from wingtrace.store.models import CorrectionRow, Dataset, Job, LabelRow, Member, Role, Study, StudyRow, User, now
from wingtrace.store.room import check_queue, check_room


@dataclass(frozen=True)
class Access:
    server: Server
    study_id: str
    user: User
    role: Role

    @property
    def user_id(self) -> str:
        return self.user.id

    def get[Row: StudyRow](self, table: type[Row], id: str, whole: bool = False, binned: bool = False) -> Row:
        """One of this study's rows; with `whole`, its large columns too."""
        with self.server.store.read(binned) as session:
            row = session.get(table, id, options=[undefer("*")] if whole else [])
        if row is None or row.study_id != self.study_id:
            what = table.__name__.lower().removesuffix("row")
            raise HTTPException(404, f"This study has no such {what}. It may have been deleted.")
        return row

    def dataset(self, id: str, kind: Kind) -> Dataset:
        if (dataset := self.get(Dataset, id)).kind != kind:
            raise HTTPException(404, f"This dataset is not of the kind '{kind}'.")
        return dataset

    def submit(self, job: Job) -> JobOut:
        job.study_id, job.user_id = self.study_id, self.user_id
        with self.server.store.write() as session:
            check_queue(session, self.user_id)
            check_room(self.server.store, session, self.user_id)
            session.add(job)
        self.server.queue.wake(job.lane)
        return JobOut.model_validate(job)

    def undo(self, table: type[LabelRow | CorrectionRow], stroke: str) -> None:
        """An editor takes back their own strokes, and an owner anyone's."""
        rows = {"study_id": self.study_id, "stroke": stroke, "undone": None}
        with self.server.store.write() as session:
            if set(session.scalars(select(table.user_id).filter_by(**rows))) - {self.user_id} and self.role != "owner":
                raise HTTPException(403, "Someone else made that stroke. Only they or an owner can undo it.")
            session.execute(update(table).filter_by(**rows).values(undone=now()))

    def require(self, needed: Role) -> None:
        if get_args(Role).index(self.role) < get_args(Role).index(needed):
            raise HTTPException(403, f"Only the study's {needed}s can do this, and your role is {self.role}.")


def _study(server: Server, session: Session, study_id: str, user: User, needed: Role) -> Access:
    """To anyone who is not a member, admins included, a study looks like none."""
    role = session.scalar(select(Member.role).join(Study).where(Study.id == study_id, Member.user_id == user.id))
    if role is None:
        raise HTTPException(404, "There is no such study. It may have been deleted, or not be shared with you.")
    access = Access(server, study_id, user, role)
    access.require(needed)
    return access


def _as(role: Role, binned: bool = False) -> object:
    def access(study_id: str, request: Request, server: Services, bearer: Bearer) -> Access:
        with server.store.read(binned) as session:
            return _study(server, session, study_id, identify(request, server, bearer, session).user, role)

    return Depends(access)


Viewer = Annotated[Access, _as("viewer")]
Editor = Annotated[Access, _as("editor")]
Owner = Annotated[Access, _as("owner")]
OwnerEvenInBin = Annotated[Access, _as("owner", binned=True)]


def tile_key(server: Server, user: User, dataset_id: str) -> str:
    """Opens one grid's tiles and nothing else, for map programs that cannot send a header.

    It works while its user may see the grid, and until they change their password.
    """
    secret = user.password or server.token
    return f"{user.id}.{hmac.digest(secret.encode(), f'tiles {user.id} {dataset_id}'.encode(), 'sha256').hex()[:32]}"


def _tile_viewer(
    request: Request, study_id: str, dataset_id: str, server: Services, bearer: Bearer, key: str = ""
) -> Access:
    with server.store.read() as session:
        user = session.get(User, key.partition(".")[0]) if key else None
        if not (
            user
            and user.active
            and (user.password or server.token)
            and matches(key, tile_key(server, user, dataset_id))
        ):
            user = identify(request, server, bearer, session).user
        return _study(server, session, study_id, user, "viewer")


TileViewer = Annotated[Access, Depends(_tile_viewer)]

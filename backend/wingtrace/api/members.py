"""Sharing a study."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from wingtrace.api.access import Owner, Viewer
from wingtrace.api.schemas import Person
from wingtrace.errors import InputError
from wingtrace.store.models import Dataset, File, Member, Role, User

router = APIRouter(prefix="/studies/{study_id}", tags=["members"])


class MemberOut(Person):
    role: Role
    active: bool


class MemberIn(BaseModel):
    role: Role


@router.get("/members")
def list_members(access: Viewer) -> list[MemberOut]:
    members = select(User, Member.role).join(Member).filter_by(study_id=access.study_id).order_by(User.name)
    with access.server.store.read() as session:
        return [
            MemberOut(id=user.id, name=user.name, login=user.login, active=user.active, role=role)
            for user, role in session.execute(members)
        ]


@router.put("/members/{user_id}", status_code=204)
def share(user_id: str, body: MemberIn, access: Owner) -> None:
    with access.server.store.write() as session:
        if session.get(User, user_id) is None:
            raise HTTPException(404, "There is no such account. An admin can invite them.")
        session.merge(Member(study_id=access.study_id, user_id=user_id, role=body.role))
        _check_owned(session, access.study_id)


@router.delete("/members/{user_id}", status_code=204)
def unshare(user_id: str, access: Viewer) -> None:
    """An owner removes anyone, and anyone can leave."""
    if user_id != access.user_id:
        access.require("owner")
    with access.server.store.write() as session:
        session.execute(delete(Member).filter_by(study_id=access.study_id, user_id=user_id))
        owner = _check_owned(session, access.study_id)
        for table in (File, Dataset):  # they can no longer delete what they added, so it leaves their quota
            session.execute(update(table).filter_by(study_id=access.study_id, user_id=user_id).values(user_id=owner))


def _check_owned(session: Session, study_id: str) -> str:
    owners = select(Member.user_id).filter_by(study_id=study_id, role="owner").join(User).where(User.active)
    if (owner := session.scalar(owners.limit(1))) is None:
        raise InputError("A study needs an owner who can sign in. Make someone else its owner first.")
    return owner

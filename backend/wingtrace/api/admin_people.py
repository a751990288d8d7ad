"""Admins invite people and look after their accounts."""

from datetime import datetime

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from wingtrace.api.identity import Admin
from wingtrace.api.schemas import AccountOut, CredentialOut, Name
from wingtrace.api.services import Server, Services
from wingtrace.errors import InputError
from wingtrace.store import accounts
from wingtrace.store.models import OWNER, Credential, CredentialKind, Member, User, now

router = APIRouter(prefix="/admin", tags=["admin"])


class UserOut(AccountOut):
    active: bool
    own_quota_gb: float | None
    last_seen: datetime | None
    owned_studies: int


class UserChange(BaseModel):
    """Only the fields that are sent change. A null quota means the server's."""

    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    admin: bool = False
    active: bool = True
    quota_gb: float | None = Field(None, gt=0, le=1e9)


class InvitationIn(BaseModel):
    name: Name = Field(description="Whom it is for, as a note.")


class NewLink(CredentialOut):
    link: str
    """Shown this once. It works once."""


class Heir(BaseModel):
    to: str


@router.get("/users")
def list_users(_: Admin, server: Services) -> list[UserOut]:
    owned = select(Member.user_id, func.count()).filter_by(role="owner").group_by(Member.user_id)
    used = select(Credential.user_id, func.max(Credential.used)).group_by(Credential.user_id)
    with server.store.read() as session:
        studies, seen = dict(session.execute(owned).all()), dict(session.execute(used).all())
        return [
            UserOut(
                **dict(AccountOut.of(server.store, session, user)),
                active=user.active,
                own_quota_gb=user.quota_gb,
                last_seen=seen.get(user.id),
                owned_studies=studies.get(user.id, 0),
            )
            for user in session.scalars(select(User).order_by(User.created)).all()
        ]


@router.patch("/users/{user_id}", status_code=204)
def change_user(user_id: str, body: UserChange, caller: Admin, server: Services) -> None:
    """Switching an account off ends its sessions, tokens and links, and keeps its studies."""
    changes = body.model_dump(exclude_unset=True)
    if False in (changes.get("admin"), changes.get("active")):
        if user_id == caller.user.id:
            raise InputError("You cannot take away your own access. Ask another admin.")
        if user_id == OWNER and server.token:
            raise InputError("The server's own token signs this account in, so it stays an admin.")
    with server.store.write() as session:
        user = _user(session, user_id)
        for name, value in changes.items():
            setattr(user, name, value)
        if not user.active:
            accounts.revoke(session, user.id, "session", "token", "reset")
        if not (user.active and user.admin):
            accounts.revoke(session, user.id, "invitation")


@router.post("/users/{user_id}/reset", status_code=201)
def make_reset_link(user_id: str, request: Request, _: Admin, server: Services) -> NewLink:
    with server.store.write() as session:
        if not (user := _user(session, user_id)).login or not user.active:
            raise InputError("This account is switched off or has no user name, so it cannot sign in.")
        accounts.revoke(session, user_id, "reset")
        return _link(request, server, session, user_id, "reset", user.name)


@router.post("/users/{user_id}/hand-over", status_code=204)
def hand_over(user_id: str, body: Heir, _: Admin, server: Services) -> None:
    """Makes someone an owner of the studies that have no owner left but this switched-off account."""
    with server.store.write() as session:
        if _user(session, user_id).active or not _user(session, body.to).active:
            raise InputError("Studies are handed over from an account that is switched off, to one that is on.")
        owners = select(Member.study_id).filter_by(role="owner")
        tended = owners.join(User).where(User.active)
        for study_id in set(session.scalars(owners.filter_by(user_id=user_id))) - set(session.scalars(tended)):
            session.merge(Member(study_id=study_id, user_id=body.to, role="owner"))


@router.get("/invitations")
def list_invitations(_: Admin, server: Services) -> list[CredentialOut]:
    unused = select(Credential).where(Credential.kind == "invitation", Credential.expires > now())
    with server.store.read() as session:
        return [CredentialOut.model_validate(one) for one in session.scalars(unused.order_by(Credential.created))]


@router.post("/invitations", status_code=201)
def invite(body: InvitationIn, request: Request, caller: Admin, server: Services) -> NewLink:
    with server.store.write() as session:
        return _link(request, server, session, caller.user.id, "invitation", body.name)


@router.delete("/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(invitation_id: str, _: Admin, server: Services) -> None:
    with server.store.write() as session:
        session.execute(delete(Credential).filter_by(id=invitation_id, kind="invitation"))


def _user(session: Session, id: str) -> User:
    if (user := session.get(User, id)) is None:
        raise HTTPException(404, "There is no such account.")
    return user


def _link(request: Request, server: Server, session: Session, user_id: str, kind: CredentialKind, name: str) -> NewLink:
    """The secret follows a #, so it reaches no proxy's log."""
    credential, secret = accounts.issue(session, user_id, kind, name)
    return NewLink(link=f"{server.address(request)}/join#{secret}", **dict(CredentialOut.model_validate(credential)))

"""The caller's own account."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from wingtrace.api.identity import Caller, forget_session
from wingtrace.api.schemas import AccountOut, CredentialOut, Name, Person, Secret
from wingtrace.api.services import Services
from wingtrace.api.session import check_password
from wingtrace.errors import InputError
from wingtrace.store import accounts
from wingtrace.store.models import Credential, User

router = APIRouter(tags=["account"])


class AccountChange(BaseModel):
    name: Name


class PasswordChange(BaseModel):
    current: Secret
    new: Secret


class TokenIn(BaseModel):
    name: Name
    days: int | None = Field(None, ge=1, le=3650, description="Default: until it is revoked.")


class NewToken(CredentialOut):
    token: str
    """Shown this once."""


@router.get("/me")
def get_account(caller: Caller, server: Services) -> AccountOut:
    with server.store.read() as session:
        return AccountOut.of(server.store, session, caller.user)


@router.patch("/me", status_code=204)
def change_account(body: AccountChange, caller: Caller, server: Services) -> None:
    with server.store.write() as session:
        session.get_one(User, caller.user.id).name = body.name


@router.put("/me/password", status_code=204)
def change_password(body: PasswordChange, request: Request, caller: Caller, server: Services) -> None:
    """Signs out every other browser."""
    if not caller.user.login:
        raise InputError("This account has no password yet. Give it one with `wingtrace admin NAME`.")
    check_password(request, server, caller.user.login, body.current, 403)
    password = accounts.hash_password(body.new)
    with server.store.write() as session:
        session.get_one(User, caller.user.id).password = password
        accounts.revoke(session, caller.user.id, "session", "reset", but=caller.credential_id)


@router.delete("/me/session", status_code=204)
def sign_out(response: Response, caller: Caller, server: Services) -> None:
    with server.store.write() as session:
        session.execute(delete(Credential).filter_by(id=caller.credential_id, kind="session"))
    forget_session(server, response)


@router.get("/me/tokens")
def list_tokens(caller: Caller, server: Services) -> list[CredentialOut]:
    own = select(Credential).filter_by(user_id=caller.user.id, kind="token").order_by(Credential.created)
    with server.store.read() as session:
        return [CredentialOut.model_validate(one) for one in session.scalars(own)]


@router.post("/me/tokens", status_code=201)
def create_token(body: TokenIn, caller: Caller, server: Services) -> NewToken:
    """It can do whatever its user can."""
    with server.store.write() as session:
        life = timedelta(days=body.days) if body.days else None
        credential, secret = accounts.issue(session, caller.user.id, "token", body.name, life)
    return NewToken(token=secret, **dict(CredentialOut.model_validate(credential)))


@router.delete("/me/tokens/{token_id}", status_code=204)
def revoke_token(token_id: str, caller: Caller, server: Services) -> None:
    with server.store.write() as session:
        session.execute(delete(Credential).filter_by(id=token_id, user_id=caller.user.id, kind="token"))


@router.get("/people")
def list_people(_: Caller, server: Services) -> list[Person]:
    """Those whom a study can be shared with."""
    with server.store.read() as session:
        users = session.scalars(select(User).where(User.active, User.login.is_not(None)).order_by(User.login))
        return [Person.model_validate(user) for user in users]

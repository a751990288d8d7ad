"""The routes that need no token: health, and the ways of signing in."""

import logging
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace import __version__
from wingtrace.api.identity import check_origin, matches, start_session
from wingtrace.api.schemas import Name, Secret
from wingtrace.api.services import Server, Services
from wingtrace.errors import InputError
from wingtrace.store import accounts
from wingtrace.store.models import OWNER, Credential, User

router = APIRouter(tags=["session"])
log = logging.getLogger(__name__)


class Ways(BaseModel):
    token: bool
    password: bool
    """Whether there is any account yet."""


class Password(BaseModel):
    login: Annotated[str, Field(max_length=200)]
    password: Secret


class Link(BaseModel):
    secret: Secret
    """What follows the # of an invitation's or a reset's link."""


class LinkOut(BaseModel):
    kind: Literal["invitation", "reset"]
    login: str | None
    """Whose password it resets."""


class Joining(Link):
    password: Secret
    login: Annotated[str, Field(max_length=200)] = ""
    name: Name | None = None


@router.get("/health")
def health(server: Services) -> dict[str, str]:
    """Answers 503 while the database does not."""
    with server.store.read() as session:
        session.execute(select(1))
    return {"status": "ok", "version": __version__}


@router.get("/sign-in/ways")
def ways_to_sign_in(server: Services) -> Ways:
    with server.store.read() as session:
        any_account = session.scalar(select(User.id).where(User.password.is_not(None)).limit(1))
    return Ways(token=bool(server.token), password=bool(any_account))


@router.get("/sign-in", status_code=303)
def sign_in_with_token(token: str, server: Services) -> RedirectResponse:
    """Sets the browser's cookie, and takes the owner's token out of its address bar."""
    home = f"{server.store.settings.root_path}/"
    if not matches(token.strip(), server.token):
        return RedirectResponse(f"{home}?refused", 303)
    response = RedirectResponse(home, 303)
    with server.store.write() as session:
        start_session(server, session, OWNER, response)
    return response


@router.post("/sign-in", status_code=204)
def sign_in(body: Password, request: Request, response: Response, server: Services) -> None:
    check_origin(request, server)
    user = check_password(request, server, body.login, body.password, 401)
    with server.store.write() as session:
        start_session(server, session, user.id, response)


@router.post("/sign-in/link")
def describe_link(body: Link, server: Services) -> LinkOut:
    with server.store.read() as session:
        credential, user = _linked(session, body.secret)
    return (
        LinkOut(kind="reset", login=user.login)
        if credential.kind == "reset"
        else LinkOut(kind="invitation", login=None)
    )


@router.post("/sign-in/join", status_code=204)
def join(body: Joining, request: Request, response: Response, server: Services) -> None:
    """Uses a link up. An invitation makes an account; a reset sets a password and ends its sessions and tokens."""
    check_origin(request, server)
    describe_link(body, server)
    password = accounts.hash_password(body.password)
    with server.store.write() as session:
        credential, user = _linked(session, body.secret)
        if credential.kind == "invitation":
            login = accounts.free_login(session, body.login)
            session.add(user := User(login=login, name=body.name or login))
        user.password = password
        session.delete(credential)
        session.flush()
        accounts.revoke(session, user.id, "session", "token", "reset")
        start_session(server, session, user.id, response)
    log.info("A link was used", extra={"kind": credential.kind, "user": user.id})


def check_password(request: Request, server: Server, login: str, password: str, refusal: int) -> User:
    with server.store.read() as session:
        user = accounts.find_user(session, login)
    with server.throttle.attempt(accounts.plain_login(login), request.client.host if request.client else ""):
        if not accounts.knows_password(user, password) or user is None:
            raise HTTPException(refusal, "The user name or the password is wrong. An admin can send you a reset link.")
    if not user.active:
        raise HTTPException(403, "This account has been switched off. Ask an admin.")
    request.state.user_id = user.id
    return user


def _linked(session: Session, secret: str) -> tuple[Credential, User]:
    if not (found := accounts.redeem(session, secret, "invitation", "reset")):
        raise InputError("This link has been used, has run out or is incomplete. Ask an admin for a new one.")
    return found

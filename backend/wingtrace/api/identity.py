"""Who is calling: by the owner's token, an API token, or the browser's cookie."""

import hmac
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import update
from sqlalchemy.orm import Session

from wingtrace.api.services import Server, Services
from wingtrace.store import accounts
from wingtrace.store.models import OWNER, Credential, User, now

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_READING = ("GET", "HEAD")
_NOTE_USE_EVERY = timedelta(hours=1)


@dataclass(frozen=True)
class Identity:
    user: User
    credential_id: str = ""


def matches(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())


def identify(request: Request, server: Server, bearer: Bearer, session: Session) -> Identity:
    if bearer and matches(bearer.credentials, server.token):
        request.state.user_id = OWNER
        return Identity(session.get_one(User, OWNER))
    if bearer:
        found = accounts.redeem(session, bearer.credentials, "token")
    elif found := accounts.redeem(session, request.cookies.get(_cookie(server), ""), "session", key=server.token):
        check_origin(request, server, required=request.method not in _READING)
    if not found:
        remedy = (
            "Use the address or the token that `wingtrace serve` printed."
            if server.token
            else "Sign in. For a program, make an API token on your account's page."
        )
        raise HTTPException(401, f"The token is missing, wrong or revoked. {remedy}", {"WWW-Authenticate": "Bearer"})
    credential, user = found
    request.state.user_id = user.id
    if not credential.used or now() - credential.used > _NOTE_USE_EVERY:
        _note_use(server, credential)
    return Identity(user, credential.id)


def check_origin(request: Request, server: Server, required: bool = False) -> None:
    """The guard against forged requests. Browsers name the page behind every request that can change anything.

    SameSite alone would trust any other port of this machine, and any other host of the institute.
    """
    own, given = urlsplit(server.address(request)), request.headers.get("origin")
    if given != f"{own.scheme}://{own.netloc}" and (given or required):
        raise HTTPException(403, f"This request did not come from Wingtrace's own page. Open it at {own.geturl()}.")


def start_session(server: Server, session: Session, user_id: str, response: Response) -> None:
    secret = accounts.issue(session, user_id, "session", key=server.token)[1]
    _set_cookie(server, response, secret, 400 * 86400)  # the server decides when it ends


def forget_session(server: Server, response: Response) -> None:
    _set_cookie(server, response, "", 0)


def _set_cookie(server: Server, response: Response, value: str, seconds: int) -> None:
    settings = server.store.settings
    secure, path = settings.public_url.startswith("https:"), settings.root_path or "/"
    response.set_cookie(_cookie(server), value, seconds, path=path, secure=secure, httponly=True, samesite="lax")


def _cookie(server: Server) -> str:
    """Cookies ignore ports, so two servers on one machine need different names."""
    return f"wingtrace-{server.identity[:8]}"


def _note_use(server: Server, credential: Credential) -> None:
    """A session lasts as long as it is used."""
    expires = now() + accounts.LIFETIMES["session"] if credential.kind == "session" else credential.expires
    with server.store.write() as session:
        session.execute(update(Credential).filter_by(id=credential.id).values(used=now(), expires=expires))


def _identity(request: Request, server: Services, bearer: Bearer) -> Identity:
    with server.store.read() as session:
        return identify(request, server, bearer, session)


Caller = Annotated[Identity, Depends(_identity)]


async def _admin(caller: Caller) -> Identity:
    if not caller.user.admin:
        raise HTTPException(403, "Only an admin can do this.")
    return caller


Admin = Annotated[Identity, Depends(_admin)]

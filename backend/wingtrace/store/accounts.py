"""Accounts, passwords, and the secrets that stand for them: sessions, API tokens and links."""

import hmac
import re
import secrets
import threading
import unicodedata
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wingtrace.errors import InputError
from wingtrace.store.models import OWNER, Credential, CredentialKind, User, now

SHORTEST_PASSWORD = 10
LIFETIMES: dict[CredentialKind, timedelta] = {
    "session": timedelta(days=30),
    "invitation": timedelta(days=7),
    "reset": timedelta(days=2),
}
_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each takes 64 MB


def plain_login(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def find_user(session: Session, login: str) -> User | None:
    return session.scalar(select(User).filter_by(login=plain_login(login)))


def free_login(session: Session, text: str) -> str:
    if not re.fullmatch(r"[\w.+@-]{1,100}", login := plain_login(text)):
        raise InputError(
            "A user name has letters, digits and . + @ - _ only, with no spaces. An email address will do."
        )
    if find_user(session, login):
        raise InputError(f"The user name '{login}' is taken. Choose another.")
    return login


def hash_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"A password needs at least {SHORTEST_PASSWORD} characters. A few words make a good one.")
    with _hashing:
        return _hasher.hash(unicodedata.normalize("NFKC", password))


def knows_password(user: User | None, password: str) -> bool:
    """Takes as long where there is no such account."""
    stored = (user and user.password) or _nobodys_password()
    try:
        with _hashing:
            return _hasher.verify(stored, unicodedata.normalize("NFKC", password))
    except VerificationError:
        return False


@cache
def _nobodys_password() -> str:
    return _hasher.hash(secrets.token_hex())


def make_admin(session: Session, login: str, name: str | None, password_hash: str) -> User:
    """Make an admin, or give an account back its access. The first takes over the owner's account and its studies."""
    if (user := find_user(session, login)) is None:
        owner, login = session.get_one(User, OWNER), free_login(session, login)
        session.add(user := User() if owner.login else owner)
        user.login = user.name = login
    user.name, user.password, user.admin, user.active = name or user.name, password_hash, True, True
    session.flush()
    revoke(session, user.id, "session", "reset")
    return user


def issue(
    session: Session, user_id: str, kind: CredentialKind, name: str = "", life: timedelta | None = None, key: str = ""
) -> tuple[Credential, str]:
    """A new credential and its secret, which holds only as long as `key` stays the same."""
    secret, life = f"wt_{secrets.token_hex(24)}", life or LIFETIMES.get(kind)
    expires = now() + life if life else None
    session.add(credential := Credential(user_id=user_id, kind=kind, name=name, digest=_digest(secret, key)))
    credential.expires = expires
    session.flush()
    return credential, secret


def redeem(session: Session, secret: str, *kinds: CredentialKind, key: str = "") -> tuple[Credential, User] | None:
    valid = Credential.kind.in_(kinds), User.active, Credential.expires.is_(None) | (Credential.expires > now())
    found = session.execute(
        select(Credential, User).join(User).where(Credential.digest == _digest(secret, key), *valid)
    )
    return next(((credential, user) for credential, user in found), None)


def revoke(session: Session, user_id: str, *kinds: CredentialKind, but: str = "") -> None:
    session.execute(
        delete(Credential).where(Credential.user_id == user_id, Credential.kind.in_(kinds), Credential.id != but)
    )


def _digest(secret: str, key: str) -> str:
    """A quick hash is enough for 192 random bits."""
    return hmac.digest(key.encode(), secret.encode(), "sha256").hex()

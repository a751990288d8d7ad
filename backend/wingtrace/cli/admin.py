"""`wingtrace admin`."""

import getpass
import sys
from pathlib import Path

from wingtrace.errors import InputError
from wingtrace.store import accounts
from wingtrace.store.opening import open_store
from wingtrace.store.settings import Settings


def make_admin(data_dir: Path | None, login: str, name: str | None) -> None:
    settings = Settings.from_environment(data_dir)
    store = open_store(settings)
    password = accounts.hash_password(_ask_password())
    with store.write() as session:
        user = accounts.make_admin(session, login, name, password)
    print(f"'{user.login}' is an admin, and can sign in{f' at {settings.public_url}' * bool(settings.public_url)}.")


def _ask_password() -> str:
    """Never from the command line, which other users of the machine can read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    if (password := getpass.getpass()) != getpass.getpass("The same again: "):
        raise InputError("The two passwords differ. Try again.")
    return password

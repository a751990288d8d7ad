"""Opening a store: its migrations, and the proof that a data folder and a database belong together."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

from alembic import command, util
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from wingtrace.errors import InputError
from wingtrace.files import atomic
from wingtrace.store.models import Fact, File, new_id
from wingtrace.store.settings import Settings, sqlite_url
from wingtrace.store.store import Store

IDENTITY = "identity"
"""The name of a fact, and of a file in the data folder that holds the same random value."""


def prepare_store(settings: Settings) -> Store:
    """Make the store if it is new, and bring it to this version."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    store, own_database = Store(settings), settings.data_dir / "wingtrace.db"
    if settings.database_url == sqlite_url(settings.data_dir):
        if not own_database.exists() and identity_of(store) and any(store.study_path("").glob("*")):
            raise _strangers(store)
        own_database.touch()
        own_database.chmod(0o600)
    for private in (store.study_path(""), store.scratch_path()):  # the folder itself may be open to all
        private.mkdir(exist_ok=True)
        private.chmod(0o700)
    with _reaching(store):
        migrate(store)
    with store.write(binned=True) as session:
        mark, fact = identity_of(store), session.get(Fact, IDENTITY)
        if fact and fact.value == mark:
            return store
        if (fact and session.scalar(select(File.id).limit(1))) or (mark and any(store.study_path("").glob("*"))):
            raise _strangers(store)
        fact = session.merge(Fact(name=IDENTITY, value=new_id()))
        with atomic(settings.data_dir / IDENTITY) as partial:
            partial.write_text(fact.value, encoding="utf-8")
    return store


def open_store(settings: Settings) -> Store:
    """A store that a server has prepared. It is left unchanged."""
    store = Store(settings)
    if not identity_of(store):
        raise InputError(
            f"{settings.data_dir} is not a server's data folder. Start `wingtrace serve` first, and give its folder "
            "with --data-dir or WINGTRACE_DATA_DIR. On another machine, mount that folder."
        )
    with _reaching(store), store.read() as session:
        check_store(store, session)
    return store


def check_store(store: Store, session: Session) -> None:
    if (stored := MigrationContext.configure(session.connection()).get_current_revision()) != _head():
        raise InputError(
            f"The database is in format {stored or 'none'}, and this Wingtrace uses {_head()}. "
            "Give it the server's WINGTRACE_DATABASE_URL, and install the server's version."
        )
    if (fact := session.get(Fact, IDENTITY)) is None or fact.value != identity_of(store):
        raise _strangers(store)


def migrate(store: Store) -> None:
    with store.writer.begin() as connection:
        setup = _alembic()
        setup.attributes["connection"] = connection
        try:
            command.upgrade(setup, "head")
        except util.CommandError as error:
            raise InputError(f"The data were stored by a later version ({error}). Upgrade Wingtrace.") from error


def _alembic() -> Config:
    setup = Config()
    setup.set_main_option("script_location", str(files("wingtrace_migrations")).replace("%", "%%"))
    return setup


@cache
def _head() -> str | None:
    return ScriptDirectory.from_config(_alembic()).get_current_head()


def identity_of(store: Store) -> str:
    path = store.settings.data_dir / IDENTITY
    return path.read_text(encoding="utf-8").strip() if path.exists() else ""


def describe(store: Store) -> str:
    return f"the folder {store.settings.data_dir} and the database {store.engine.url}"


def _strangers(store: Store) -> InputError:
    remedy = (
        "The folder has studies that this database does not know. Set WINGTRACE_DATABASE_URL to their database. "
        "If that "
        "is lost, or to change databases, move the folder aside and restore a backup into an empty one."
        if any(store.study_path("").glob("*"))
        else "The folder has no studies. Set WINGTRACE_DATA_DIR to the server's folder, and check that it is "
        "mounted. If "
        "that is lost, restore a backup with an empty database too."
    )
    return InputError(f"{describe(store).replace('the', 'The', 1)} do not belong together. {remedy}")


@contextmanager
def _reaching(store: Store) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        cause = " ".join(str(error.orig).split())
        raise InputError(
            f"The database {store.engine.url} cannot be used ({cause}). Check WINGTRACE_DATABASE_URL, that it is "
            "running, and on PostgreSQL that a superuser has run CREATE EXTENSION postgis in it."
        ) from error

"""Backups of a running deployment, and restoring one.

A backup is a dated folder: the tables as one SQLite file whatever the database, the files that they name, and
manifest.json with each one's SHA-256. Files that the backup before it has are hard links to those.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, Select, Table, delete, insert, select, update

from wingtrace.errors import InputError, listed
from wingtrace.files import atomic, flush, move, remove, sha256
from wingtrace.store.models import Base, Credential, Dataset, Fact, File, Job, Study, User, now
from wingtrace.store.opening import migrate
from wingtrace.store.settings import Settings, sqlite_url
from wingtrace.store.store import Store, lasting_files

LAST_BACKUP = "last backup"
_DATABASE, _MANIFEST = "wingtrace.db", "manifest.json"
_OF_THE_PLACE = ("facts", "workers", "extents")
_ACCOUNTS = ("users", "credentials")
Progress = Callable[[list[str]], Iterable[str]]


class Entry(BaseModel):
    sha256: str
    size: int
    modified_ns: int


class Manifest(BaseModel):
    files: dict[str, Entry] = {}
    faults: list[str] = []
    """What was missing or damaged in the data folder."""


def back_up(store: Store, into: Path, progress: Progress = iter) -> tuple[Path, Manifest]:
    into = into.resolve()
    if into.is_relative_to(store.settings.data_dir):
        raise InputError(f"{into} is inside the data folder. Give a folder elsewhere, best on another disk.")
    into.mkdir(mode=0o700, parents=True, exist_ok=True)
    earlier = next(reversed(_backups_in(into)), None)
    known = _manifest(earlier).files if earlier else {}
    folder, manifest = into / f"{now():%Y-%m-%dT%H-%M-%S.%f}Z", Manifest()
    with atomic(folder) as partial:
        partial.mkdir(mode=0o700)
        missing: set[str] = set()
        # Someone may empty the bin between the snapshot of the tables and the copying. Then it takes another snapshot.
        while True:
            with _sqlite_store(partial) as copy:
                _snapshot(store, copy)
                needed, absent = _needed_files(store, copy)
            for name in progress([name for name in needed if name not in manifest.files]):
                try:
                    link = (earlier / name, known[name]) if earlier and name in known else None
                    manifest.files[name] = _keep(store.settings.data_dir / name, partial / name, link)
                except FileNotFoundError:
                    absent.add(name)
            if absent <= missing:
                break
            missing |= absent
        for name in set(manifest.files) - set(needed):
            del manifest.files[name]
            remove(partial / name)
        changed = [name for name, entry in manifest.files.items() if needed[name] not in (None, entry.sha256)]
        manifest.faults = [f"{name} is missing" for name in sorted(absent)] + [f"{n} has changed" for n in changed]
        database = partial / _DATABASE
        manifest.files[_DATABASE] = Entry(sha256=sha256(database), size=database.stat().st_size, modified_ns=0)
        (partial / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    if not manifest.faults:
        with store.write() as session:
            session.merge(Fact(name=LAST_BACKUP, value=now().isoformat()))
    return folder, manifest


def restore(store: Store, source: Path, progress: Progress = iter) -> tuple[Path, Manifest]:
    """Bring back a backup, or the newest in a folder of them. Its tables appear only once every file is checked."""
    folder = source if (source / _MANIFEST).exists() else next(reversed(_backups_in(source)), None)
    if folder is None:
        raise InputError(f"{source} holds no backup. Give a folder that `wingtrace backup` wrote to.")
    manifest, home = _manifest(folder), store.settings.data_dir
    with store.engine.connect() as connection:
        _check_empty(connection)
    store.scratch_path("restoring").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=store.scratch_path("restoring")) as name:
        staged = Path(name)
        for name in progress(list(manifest.files)):
            if not (staged / name).resolve().is_relative_to(staged):
                raise InputError(f"{folder}: its manifest names '{name}', which is outside it. Use another backup.")
            if not (folder / name).is_file() or _copy(folder / name, staged / name) != manifest.files[name].sha256:
                raise InputError(f"{folder / name} is missing or damaged, so nothing was restored. Use another backup.")
        flush(staged)
        with _sqlite_store(staged) as copy, copy.engine.connect() as origin, store.writer.begin() as target:
            _check_empty(target)
            has_accounts = origin.scalar(select(User.id).where(User.login.is_not(None)).limit(1))
            if has_accounts:
                target.execute(delete(Credential))
                target.execute(delete(User))
            _copy_rows(origin, target, _OF_THE_PLACE + (() if has_accounts else _ACCOUNTS))
            for study in staged.glob("studies/*"):
                remove(home / "studies" / study.name)  # from a restore that was broken off
                move(study, home / "studies" / study.name)
    return folder, manifest


def _check_empty(connection: Connection) -> None:
    if names := connection.scalars(select(Study.name)).all():
        raise InputError(
            f"This deployment already has studies, counting those in the bin: {listed(names)}. Restore into an empty "
            "data folder and database. To add a study to a server in use, export it and import its archive."
        )


def _backups_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"[0-9]*Z/{_MANIFEST}"))


def _manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    except ValidationError as error:
        raise InputError(f"{folder / _MANIFEST} is damaged. Move that backup away, and use another.") from error


@contextmanager
def _sqlite_store(folder: Path) -> Iterator[Store]:
    """The SQLite file in a folder, brought to this version. Closing it leaves all of it in that one file."""
    store = Store(Settings(folder, sqlite_url(folder), ""))
    try:
        migrate(store)
        yield store
    finally:
        store.engine.dispose()


def _snapshot(store: Store, copy: Store) -> None:
    """The tables at one moment, without unfinished uploads."""
    with store.engine.connect() as origin, copy.writer.begin() as target:
        for table in reversed(Base.metadata.sorted_tables):
            target.execute(delete(table))
        _copy_rows(origin, target, _OF_THE_PLACE)
        target.execute(delete(File).where(File.received < File.size))
        target.execute(update(Job).filter_by(state="running").values(state="queued"))


def _copy_rows(origin: Connection, target: Connection, but: tuple[str, ...]) -> None:
    for table in Base.metadata.sorted_tables:
        if table.name not in but:
            for rows in origin.execute(_in_order(table), execution_options={"yield_per": 2000}).mappings().partitions():
                target.execute(insert(table), [dict(row) for row in rows])


def _in_order(table: Table) -> Select[Any]:
    """A job comes before its steps."""
    return select(table).order_by(*([table.c.parent_id.is_not(None)] if "parent_id" in table.c else []))


def _needed_files(store: Store, copy: Store) -> tuple[dict[str, str | None], set[str]]:
    """The files that the copy's rows name, each with its hash if that is known; and the folders that are gone."""
    with copy.read(binned=True) as session:
        paths = {store.file_path(file.study_id, file.id): file.sha256 for file in session.scalars(select(File))}
        datasets = select(Dataset.study_id, Dataset.id).where(Dataset.kind != "animals")
        folders = [store.dataset_path(*ids) for ids in session.execute(datasets)]
        for job in session.scalars(select(Job).filter_by(kind="analysis")):
            folders += [store.result_path(job.study_id, job.id)] * bool(job.output.get("tables"))
            paths |= {store.snapshot_path(job.study_id, job.edits): None} if job.edits else {}
    contents = {folder: lasting_files(folder) for folder in folders}
    paths |= dict.fromkeys(path for files in contents.values() for path in files)

    def name(path: Path) -> str:
        return path.relative_to(store.settings.data_dir).as_posix()

    # A folder that is listed while it is being removed looks whole but is not.
    with store.read(binned=True) as session:
        still = {*session.scalars(select(Dataset.id)), *session.scalars(select(Job.id))}
    gone = {name(folder) for folder, files in contents.items() if not files or folder.name not in still}
    return {name(path): digest for path, digest in paths.items()}, gone


def _keep(path: Path, kept: Path, earlier: tuple[Path, Entry] | None) -> Entry:
    status = path.stat()
    kept.parent.mkdir(parents=True, exist_ok=True)
    if earlier and (earlier[1].size, earlier[1].modified_ns) == (status.st_size, status.st_mtime_ns):
        with suppress(OSError):  # not every disk has hard links, and the earlier copy may be gone
            if earlier[0].stat().st_size == status.st_size:
                os.link(earlier[0], kept)
                return earlier[1]
    return Entry(sha256=_copy(path, kept), size=status.st_size, modified_ns=status.st_mtime_ns)


def _copy(path: Path, target: Path) -> str:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, target)
    return sha256(target)

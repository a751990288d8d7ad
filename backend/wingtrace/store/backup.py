"""Backups of a running deployment, and restoring one.

A backup is a dated folder: the tables as one SQLite file whatever the database, the files that they name, and
manifest.json with each one's SHA-256. Files that the backup before it has are hard links to those.
"""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, Select, Table, delete, func, insert, select, update

from wingtrace.errors import InputError, listed
from wingtrace.files import atomic, flush, move, remove, sha256
from wingtrace.store.models import Base, Credential, Dataset, Fact, File, Job, Study, User, now
from wingtrace.store.opening import describe, identity_of, migrate
from wingtrace.store.settings import Settings, sqlite_url
from wingtrace.store.store import Store, lasting_files, size_of

LAST_BACKUP = "last backup"
RECHECK_DAYS = 14
_DATABASE, _MANIFEST = "wingtrace.db", "manifest.json"
_OF_THE_PLACE = ("facts", "workers", "extents")
_ACCOUNTS = ("users", "credentials")
Progress = Callable[[list[str]], Iterable[str]]


class Entry(BaseModel):
    sha256: str
    size: int
    modified_ns: int


class Manifest(BaseModel):
    deployment: str = ""
    studies: int = 0
    accounts: int = 0
    files: dict[str, Entry] = {}
    faults: list[str] = []
    """What was missing or damaged in the data folder."""


def back_up(store: Store, into: Path, progress: Progress = iter) -> tuple[Path, Manifest]:
    into = into.resolve()
    if into.is_relative_to(store.settings.data_dir):
        raise InputError(f"{into} is inside the data folder. Give a folder elsewhere, best on another disk.")
    into.mkdir(mode=0o700, parents=True, exist_ok=True)
    earlier = next(reversed(_backups_in(into)), None)
    known, manifest = _manifest(earlier) if earlier else Manifest(), Manifest(deployment=identity_of(store))
    if known.deployment not in ("", manifest.deployment):
        raise InputError(
            f"{into} holds backups of another deployment than {describe(store)}. Check WINGTRACE_DATA_DIR and "
            "WINGTRACE_DATABASE_URL. After a restore, start a new folder of backups."
        )
    folder, harmed = into / f"{now():%Y-%m-%dT%H-%M-%S.%f}Z", {}
    with atomic(folder) as partial:
        partial.mkdir(mode=0o700)
        missing: set[str] = set()
        # Someone may empty the bin between the snapshot of the tables and the copying. Then it takes another snapshot.
        while True:
            with _sqlite_store(partial) as copy:
                _snapshot(store, copy)
                needed, absent = _needed_files(store, copy)
                with copy.read(binned=True) as session:
                    manifest.studies, manifest.accounts = (
                        session.scalars(select(func.count(c))).one() for c in (Study.id, User.login)
                    )
            for name in progress([name for name in needed if name not in manifest.files]):
                before = (earlier / name, known.files[name]) if earlier and name in known.files else None
                entry, harmed[name] = _keep(store.settings.data_dir / name, partial / name, needed[name], before)
                manifest.files |= {name: entry} if entry else {}
            absent |= {name: "is missing" for name in needed if harmed.get(name) == "is missing"}
            if absent.keys() <= missing:
                break
            missing |= absent.keys()
        for name in set(manifest.files) - set(needed):
            del manifest.files[name]
            remove(partial / name)
        faults = absent | {name: harmed[name] for name in needed if harmed[name]}
        manifest.faults = [f"{name} {fault}" for name, fault in sorted(faults.items())]
        database = partial / _DATABASE
        manifest.files[_DATABASE] = Entry(sha256=sha256(database), size=database.stat().st_size, modified_ns=0)
        (partial / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    if not manifest.faults:
        with store.write() as session:
            session.merge(Fact(name=LAST_BACKUP, value=now().isoformat()))
    return folder, manifest


def restore(store: Store, source: Path, progress: Progress = iter, anyway: bool = False) -> tuple[Path, Manifest]:
    """Bring back a backup, or the newest in a folder of them. Its tables appear only once every file is checked."""
    folder = source if (source / _MANIFEST).exists() else next(reversed(_backups_in(source)), None)
    if folder is None:
        raise InputError(f"{source} holds no backup. Give a folder that `wingtrace backup` wrote to.")
    manifest, home = _manifest(folder), store.settings.data_dir
    with store.engine.connect() as connection:
        _check_empty(connection)
    remove(store.scratch_path("restoring"))  # from a restore that was killed
    store.scratch_path("restoring").mkdir(parents=True)
    with TemporaryDirectory(dir=store.scratch_path("restoring")) as name:
        staged, damaged = Path(name), []
        for name in progress(list(manifest.files)):
            if not (staged / name).resolve().is_relative_to(staged):
                raise InputError(f"{folder}: its manifest names '{name}', which is outside it. Use another backup.")
            if not (folder / name).is_file() or _copy(folder / name, staged / name) != manifest.files[name].sha256:
                damaged.append(name)
                remove(staged / name)
        if damaged and (not anyway or _DATABASE in damaged):
            raise InputError(
                f"In {folder}, {listed(damaged)} is missing or damaged, so nothing was restored. Use another backup"
                + ("." if _DATABASE in damaged else ", or restore all else with --anyway.")
            )
        manifest.faults += [f"{name} was left out" for name in damaged]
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


def _needed_files(store: Store, copy: Store) -> tuple[dict[str, str | None], dict[str, str]]:
    """The files that the copy's rows name, each with its hash if that is known; and what is wrong with any folder."""
    with copy.read(binned=True) as session:
        paths = {store.file_path(file.study_id, file.id): file.sha256 for file in session.scalars(select(File))}
        datasets = session.scalars(select(Dataset).where(Dataset.kind != "animals"))
        folders = {store.dataset_path(one.study_id, one.id): one.size for one in datasets}
        for job in session.scalars(select(Job).filter_by(kind="analysis")):
            folders |= {store.result_path(job.study_id, job.id): job.size} if job.output.get("tables") else {}
            paths |= {store.snapshot_path(job.study_id, job.edits): None} if job.edits else {}
    contents = {folder: lasting_files(folder) for folder in folders}
    paths |= dict.fromkeys(path for files in contents.values() for path in files)

    def name(path: Path) -> str:
        return path.relative_to(store.settings.data_dir).as_posix()

    # A folder that is listed while it is being removed looks whole but is not.
    with store.read(binned=True) as session:
        still = {*session.scalars(select(Dataset.id)), *session.scalars(select(Job.id))}
    faults = {
        name(folder): "has lost or changed a file"
        for folder, size in folders.items()
        if size not in (0, size_of(folder))
    }
    faults |= {
        name(folder): "is missing" for folder, files in contents.items() if not files or folder.name not in still
    }
    return {name(path): digest for path, digest in paths.items()}, faults


def _keep(path: Path, kept: Path, digest: str | None, earlier: tuple[Path, Entry] | None) -> tuple[Entry | None, str]:
    """Also returns what is wrong with the file.

    Stored files never change, so then the earlier copy is the right one.
    """
    try:
        status = path.stat()
        unchanged = earlier and (earlier[1].size, earlier[1].modified_ns) == (status.st_size, status.st_mtime_ns)
        # A link is no new copy, so each is read again on one day in so many, and replaced if it has rotted.
        due = (zlib.crc32(path.name.encode()) + now().toordinal()) % RECHECK_DAYS == 0
        if earlier and unchanged and _link(*earlier, kept, check=due):
            return earlier[1], "has changed" * (digest not in (None, earlier[1].sha256))
        entry: Entry | None = Entry(sha256=_copy(path, kept), size=status.st_size, modified_ns=status.st_mtime_ns)
    except FileNotFoundError:
        entry = None
    if entry and (digest or (earlier and earlier[1].sha256)) in (None, entry.sha256):
        return entry, ""
    fault = "has changed" if entry else "is missing"
    return (earlier[1], fault) if earlier and _link(*earlier, kept, check=True) else (entry, fault)


def _link(source: Path, entry: Entry, kept: Path, check: bool) -> bool:
    if not source.is_file() or source.stat().st_size != entry.size or (check and sha256(source) != entry.sha256):
        return False
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.unlink(missing_ok=True)
    try:
        os.link(source, kept)
    except OSError:  # not every disk has hard links
        shutil.copyfile(source, kept)
    return True


def _copy(path: Path, target: Path) -> str:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, target)
    return sha256(target)

"""The database and the data folder, opened together."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import event
from sqlalchemy.orm import ORMExecuteState, Session, sessionmaker, with_loader_criteria

from wingtrace.store.database import open_engine
from wingtrace.store.models import Binnable
from wingtrace.store.settings import Settings

CACHES = ("edited", "means")
"""Folders inside a dataset's that are made again when needed."""

_OUTSIDE_THE_BIN = with_loader_criteria(Binnable, lambda table: table.deleted.is_(None), include_aliases=True)
_session = sessionmaker(expire_on_commit=False)


@event.listens_for(_session, "do_orm_execute")
def _hide_the_bin(state: ORMExecuteState) -> None:
    asked = state.is_select and not state.is_column_load and not state.is_relationship_load
    if asked and not state.session.info["binned"]:
        state.statement = state.statement.options(_OUTSIDE_THE_BIN)


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = open_engine(settings.database_url)
        self.writer = self.engine.execution_options(writes=True)

    def read(self, binned: bool = False) -> Session:
        """With `binned`, it also sees what is in the bin."""
        return _session(bind=self.engine, info={"binned": binned})

    @contextmanager
    def write(self, binned: bool = False) -> Iterator[Session]:
        """A transaction that commits at its end. It holds the one write lock from its start, so keep it short."""
        with _session(bind=self.writer, info={"binned": binned}) as session, session.begin():
            session.connection()
            yield session

    def study_path(self, study_id: str) -> Path:
        return self.settings.data_dir / "studies" / study_id

    def file_path(self, study_id: str, file_id: str) -> Path:
        return self.study_path(study_id) / "files" / file_id

    def dataset_path(self, study_id: str, dataset_id: str) -> Path:
        return self.study_path(study_id) / "datasets" / dataset_id

    def result_path(self, study_id: str, job_id: str) -> Path:
        return self.study_path(study_id) / "results" / job_id

    def snapshot_path(self, study_id: str, name: str) -> Path:
        return self.study_path(study_id) / "edits" / f"{name}.json"

    def scratch_path(self, name: str = "") -> Path:
        return self.settings.data_dir / "scratch" / name


def lasting_files(folder: Path) -> list[Path]:
    """The files of a dataset or a result, without caches."""
    found = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] not in CACHES)
    return sorted(path for path in found if path.is_file())


def size_of(folder: Path) -> int:
    total = 0
    for path in lasting_files(folder):
        with suppress(FileNotFoundError):  # it is being removed
            total += path.stat().st_size
    return total

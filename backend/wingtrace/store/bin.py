"""The bin. What is deleted stays there, whole, until one of its study's owners restores it or removes it for good."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wingtrace.files import remove
from wingtrace.store.edits import check_animals
from wingtrace.store.jobs import ACTIVE, end
from wingtrace.store.models import Dataset, DeploymentRow, Job, Study, now
from wingtrace.store.store import Store
from wingtrace.store.studies import discard_files

Item = Study | Dataset | Job | DeploymentRow


def throw_away(store: Store, table: type[Item], id: str) -> None:
    with store.write(binned=True) as session:
        if item := _get(session, table, id):
            item.deleted = item.deleted or now()
        jobs = select(Job).where((Job.study_id if table is Study else Job.id) == id, Job.state.in_(ACTIVE))
        for job in session.scalars(jobs).all():
            end(session, job, "cancelled")


def restore(store: Store, table: type[Item], id: str) -> None:
    with store.write(binned=True) as session:
        if item := _get(session, table, id):
            item.deleted = None
        if isinstance(item, DeploymentRow):
            check_animals(session, item.study_id)


def purge(store: Store, table: type[Item], id: str, keep_files: bool = False) -> bool:
    """Remove something for good, if it is in the bin. Its rows go first, so that none names a file that is gone."""
    with store.write(binned=True) as session:
        item = _get(session, table, id)
        if item is None or item.deleted is None:
            return False
        uploads = [file.id for file in item.files] if isinstance(item, Dataset) and not keep_files else []
        if isinstance(item, Study):
            session.execute(delete(Dataset).where(Dataset.study_id == id))
        session.delete(item)
    match item:
        case Study():
            remove(store.study_path(id))
        case Dataset():
            remove(store.dataset_path(item.study_id, id))
            discard_files(store, uploads)
        case Job():
            remove(store.result_path(item.study_id, id))
    return True


def _get(session: Session, table: type[Item], id: str) -> Item | None:
    item: Item | None = session.get(table, id)  # type: ignore[assignment]
    return item

"""Making studies, and the datasets and uploads in them."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace.errors import InputError
from wingtrace.files import remove, sha256
from wingtrace.store.edits import adopt_animals
from wingtrace.store.jobs import ACTIVE, READERS
from wingtrace.store.models import Dataset, File, Job, Member, Study, dataset_files
from wingtrace.store.store import Store
from wingtrace.trajectory.animal_table import AnimalsInfo


def create_study(session: Session, name: str, user_id: str) -> Study:
    study = Study(name=name)
    session.add(study)
    session.flush()
    session.add(Member(study_id=study.id, user_id=user_id, role="owner"))
    return study


def accept(session: Session, dataset: Dataset) -> None:
    """Make a dataset part of its study. A table of animals goes into the study's own, which can then be edited."""
    dataset.draft = False
    if dataset.kind == "animals":
        adopt_animals(session, dataset.study_id, AnimalsInfo.model_validate(dataset.info).deployments)


def whole_uploads(session: Session, study_id: str, ids: list[str]) -> list[File]:
    whole = select(File).where(File.study_id == study_id, File.id.in_(ids), File.received == File.size)
    found = {file.id: file for file in session.scalars(whole)}
    if missing := [id for id in ids if id not in found]:
        raise InputError(f"This study has no finished upload '{missing[0]}'. Upload the file again.")
    return [found[id] for id in dict.fromkeys(ids)]


def check_upload(store: Store, file: File) -> None:
    """Whether the disk still holds the bytes that arrived."""
    if file.sha256 and sha256(store.file_path(file.study_id, file.id)) != file.sha256:
        raise InputError(f"{file.name}: it has changed on the server's disk since it arrived. Upload it again.")


def discard_files(store: Store, file_ids: Iterable[str]) -> None:
    with store.write() as session:
        files = discard_rows(session, file_ids)
    remove_uploads(store, files)


def discard_rows(session: Session, file_ids: Iterable[str]) -> Sequence[File]:
    """Those of the uploads that no dataset was read from, even one in the bin, and that no job is reading."""
    requests = session.scalars(select(Job.parameters).where(Job.kind.in_(READERS), Job.state.in_(ACTIVE)))
    wanted = set(file_ids).difference(*(request["files"] for request in requests))
    unused = select(File).where(File.id.in_(wanted), File.id.not_in(select(dataset_files.c.file_id)))
    files = session.scalars(unused).all()
    for file in files:
        session.delete(file)
    return files


def remove_uploads(store: Store, files: Iterable[File]) -> None:
    for file in files:
        remove(store.file_path(file.study_id, file.id))

"""What a job has made in its scratch folder, and the one step that makes all of it visible."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID, uuid5

from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace.files import flush, move, remove
from wingtrace.store.jobs import Claim, claimed, end
from wingtrace.store.models import Dataset, File, Job
from wingtrace.store.outputs import JobOutput
from wingtrace.store.store import Store, size_of
from wingtrace.store.studies import accept, discard_rows, remove_uploads

TABLES = "tables"


def product_id(job: Job, name: object) -> str:
    """The same at every attempt, so that one that died while publishing leaves nothing that the next does not
    replace.
    """
    return uuid5(UUID(job.id), str(name)).hex


@dataclass
class Products:
    """Each dataset's folder is named by its id, and result tables are in TABLES."""

    output: JobOutput
    datasets: list[tuple[Dataset, list[str]]] = field(default_factory=list)
    """Each with the ids of the uploads that it was read from."""
    moves: dict[Path, Path] = field(default_factory=dict)
    """Anything else in the scratch folder, and where it goes."""
    record: Callable[[Session], None] = lambda session: None
    """Writes any other rows."""
    spent: list[str] = field(default_factory=list)
    """Uploads that are of no more use once the job is done."""

    def publish(self, store: Store, job: Job, claim: Claim, scratch: Path) -> None:
        moves = self.moves | {scratch / one.id: store.dataset_path(job.study_id, one.id) for one, _ in self.datasets}
        if (scratch / TABLES).exists():
            moves[scratch / TABLES] = store.result_path(job.study_id, job.id)
        for path in moves:
            flush(path)
        for dataset, _ in self.datasets:
            dataset.user_id, dataset.size = job.user_id, size_of(scratch / dataset.id)
        with claimed(store, claim) as (session, row):
            for dataset, file_ids in self.datasets:
                dataset.files = list(session.scalars(select(File).where(File.id.in_(file_ids))))
                session.add(dataset)
                if not dataset.draft:
                    accept(session, dataset)
            self.record(session)
            row.output, row.size = self.output.model_dump(mode="json"), size_of(scratch / TABLES)
            end(session, row, "done", self.output.headline)
            session.flush()
            for path, place in moves.items():
                remove(place)
                move(path, place)
            spent = discard_rows(session, self.spent)
        remove_uploads(store, spent)

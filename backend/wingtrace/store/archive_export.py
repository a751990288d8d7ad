"""Writes a study's archive as a stream, so that it needs neither memory nor room on the disk."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import selectinload, undefer

from wingtrace import __version__
from wingtrace.errors import InputError, listed
from wingtrace.store.archive import FORMAT, INDEX, Index, Member
from wingtrace.store.edits import current_edits, deployment_rows
from wingtrace.store.jobs import ACTIVE
from wingtrace.store.models import CorrectionRow, Dataset, Job, LabelRow, OverruleRow, Study, now
from wingtrace.store.store import Store, lasting_files
from wingtrace.tables.export import write_csv

_BLOCK_BYTES = 1 << 20
_README = f"""\
A Wingtrace study. To open it in Wingtrace, choose "Import a study" and give the whole zip.

originals/   the uploaded files, byte for byte
datasets/    what was read from them or made by analyses: tables as Parquet, and grids as NumPy arrays
             (step, row, column) that grid.json describes. Tracks are without the edits below.
results/     each analysis's tables, as Parquet
edits/       animals, overruled flags, labels and corrections as CSV, and as JSON the edits that each analysis used
{INDEX}   names, dates, reading options, parameters, summaries and figures (Vega-Lite)

Times are UTC, and positions are WGS84 degrees.
"""


def export_archive(store: Store, study_id: str) -> Iterator[bytes]:
    """The study as it is at this call, without its bin."""
    index = _index(store, study_id)
    sources = _list_members(store, study_id, index)
    lost = [path for path, source in sources.items() if not source.is_file()]
    lost += [
        one.name for one in index.datasets if one.kind != "animals" and one.id not in {m.id for m in index.members}
    ]
    if lost:
        raise InputError(
            f"The server has lost {listed(lost)}. Ask an admin to copy it back from a backup, or delete its dataset."
        )
    texts = {INDEX: index.model_dump_json(indent=1).encode(), "README.txt": _README.encode()}
    for name, table in current_edits(store, study_id, corrections=True).tables().items():
        write_csv(table.lazy(), out := io.BytesIO())
        texts[f"edits/{name}.csv"] = out.getvalue()
    return _zipped(texts, sources)


def _index(store: Store, study_id: str) -> Index:
    with store.read() as session:

        def rows(table: Any, *conditions: Any) -> list[Any]:
            own = select(table).filter_by(study_id=study_id).where(*conditions).order_by(table.created, table.id)
            return list(session.scalars(own.options(undefer("*"), selectinload("*"))))

        datasets = rows(Dataset)
        return Index.model_validate(
            {
                "format": FORMAT,
                "version": __version__,
                "name": session.get_one(Study, study_id).name,
                "exported": now(),
                "files": list({file.id: file for dataset in datasets for file in dataset.files}.values()),
                "datasets": datasets,
                "results": rows(Job, Job.kind == "analysis", Job.state.not_in(ACTIVE)),
                "animals": deployment_rows(session, study_id),
                "overrules": rows(OverruleRow),
                "labels": rows(LabelRow),
                "corrections": rows(CorrectionRow),
            }
        )


def _list_members(store: Store, study_id: str, index: Index) -> dict[str, Path]:
    """Fills in the index's members. Folders in the zip have names that people can read."""
    sources = {}

    def add(path: str, source: Path, of: Any, id: str) -> None:
        index.members.append(Member(path=path, of=of, id=id, name=source.name))
        sources[path] = source

    for number, file in enumerate(index.files, 1):
        add(f"originals/{number}/{_plain(file.name)}", store.file_path(study_id, file.id), "file", file.id)
    for number, dataset in enumerate(index.datasets, 1):
        for path in lasting_files(store.dataset_path(study_id, dataset.id)):
            add(f"datasets/{number} {_plain(dataset.name)}/{path.name}", path, "dataset", dataset.id)
    for number, result in enumerate(index.results, 1):
        for path in lasting_files(store.result_path(study_id, result.id)):
            add(f"results/{number} {_plain(result.name)}/{path.name}", path, "result", result.id)
    for name in sorted({result.edits for result in index.results} - {""}):
        add(f"edits/{name}.json", store.snapshot_path(study_id, name), "edits", name)
    return sources


def _plain(name: str) -> str:
    """A name that any system can unpack."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[-80:].strip(" .") or "_"


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._blocks: list[bytes] = []

    def write(self, block: Any) -> int:
        self._blocks.append(bytes(block))
        return len(block)

    def drain(self) -> bytes:
        blocks, self._blocks = self._blocks, []
        return b"".join(blocks)


def _zipped(texts: dict[str, bytes], sources: dict[str, Path]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        for name, path in sources.items():
            entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
            with path.open("rb") as source, archive.open(entry, "w") as out:
                while block := source.read(_BLOCK_BYTES):
                    out.write(block)
                    yield pipe.drain()
    yield pipe.drain()

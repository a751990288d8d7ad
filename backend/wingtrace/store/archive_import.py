"""The job that fills an empty study from an archive. An archive is a user's input like any other."""

import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from polars.exceptions import PolarsError
from pydantic import BaseModel, TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from wingtrace import limits
from wingtrace.analysis.contract import Kind
from wingtrace.environment.grid import Grid, GridInfo
from wingtrace.errors import InputError, reading
from wingtrace.files import sha256
from wingtrace.process.shapes import ShapesInfo
from wingtrace.saved_model import Model, ModelInfo
from wingtrace.store.archive import FORMAT, INDEX, Index, Member, PlainName
from wingtrace.store.edits import check_animals
from wingtrace.store.models import CorrectionRow, Dataset, DeploymentRow, File, Job, LabelRow, OverruleRow, Study
from wingtrace.store.outputs import JobOutput
from wingtrace.store.products import Products, product_id
from wingtrace.store.room import check_disk, check_room
from wingtrace.store.store import Store, size_of
from wingtrace.store.studies import whole_uploads
from wingtrace.trajectory.animal_table import AnimalsInfo
from wingtrace.trajectory.sensors import SensorsInfo
from wingtrace.trajectory.tracks import COLUMNS, TracksInfo
from wingtrace.vision.inputs import Distances, Lenses, Points, PointsInfo
from wingtrace.vision.paths import PathsInfo
from wingtrace.vision.photos import Photos, PhotosInfo
from wingtrace.vision.recording import RecordingInfo
from wingtrace.vision.rig import Rig

_INFOS: dict[str, type[BaseModel]] = {
    "tracks": TracksInfo,
    "grid": GridInfo,
    "sensors": SensorsInfo,
    "shapes": ShapesInfo,
    "animals": AnimalsInfo,
    "recording": RecordingInfo,
    "photos": PhotosInfo,
    "lenses": Lenses,
    "distances": Distances,
    "points": PointsInfo,
    "rig": Rig,
    "paths": PathsInfo,
    "model": ModelInfo,
}
_TABLES = {"sensors": "samples", "shapes": "shapes", "paths": "paths"}
_LOADERS: dict[str, Callable[[Path], object]] = {
    "photos": Photos.load,
    "lenses": Lenses.load,
    "distances": Distances.load,
    "points": Points.load,
    "rig": Rig.load,
    "model": Model.load,
}
_NAME: TypeAdapter[str] = TypeAdapter(PlainName)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
    FileNotFoundError,
    PolarsError,
)


def run_archive_import(store: Store, job: Job, scratch: Path, report: Callable[[float, str], None]) -> Products:
    with store.read() as session:
        check_empty(session, job.study_id)
        (upload,) = whole_uploads(session, job.study_id, job.parameters["files"])
    with reading(upload.name):
        try:
            with zipfile.ZipFile(store.file_path(job.study_id, upload.id)) as archive:
                index = _read_index(archive, job)
                size = sum(archive.getinfo(member.path).file_size for member in index.members)
                if size > max(limits.ARCHIVE_FLOOR_BYTES, limits.ARCHIVE_RATIO * upload.size):
                    raise InputError(
                        f"it expands to more than {limits.ARCHIVE_RATIO} times its size, which is the limit."
                    )
                with store.read() as session:
                    check_room(store, session, job.user_id, size - upload.size)
                    check_disk(store, size)
                moves = _unpack(store, job, archive, index, scratch, report)
            rows = _rows(index, job, scratch)
        except InputError:
            raise
        except _DAMAGE as error:
            cause = " ".join(str(error).replace(str(scratch), "").split())[:200]
            raise InputError(f"it is not a whole archive of a study ({cause}). Export the study again.") from error

    def record(session: Session) -> None:
        check_empty(session, job.study_id)
        session.add_all(rows)
        check_animals(session, job.study_id)
        if not job.parameters["keep_name"]:
            session.get_one(Study, job.study_id).name = index.name.strip()[:200] or upload.name

    headline = f"Imported {len(index.datasets)} datasets and {len(index.results)} results."
    return Products(JobOutput(headline=headline), moves=moves, record=record, spent=[upload.id])


def check_empty(session: Session, study_id: str) -> None:
    for table in (Dataset, DeploymentRow, OverruleRow, LabelRow, CorrectionRow):
        if session.scalar(select(table.id).filter_by(study_id=study_id).limit(1)):
            raise InputError("This study already has data. Import an archive into a new one.")


def _read_index(archive: zipfile.ZipFile, job: Job) -> Index:
    """With new ids throughout, so that it cannot meet or name a row of another study."""
    if INDEX not in archive.namelist():
        raise InputError(
            "it is not the archive of a study as it was exported. To add data files, use 'Add data' in a study."
        )
    if archive.getinfo(INDEX).file_size > limits.STUDY_INDEX_BYTES:
        raise InputError(f"its {INDEX} is past the limit of {limits.STUDY_INDEX_BYTES / 1e6:g} MB.")
    text = archive.read(INDEX).decode()
    if isinstance(raw := json.loads(text), dict) and isinstance(raw.get("format"), int) and raw["format"] > FORMAT:
        raise InputError(f"a later Wingtrace ({raw.get('version')}) wrote it. Upgrade this one.")
    old = Index.model_validate(raw)
    ids = [
        one.id
        for part in (old.files, old.datasets, old.results, old.animals, old.overrules, old.labels, old.corrections)
        for one in part
    ]
    if len(set(ids)) < len(ids):
        raise KeyError("an id is used twice")
    # They keep their order, which breaks ties among edits.
    new = dict(zip(sorted(ids), sorted(product_id(job, id) for id in ids), strict=True))
    return Index.model_validate_json(
        re.sub('(?<=")[0-9a-f]{32}(?=")', lambda m: new.get(m[0], m[0]), old.model_dump_json())
    )


def _unpack(
    store: Store, job: Job, archive: zipfile.ZipFile, index: Index, scratch: Path, report: Callable[[float, str], None]
) -> dict[Path, Path]:
    """Returns where each file or folder goes. A name in the zip never reaches the file system."""
    study = job.study_id
    places = {("file", one.id): store.file_path(study, one.id) for one in index.files}
    places |= {("dataset", one.id): store.dataset_path(study, one.id) for one in index.datasets}
    places |= {("result", one.id): store.result_path(study, one.id) for one in index.results}
    places |= {("edits", one.edits): store.snapshot_path(study, one.edits) for one in index.results if one.edits}
    moves = {}
    for number, member in enumerate(index.members):
        report(number / len(index.members), "Unpacking")
        moves[scratch / member.id] = places[member.of, member.id]
        (target := _target(scratch, member)).parent.mkdir(exist_ok=True)
        with archive.open(member.path) as source, target.open("wb") as out:
            shutil.copyfileobj(source, out, 1 << 20)
    return moves


def _target(scratch: Path, member: Member) -> Path:
    return scratch / member.id / member.name if member.of in ("dataset", "result") else scratch / member.id


def _rows(index: Index, job: Job, scratch: Path) -> list[object]:
    own = {"study_id": job.study_id, "user_id": job.user_id}
    files = {}
    for file in index.files:
        size, digest = _present(scratch / file.id).stat().st_size, sha256(scratch / file.id)
        if file.sha256 not in (None, digest):
            raise InputError(f"'{file.name}' in it is not the file that was uploaded. Export the study again.")
        files[file.id] = File(**file.model_dump() | {"sha256": digest}, size=size, received=size, **own)
    rows: list[object] = list(files.values())
    for dataset in index.datasets:
        _INFOS[dataset.kind].model_validate(dataset.info)
        _check_contents(dataset.kind, scratch / dataset.id)
        columns = dataset.model_dump() | {"files": [files[file.id] for file in dataset.files]}
        rows.append(Dataset(**columns, size=size_of(scratch / dataset.id), **own))
    for result in index.results:
        for name in (*result.output.files, *(f"{table}.parquet" for table in result.output.tables)):
            _present(scratch / result.id / _NAME.validate_python(name))
        columns = result.model_dump() | {"output": result.output.model_dump(mode="json")}
        rows.append(Job(**columns, kind="analysis", lane="long", size=size_of(scratch / result.id), **own))
    rows += [DeploymentRow(**one.model_dump(), study_id=job.study_id) for one in index.animals]
    rows += [OverruleRow(**one.model_dump(), **own) for one in index.overrules]
    rows += [CorrectionRow(**one.model_dump(), **own) for one in index.corrections]
    return rows + [LabelRow(**one.model_dump(), **own) for one in index.labels]


def _check_contents(kind: Kind, folder: Path) -> None:
    """The server's compiled loops trust these shapes."""
    if kind == "grid":
        for field in Grid(folder).fields:
            for steps, chunk in zip(np.bincount(field.chunk_of), field.chunks, strict=True):
                if np.load(chunk, mmap_mode="r").shape != (steps, *field.geometry.shape) or len(
                    field.timeline.times
                ) != len(field.chunk_of):
                    raise ValueError(f"{chunk.name} has the wrong shape")
    elif kind == "tracks":
        TracksInfo.load(folder)
        pl.scan_parquet(folder / "fixes.parquet", glob=False).select(COLUMNS).collect_schema()
    elif kind == "recording":
        for number, camera in enumerate(
            RecordingInfo.model_validate_json((folder / "recording.json").read_bytes()).cameras
        ):
            if np.load(folder / f"stamps-{number}.npy", mmap_mode="r").shape != (camera.frames,):
                raise ValueError(f"the times of {camera.name} have the wrong shape")
    elif kind in _LOADERS:
        _LOADERS[kind](folder)
    elif kind in _TABLES:
        pl.read_parquet_schema(folder / f"{_TABLES[kind]}.parquet")


def _present(path: Path) -> Path:
    if not path.is_file():
        raise KeyError(f"{path.name} is missing")
    return path

"""A study as one zip of open formats. docs/server.md describes it for users.

INDEX holds the rows and lists the other files. Nothing in it names an account.
"""

import zipfile
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, StringConstraints

from wingtrace.analysis.contract import Kind
from wingtrace.corrections import Correction
from wingtrace.store.outputs import JobOutput
from wingtrace.trajectory.deployments import Deployment
from wingtrace.trajectory.edits import Label, Overrule

FORMAT = 1
INDEX = "wingtrace-study.json"

Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
PlainName = Annotated[str, StringConstraints(pattern=r"^[^/\\:\x00.][^/\\:\x00]{0,200}$")]


class Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: Id
    created: AwareDatetime


class FileRecord(Record):
    name: str
    sha256: Sha256 | None


class DatasetRecord(Record):
    kind: Kind
    name: str
    draft: bool
    fingerprint: str
    reading: dict[str, Any]
    info: dict[str, Any]
    job_id: Id | None
    replaces: Id | None
    files: list[Record]


class ResultRecord(Record):
    name: str
    parameters: dict[str, Any]
    edits: Sha256 | Literal[""]
    state: Literal["done", "failed", "cancelled"]
    started: AwareDatetime | None
    finished: AwareDatetime | None
    progress: float
    message: str
    output: JobOutput


class AnimalRecord(Record, Deployment):
    pass


class OverruleRecord(Record, Overrule):
    pass


class LabelRecord(Record, Label):
    stroke: Id
    undone: AwareDatetime | None


class CorrectionRecord(Record, Correction):
    stroke: Id
    undone: AwareDatetime | None


class Member(BaseModel):
    """A file in the zip, and whose it is: an upload's, a dataset's, a result's, or a snapshot of the edits."""

    path: str
    of: Literal["file", "dataset", "result", "edits"]
    id: Id | Sha256
    name: PlainName


class Index(BaseModel):
    format: int
    version: str
    name: str
    exported: datetime
    files: list[FileRecord]
    datasets: list[DatasetRecord]
    results: list[ResultRecord]
    animals: list[AnimalRecord]
    overrules: list[OverruleRecord]
    labels: list[LabelRecord]
    corrections: list[CorrectionRecord] = []
    members: list[Member] = []


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return INDEX in archive.namelist()
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        return False

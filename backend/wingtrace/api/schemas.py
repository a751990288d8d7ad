"""What the routes answer."""

import math
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints
from sqlalchemy.orm import Session

from wingtrace.analysis.contract import Kind
from wingtrace.environment.grid import GridInfo
from wingtrace.process.shapes import ShapesInfo
from wingtrace.projection.layers import Layer
from wingtrace.saved_model import ModelInfo
from wingtrace.store.models import JobKind, JobState, User
from wingtrace.store.outputs import JobOutput
from wingtrace.store.room import quota_gb, used_bytes
from wingtrace.store.store import Store
from wingtrace.trajectory.animal_table import AnimalsInfo
from wingtrace.trajectory.sensors import SensorsInfo
from wingtrace.trajectory.tracks import TracksInfo
from wingtrace.vision.inputs import Distances, Lenses, PointsInfo
from wingtrace.vision.paths import PathsInfo
from wingtrace.vision.photos import PhotosInfo
from wingtrace.vision.recording import RecordingInfo
from wingtrace.vision.rig import Rig

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Secret = Annotated[str, StringConstraints(max_length=1000)]


class Stored(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    created: datetime


class Person(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    login: str | None
    """None for a laptop's owner."""


class AccountOut(Person):
    admin: bool
    used_bytes: int
    quota_bytes: float | None

    @staticmethod
    def of(store: Store, session: Session, user: User) -> AccountOut:
        quota = quota_gb(store, user) * 1e9
        return AccountOut(
            **dict(Person.model_validate(user)),
            admin=user.admin,
            used_bytes=used_bytes(session, user.id),
            quota_bytes=quota if math.isfinite(quota) else None,
        )


class CredentialOut(Stored):
    expires: datetime | None
    used: datetime | None
    """To the hour."""


class FileOut(Stored):
    size: int
    sha256: str | None


class DatasetOut(Stored):
    kind: Kind
    draft: bool
    fingerprint: str
    reading: dict[str, object]
    job_id: str | None
    replaces: str | None
    files: list[FileOut]
    tracks: TracksInfo | None = None
    grid: GridInfo | None = None
    sensors: SensorsInfo | None = None
    shapes: ShapesInfo | None = None
    animals: AnimalsInfo | None = None
    recording: RecordingInfo | None = None
    photos: PhotosInfo | None = None
    lenses: Lenses | None = None
    distances: Distances | None = None
    points: PointsInfo | None = None
    rig: Rig | None = None
    paths: PathsInfo | None = None
    model: ModelInfo | None = None
    edits: str = ""
    """Changes whenever an edit changes these tracks, labels aside."""
    layers: list[Layer] = []


class JobOut(Stored):
    kind: JobKind
    parameters: dict[str, object]
    state: JobState
    progress: float
    message: str
    started: datetime | None
    finished: datetime | None


class JobDetail(JobOut):
    output: JobOutput

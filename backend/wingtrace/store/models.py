"""The SQL tables. A change here needs a migration."""

import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, MetaData, Table, false, true
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from wingtrace.analysis.contract import Kind
from wingtrace.store.columns import Shape, Text, UtcTime

Role = Literal["viewer", "editor", "owner"]
CredentialKind = Literal["session", "token", "invitation", "reset"]
JobKind = Literal["import", "archive", "analysis", "step"]
# A waiting job has given up its worker until its steps are done.
JobState = Literal["queued", "running", "waiting", "done", "failed", "cancelled"]
Lane = Literal["short", "long"]

OWNER = "owner"
"""The id of the user whom the first-run token signs in, and who becomes a lab's first admin."""


def new_id() -> str:
    return uuid.uuid4().hex


def now() -> datetime:
    return datetime.now(UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcTime,
        dict[str, Any]: JSON,
        **dict.fromkeys((str, Role, JobKind, JobState, Lane, Kind, CredentialKind), Text),
    }


def _charged_to() -> Mapped[str]:
    """The user whose quota a row's size counts toward."""
    return mapped_column(default=OWNER, server_default=OWNER, index=True)


class Row(Base):
    __abstract__ = True
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    created: Mapped[datetime] = mapped_column(default=now)


class StudyRow(Row):
    __abstract__ = True
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), index=True)


class Binnable:
    """Deleting it puts it in the bin, where only a session opened with `binned` sees it."""

    deleted: Mapped[datetime | None] = mapped_column()


class Fact(Base):
    """Something about the deployment as a whole."""

    __tablename__ = "facts"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class User(Row):
    __tablename__ = "users"
    name: Mapped[str]
    login: Mapped[str | None] = mapped_column(index=True, unique=True)
    password: Mapped[str | None]
    """An Argon2 hash."""
    admin: Mapped[bool] = mapped_column(default=False, server_default=false())
    active: Mapped[bool] = mapped_column(default=True, server_default=true())
    quota_gb: Mapped[float | None] = mapped_column(Double)
    """In place of the server's."""
    turn: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")
    """Highest for the user whose job was started last."""


class Credential(Row):
    """A secret that was handed out once, of which only a hash is kept. An invitation's user is who made it."""

    __tablename__ = "credentials"
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind]
    digest: Mapped[str] = mapped_column(index=True, unique=True)
    name: Mapped[str]
    expires: Mapped[datetime | None]
    used: Mapped[datetime | None]


class Study(Binnable, Row):
    __tablename__ = "studies"
    name: Mapped[str]


class Member(Base):
    __tablename__ = "members"
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), primary_key=True)
    role: Mapped[Role]


class File(StudyRow):
    """An upload, kept byte for byte. It is whole when `received` reaches `size`."""

    __tablename__ = "files"
    name: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    received: Mapped[int] = mapped_column(BigInteger, default=0)
    sha256: Mapped[str | None]
    """Of the whole file; until it is whole, what its sender declared."""
    user_id: Mapped[str] = _charged_to()


dataset_files = Table(
    "dataset_files",
    Base.metadata,
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("file_id", ForeignKey("files.id"), primary_key=True, index=True),
)


class Dataset(Binnable, StudyRow):
    """A draft has been read and is being previewed; it joins the study when the user accepts it."""

    __tablename__ = "datasets"
    kind: Mapped[Kind]
    name: Mapped[str]
    draft: Mapped[bool]
    fingerprint: Mapped[str]
    reading: Mapped[dict[str, Any]]
    """The import request that would read it again; empty for the product of an analysis."""
    info: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    job_id: Mapped[str | None]
    """The analysis that made it."""
    replaces: Mapped[str | None]
    """The tracks that it holds whole, with more columns or flags, and so stands in for on the map."""
    files: Mapped[list[File]] = relationship(secondary=dataset_files, order_by=File.name)
    size: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")
    user_id: Mapped[str] = _charged_to()


class Extent(Base):
    """Where and when a part of a dataset lies: an animal's track, or a grid's or a layer's box. It can be remade."""

    __tablename__ = "extents"
    __table_args__ = (Index("ix_extents_shape", "shape", postgresql_using="gist").ddl_if(dialect="postgresql"),)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    part: Mapped[int] = mapped_column(primary_key=True)
    start: Mapped[datetime | None]
    end: Mapped[datetime | None]
    west: Mapped[float] = mapped_column(Double)
    south: Mapped[float] = mapped_column(Double)
    east: Mapped[float] = mapped_column(Double)
    north: Mapped[float] = mapped_column(Double)
    shape: Mapped[Any] = mapped_column(Shape)


class DeploymentRow(Binnable, StudyRow):
    __tablename__ = "deployments"
    individual: Mapped[str]
    tag: Mapped[str | None]
    start: Mapped[datetime | None]
    end: Mapped[datetime | None]
    attributes: Mapped[dict[str, Any]]


class OverruleRow(StudyRow):
    __tablename__ = "overrules"
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    time: Mapped[datetime]
    lon: Mapped[float] = mapped_column(Double)
    lat: Mapped[float] = mapped_column(Double)
    individual: Mapped[str]
    use: Mapped[bool]


class LabelRow(StudyRow):
    __tablename__ = "labels"
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    author: Mapped[str]
    stroke: Mapped[str] = mapped_column(index=True)
    individual: Mapped[str]
    start: Mapped[datetime]
    end: Mapped[datetime]
    label: Mapped[str]
    undone: Mapped[datetime | None]


class CorrectionRow(StudyRow):
    __tablename__ = "corrections"
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    stroke: Mapped[str] = mapped_column(index=True)
    recording: Mapped[str]
    """The fingerprint of the dataset that it is about."""
    action: Mapped[str]
    camera: Mapped[str]
    time_s: Mapped[float] = mapped_column(Double)
    u: Mapped[float] = mapped_column(Double)
    v: Mapped[float] = mapped_column(Double)
    to_camera: Mapped[str | None]
    to_time_s: Mapped[float | None] = mapped_column(Double)
    to_u: Mapped[float | None] = mapped_column(Double)
    to_v: Mapped[float | None] = mapped_column(Double)
    outline: Mapped[str | None]
    undone: Mapped[datetime | None]


class Job(Binnable, StudyRow):
    __tablename__ = "jobs"
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), index=True)
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    kind: Mapped[JobKind]
    name: Mapped[str]
    parameters: Mapped[dict[str, Any]]
    edits: Mapped[str] = mapped_column(default="")
    """The hash of the study's edits as they were when it was made."""
    lane: Mapped[Lane]
    state: Mapped[JobState] = mapped_column(default="queued", index=True)
    attempt: Mapped[int] = mapped_column(default=0)
    """Counts the claims. Only the process that holds the latest may write to the job."""
    losses: Mapped[int] = mapped_column(default=0)
    """How often its worker vanished."""
    heartbeat: Mapped[datetime | None]
    started: Mapped[datetime | None]
    finished: Mapped[datetime | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    output: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    """The result; before that, the figures emitted so far."""
    size: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")
    """Of its result's tables and files."""
    worker: Mapped[str | None]


class Worker(Row):
    """A worker that is running, or was until lately."""

    __tablename__ = "workers"
    name: Mapped[str]
    slots: Mapped[int]
    seen: Mapped[datetime]
    """By the database's clock, as the machines' own may differ."""

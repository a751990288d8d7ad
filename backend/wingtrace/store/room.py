"""Whether there is room for more: on the disk, in a person's quota, and in the queue."""

import errno
import os
import shutil

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from wingtrace import limits
from wingtrace.errors import NoRoom
from wingtrace.store.jobs import ACTIVE
from wingtrace.store.models import Dataset, File, Job, User
from wingtrace.store.store import Store

DISK_FULL = (
    "The server's disk has no room for this. Nothing stored was harmed. Empty the bin or ask an admin, and try again."
)
_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "disk is full", "StorageFull")


def is_disk_full(error: BaseException) -> bool:
    """By its text, because Polars, GDAL and the databases each wrap the system's error in their own."""
    return any(sign in str(error) for sign in _FULL)


def free_bytes(store: Store) -> int:
    """What may still be written. The reserve keeps the database working, so that people can sign in and delete."""
    return shutil.disk_usage(store.settings.data_dir).free - limits.DISK_RESERVE_BYTES


def used_bytes(session: Session, user_id: str) -> int:
    """A person's uploads, datasets and results, those in the bin included."""
    tables = (table.__table__.c for table in (File, Dataset, Job))
    return sum(int(session.scalar(select(func.sum(c.size)).where(c.user_id == user_id)) or 0) for c in tables)


def quota_gb(store: Store, user: User) -> float:
    return user.quota_gb or store.settings.quota_gb


def check_disk(store: Store, size: int = 0) -> None:
    if size >= free_bytes(store):
        raise NoRoom(DISK_FULL)


def check_room(store: Store, session: Session, user_id: str, size: int = 0) -> None:
    check_disk(store, size)
    used, quota = used_bytes(session, user_id), quota_gb(store, session.get_one(User, user_id))
    if used + size > quota * 1e9:
        needs = f", and this needs {size / 1e9:.3g} GB more" if size else ""
        raise NoRoom(
            f"You use {used / 1e9:.3g} GB of your quota of {quota:g} GB{needs}. "
            "Delete what you no longer need and have its owner empty the bin, or ask an admin for more."
        )


def check_queue(session: Session, user_id: str) -> None:
    own = select(func.count()).where(Job.user_id == user_id, Job.state.in_(ACTIVE), Job.parent_id.is_(None))
    if session.scalars(own).one() >= limits.ACTIVE_JOBS:
        raise NoRoom(f"You have {limits.ACTIVE_JOBS:,} jobs under way, which is the limit. Wait, or cancel some.")

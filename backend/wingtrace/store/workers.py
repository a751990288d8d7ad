"""The roll of workers."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import func, select, type_coerce
from sqlalchemy.orm import Session

from wingtrace.store.columns import UtcTime
from wingtrace.store.models import Worker

REPORT_EVERY_S = 5
_GONE = timedelta(seconds=4 * REPORT_EVERY_S)


def report(session: Session, id: str, name: str, slots: int) -> None:
    session.merge(Worker(id=id, name=name, slots=slots, seen=_clock(session)))


def live_workers(session: Session) -> Sequence[Worker]:
    return session.scalars(select(Worker).where(Worker.seen > _clock(session) - _GONE).order_by(Worker.name)).all()


def _clock(session: Session) -> datetime:
    return session.scalars(select(type_coerce(func.now(), UtcTime))).one()

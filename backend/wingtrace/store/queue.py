"""The Celery application. A message only wakes a worker: the jobs table says what there is to do."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from kombu.transport.sqlalchemy import Transport

from wingtrace.errors import InputError
from wingtrace.store.models import Lane
from wingtrace.store.settings import Settings

WORK = "wingtrace.work"
log = logging.getLogger(__name__)


class Queue:
    def __init__(self, settings: Settings, poll_s: float) -> None:
        """`poll_s` is how often a queue in SQLite is read. Each time takes a few milliseconds from the jobs."""
        Transport.polling_interval = poll_s  # as a transport option it would go on to create_engine, which refuses it
        self.is_redis = settings.broker_url.startswith(("redis://", "rediss://", "redis+socket://"))
        if not self.is_redis and not settings.broker_url.startswith("sqla+"):
            raise InputError("WINGTRACE_BROKER_URL cannot be read. Give one like redis://:PASSWORD@HOST:6379/0.")
        self.app = Celery("wingtrace", broker=settings.broker_url, set_as_current=False)
        self.app.conf.update(
            task_ignore_result=True,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_prefetch_multiplier=0,
            worker_cancel_long_running_tasks_on_connection_loss=True,  # there are none; unset, it warns
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5} if self.is_redis else {},
        )
        self.nearby: Callable[[Lane], None] = lambda lane: None
        """Wakes the worker in this process, if there is one, without waiting for the message."""
        self._sender = ThreadPoolExecutor(1)
        self._unsent: set[Lane] = set()

    def wake(self, lane: Lane, passed_on: int = 0) -> None:
        """Never waits and never fails. Workers also look at the table, so a lost message costs a job a second."""
        self.nearby(lane)
        if lane not in self._unsent:
            self._unsent.add(lane)
            self._sender.submit(self._send, lane, passed_on)

    def answers(self) -> bool:
        try:
            with self.app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except Exception:
            return False
        return True

    def _send(self, lane: Lane, passed_on: int) -> None:
        self._unsent.discard(lane)
        try:
            with self.app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                self.app.send_task(WORK, args=[lane, passed_on], connection=connection, retry=False)
        except Exception as error:
            log.warning("The queue does not answer", extra={"cause": str(error)})

"""An engine on SQLite or PostgreSQL, with the same rules on both.

A reading transaction sees one moment. Writing transactions run one at a time, so what one has checked still holds when
it commits and none can deadlock. They last milliseconds, so a lab never waits for that.
"""

import logging
import time
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, Dialect, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
lazy from psycopg import IsolationLevel

from wingtrace.errors import InputError

_POSTGRESQL = {
    "connect_timeout": 5,
    # A machine that vanishes closes no socket.
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
    "options": "-c timezone=UTC -c jit=off",
}
log = logging.getLogger(__name__)


def open_engine(address: str) -> Engine:
    if address.count("@") > 1 and not address.startswith("sqlite"):
        raise InputError("WINGTRACE_DATABASE_URL has an @ in its password. Write it as %40, or set PGPASSWORD instead.")
    try:
        url = make_url(address)
    except ArgumentError, ValueError:
        url = make_url("unknown://")
    shared: dict[str, Any] = {
        # One for each of the server's threads. Opening one for a request would cost most when it is busiest.
        "pool_size": 45,
        "pool_use_lifo": True,
        "hide_parameters": True,
        "json_serializer": lambda value: to_json(value, inf_nan_mode="null").decode(),
    }
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, **shared)
        event.listen(engine, "connect", _prepare_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    elif url.get_backend_name() in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
        engine = create_engine(url, pool_pre_ping=True, connect_args=_POSTGRESQL, **shared)
        event.listen(engine, "begin", _begin_postgresql)
    else:
        raise InputError("WINGTRACE_DATABASE_URL cannot be read. Give one like postgresql://USER:PASSWORD@HOST/NAME.")
    return engine


def wait_out_outages(engine: Engine) -> None:
    """From now on, connecting waits until the database is back. A job of hours should outlast a restart of it."""

    @event.listens_for(engine, "do_connect")
    def connect(dialect: Dialect, _: object, arguments: Any, options: Any) -> Any:
        complained = False
        while True:
            try:
                return dialect.connect(*arguments, **options)
            except dialect.loaded_dbapi.OperationalError as error:
                if not complained:
                    log.warning("Waiting for the database", extra={"cause": str(error)})
                complained = True
                time.sleep(0.5)


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("writes"))


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")


def _begin_postgresql(connection: Connection) -> None:
    driver: Any = connection.connection.driver_connection
    driver.isolation_level = IsolationLevel.READ_COMMITTED if _writes(connection) else IsolationLevel.REPEATABLE_READ
    if _writes(connection):  # the time limit frees the lock from a process that has frozen
        connection.exec_driver_sql(
            "SELECT pg_advisory_xact_lock(1), set_config('idle_in_transaction_session_timeout', '60s', true)"
        )

"""Column types that hold and return the same values on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

from geoalchemy2 import Geometry
from sqlalchemy import DateTime, Dialect, LargeBinary, String, TypeDecorator

Shape = LargeBinary().with_variant(Geometry(srid=4326, spatial_index=False), "postgresql")
"""Takes extended WKB on either database."""


class Text(TypeDecorator[str]):
    """PostgreSQL cannot store the character NUL."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops the zone, so it is put back."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)

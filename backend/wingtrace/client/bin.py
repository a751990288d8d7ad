from datetime import datetime
from typing import Any

from wingtrace.client.connection import Connection


class Deleted:
    """A study, dataset, result or row of the table of animals that is in the bin."""

    def __init__(self, connection: Connection, record: dict[str, Any]) -> None:
        self.kind: str = record["kind"]
        self.id: str = record["id"]
        self.name: str = record["name"]
        self.study: str = record["study"]
        self.deleted = datetime.fromisoformat(record["deleted"])
        self._connection = connection
        self._path = f"/studies/{record['study_id']}/bin/{self.kind}" + f"/{self.id}" * (self.kind != "study")

    def restore(self) -> None:
        self._connection.request("POST", f"{self._path}/restore")

    def remove_for_good(self) -> None:
        self._connection.request("DELETE", self._path)

    def __repr__(self) -> str:
        return f"<Deleted {self.kind} '{self.name}' of '{self.study}', {self.deleted:%Y-%m-%d %H:%M} UTC>"

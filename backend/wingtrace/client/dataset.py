from datetime import datetime
from typing import Any

from wingtrace.client.connection import Connection
from wingtrace.client.tables import Tables
from wingtrace.errors import InputError

_TABLES = {
    "tracks": ["fixes", "rejected"],
    "sensors": ["samples", "rejected"],
    "shapes": ["shapes"],
    "points": ["points"],
    "paths": ["paths"],
}


class Dataset:
    """Tracks, a grid, videos, paths or any other input. `info` says what it holds and how it was read."""

    def __init__(self, connection: Connection, study_path: str, record: dict[str, Any]) -> None:
        self.id: str = record["id"]
        self.name: str = record["name"]
        self.kind: str = record["kind"]
        self.info: dict[str, Any] = record[self.kind]
        self.notes: list[str] = self.info["notes"]
        self.layers: list[str] = [layer["id"] for layer in record["layers"]]
        self._connection, self._path = connection, f"{study_path}/datasets/{self.id}"
        self.tables = Tables(connection, self._path, _TABLES.get(self.kind, []))

    def tile_url(self, layer: str | None = None, time: datetime | str | None = None, **look: object) -> str:
        """An XYZ address for ipyleaflet or QGIS. `look` takes colormap, min, max, scale, aggregate and draw."""
        if not self.layers:
            raise InputError(f"'{self.name}' is not a grid, so it has no tiles.")
        query = look | ({"time": str(time)} if time else {})
        path = f"{self._path}/layers/{layer or self.layers[0]}/WebMercatorQuad/tilejson.json"
        return str(self._connection.get(path, **query)["tiles"][0])

    def delete(self) -> None:
        """Put it in the bin."""
        self._connection.request("DELETE", self._path)

    def __repr__(self) -> str:
        if self.kind == "tracks":
            info = self.info
            holds = (
                f"fixes {info['fixes']:,}, animals {info['individuals']:,}, rejected {info['rows'] - info['fixes']:,}"
            )
        else:
            holds = ", ".join(self.layers) or self.kind
        return "\n".join([f"<Dataset '{self.name}': {holds}>", *self.notes])

"""Tables that are fetched when first used."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

lazy import geopandas as gpd
lazy import pandas as pd
lazy import pyarrow as pa

from wingtrace.client.connection import Connection
from wingtrace.formats import Format, choose_format


class Tables(Mapping[str, "pd.DataFrame"]):
    def __init__(self, connection: Connection, path: str, names: Iterable[str]) -> None:
        self._connection, self._path, self._names = connection, path, list(names)
        self._fetched: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._fetched:
            self._fetched[name] = pd.read_parquet(self._download(name, "parquet"))
        return self._fetched[name]

    def geo(self, name: str) -> gpd.GeoDataFrame:
        """A table that has positions or shapes, in WGS84."""
        return gpd.read_parquet(self._download(name, "geoparquet")).set_crs(4326, allow_override=True)

    def save(self, name: str, path: str | os.PathLike[str], format: Format | None = None) -> Path:
        """Write a table to a file, in the format that its name ends in unless one is given.

        The endings are .csv, .xlsx, .parquet, .geo.parquet, .gpkg, .geojson, .kml and .movebank.csv.
        """
        return self._connection.download(self._address(name, choose_format(Path(path), format)), path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Tables {', '.join(self._names)}>"

    def _download(self, name: str, format: Format) -> Any:
        return pa.BufferReader(self._connection.content(self._address(name, format)))

    def _address(self, name: str, format: Format) -> str:
        if name not in self._names:
            raise KeyError(f"There is no table '{name}'. There are: {', '.join(self._names)}.")
        return f"{self._path}/tables/{name}.{format}"

from datetime import datetime
from typing import Any

lazy import pandas as pd

from wingtrace.client.connection import Connection
lazy from wingtrace.client.dataset import Dataset


class Edits:
    """A study's animals, overruled flags, labels and corrections. They apply to analyses started afterwards."""

    def __init__(self, connection: Connection, study_path: str) -> None:
        self._connection, self._path = connection, study_path

    def animals(self) -> pd.DataFrame:
        rows = self._connection.get(f"{self._path}/animals")
        return _frame([row.pop("attributes") | row for row in rows]).drop(columns="id", errors="ignore")

    def labels(self) -> pd.DataFrame:
        return _frame(self._connection.get(f"{self._path}/labels"))

    def label(self, individual: str, start: datetime | str, end: datetime | str, label: str, author: str = "") -> str:
        """Label an animal's behaviour from start to end, which are UTC unless they say otherwise.

        `undo` takes the result.
        """
        body = [{"individual": individual, "start": _iso(start), "end": _iso(end), "label": label, "author": author}]
        return str(self._connection.request("POST", f"{self._path}/labels", json=body).json()["stroke"])

    def corrections(self, dataset: Dataset) -> pd.DataFrame:
        return _frame(self._connection.get(f"{self._path}/datasets/{dataset.id}/corrections"))

    def correct(self, dataset: Dataset, corrections: list[dict[str, Any]]) -> str:
        """Correct a recording or 2D points, with the columns of `corrections`. `undo` takes the result."""
        route = f"{self._path}/datasets/{dataset.id}/corrections"
        return str(self._connection.request("POST", route, json=corrections).json()["stroke"])

    def undo(self, stroke: str) -> None:
        for kind in ("labels", "corrections"):
            self._connection.request("DELETE", f"{self._path}/{kind}/{stroke}")

    def overrule(self, fixes: pd.DataFrame, *, use: bool) -> None:
        """Put these rows of a table of fixes back in use, or leave them out."""
        body = [
            {"time": _iso(row["time"]), "lon": row["lon"], "lat": row["lat"], "use": use}
            | {"individual": str(row.get("individual", ""))}
            for row in fixes.to_dict("records")
        ]
        self._connection.request("POST", f"{self._path}/overrules", json=body)


def _iso(time: datetime | str) -> str:
    return pd.to_datetime(time, utc=True, format="ISO8601").isoformat()


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    for name in {"start", "end"} & set(table):
        table[name] = pd.to_datetime(table[name], utc=True, format="ISO8601")
    return table

import os
import re
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import unquote

lazy import pandas as pd

from wingtrace.client.bin import Deleted
from wingtrace.client.connection import Connection, ServerError, Unavailable
from wingtrace.client.study import Study
from wingtrace.client.uploads import upload
from wingtrace.errors import InputError

_FOUND = ["study", "dataset", "kind", "fixes", "animals", "species", "start", "end", "bounds", "study_id", "dataset_id"]


class Lab:
    """A connection to one server."""

    def __init__(self, url: str, token: str | None, *, progress: bool = True) -> None:
        url, _, printed = url.partition("/api/sign-in?token=")
        token = token or unquote(printed) or os.environ.get("WINGTRACE_TOKEN")
        if not token:
            raise InputError(
                "No token was given. Pass an API token or the one that `wingtrace serve` printed, or set "
                "WINGTRACE_TOKEN."
            )
        self._connection = Connection(re.sub(r"/studies/[0-9a-f]{32}.*", "", url), token.strip(), progress)
        self.studies()  # so that a wrong address or token shows at once

    def create_study(self, name: str) -> Study:
        return Study(self._connection, self._connection.request("POST", "/studies", json={"name": name}).json())

    def studies(self) -> list[Study]:
        return [Study(self._connection, record) for record in self._connection.get("/studies")]

    def study(self, name_or_id: str) -> Study:
        found = [study for study in self.studies() if name_or_id in (study.id, study.name)]
        if len(found) != 1:
            raise InputError(f"{len(found)} studies are called '{name_or_id}'. Pick one from lab.studies().")
        return found[0]

    def import_study(self, archive: str | os.PathLike[str], name: str | None = None) -> Study:
        """A new study from what `Study.export` wrote, here or on another server."""
        if not (path := Path(archive).expanduser()).is_file():
            raise InputError(f"{path}: there is no such file. Give the zip that a study was exported as.")
        study = self.create_study(name or path.name[:200])
        root = f"/studies/{study.id}"
        try:
            with self._connection.bar("Uploading", path.stat().st_size, unit="B", unit_scale=True) as bar:
                body = {"file": upload(self._connection, root, path, path.name, bar), "keep_name": bool(name)}
            study.job(self._connection.request("POST", f"{root}/archive", json=body).json()["id"]).output()
        except Unavailable:
            raise
        except (InputError, ServerError) as error:
            study.delete()
            self._connection.request("DELETE", f"{root}/bin/study")
            raise InputError(str(error)) from error
        return self.study(study.id)

    def find(
        self,
        area: tuple[float, float, float, float] | None = None,
        start: date | str | None = None,
        end: date | str | None = None,
        species: str | None = None,
        kind: str | None = None,
    ) -> pd.DataFrame:
        """The uploaded datasets of all your studies that match, one a row.

        `area` is west, south, east and north. `start` and `end` are days in UTC, both included.
        """
        box = dict(zip(("west", "south", "east", "north"), area, strict=True)) if area else {}
        given = {"start": start, "end": end, "species": species, "kind": kind, "limit": 100}
        query = box | {name: str(value) for name, value in given.items() if value}
        hits: list[dict[str, Any]] = []
        after = ""
        while after is not None:
            page = self._connection.get("/search", **query, after=after)
            hits, after = hits + page["hits"], page["next"]
        table = pd.DataFrame(hits, columns=_FOUND)
        return table.assign(
            **{name: pd.to_datetime(table[name], utc=True, format="ISO8601") for name in ("start", "end")}
        )

    def bin(self) -> list[Deleted]:
        """What was deleted in your studies, newest first."""
        return [Deleted(self._connection, record) for record in self._connection.get("/bin")]

    def analyses(self) -> list[dict[str, Any]]:
        """The catalogue, with each analysis's parameters as a JSON schema."""
        return list(self._connection.get("/analyses"))

    def __repr__(self) -> str:
        return f"<Lab at {self._connection.url}>"

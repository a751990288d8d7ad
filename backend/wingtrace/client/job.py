import os
import time
from typing import Any

from wingtrace.client.connection import Connection, ServerError, patiently
from wingtrace.client.dataset import Dataset
from wingtrace.client.tables import Tables

_ENDED = ("done", "failed", "cancelled")


class JobFailed(ServerError):
    """The job failed or was cancelled."""


class Result:
    def __init__(self, connection: Connection, study_path: str, job_id: str, output: dict[str, Any]) -> None:
        self.headline: str = output["headline"]
        self.summary: dict[str, Any] = output["summary"]
        self.figures: list[dict[str, Any]] = output["figures"]
        self.provenance: dict[str, Any] = output["provenance"]
        self.files: list[str] = output["files"]
        self._path = f"{study_path}/jobs/{job_id}"
        self.tables = Tables(connection, self._path, output["tables"])
        self._connection, self._study_path, self._dataset_ids = connection, study_path, output["datasets"]

    @property
    def datasets(self) -> dict[str, Dataset]:
        """The new datasets, which other analyses accept."""
        records = {
            name: self._connection.get(f"{self._study_path}/datasets/{id}") for name, id in self._dataset_ids.items()
        }
        return {name: Dataset(self._connection, self._study_path, record) for name, record in records.items()}

    def save(self, name: str, path: str | os.PathLike[str]) -> None:
        """Download one of `files`, such as a GeoTIFF."""
        self._connection.download(f"{self._path}/files/{name}", path)

    def __repr__(self) -> str:
        return f"<Result: {self.headline} Tables: {', '.join(self.tables)}>"


class Job:
    def __init__(self, connection: Connection, study_path: str, record: dict[str, Any]) -> None:
        self.id: str = record["id"]
        self.name: str = record["name"]
        self._connection, self._study_path, self._path = connection, study_path, f"{study_path}/jobs/{self.id}"

    @property
    def state(self) -> str:
        """queued, running, waiting, done, failed or cancelled."""
        return str(self._connection.get(self._path)["state"])

    def cancel(self) -> None:
        self._connection.request("POST", f"{self._path}/cancel")

    def delete(self) -> None:
        """Put the analysis and its result in the bin."""
        self._connection.request("DELETE", self._path)

    def wait(self, timeout: float | None = None) -> Result:
        """Show progress until the job ends. Interrupting the wait, or its `timeout` in seconds, leaves it running."""
        return Result(self._connection, self._study_path, self.id, self.output(timeout))

    def output(self, timeout: float | None = None) -> dict[str, Any]:
        start, state = time.monotonic(), None

        def look() -> Any:
            nonlocal state
            if state and timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"The job is still {state}. study.job('{self.id}') finds it again.")
            state = state or "under way"
            record = self._connection.get(self._path, wait_s=1 if timeout is None else min(max(timeout, 0), 1))
            state = record["state"]
            return record

        with self._connection.bar(self.name, 100, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
            while (record := patiently(look))["state"] not in _ENDED:
                bar.update(round(100 * record["progress"]) - bar.n)
        if record["state"] != "done":
            raise JobFailed(record["message"] or "The job was cancelled.")
        return dict(record["output"])

    def __repr__(self) -> str:
        return f"<Job {self.name} {self.id}>"

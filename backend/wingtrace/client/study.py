import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from wingtrace.client.connection import Connection
from wingtrace.client.dataset import Dataset
from wingtrace.client.edits import Edits
from wingtrace.client.job import Job
from wingtrace.client.uploads import upload
from wingtrace.errors import InputError, Question, listed
from wingtrace.folders import list_files

Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Study:
    def __init__(self, connection: Connection, record: dict[str, Any]) -> None:
        self.id: str = record["id"]
        self.name: str = record["name"]
        self.role: str = record["role"]
        self.url = f"{connection.url}/studies/{self.id}"
        self._connection, self._path = connection, f"/studies/{self.id}"
        self.edits = Edits(connection, self._path)

    def upload_tracks(self, files: Files, *, name: str | None = None, **options: str) -> Dataset:
        """One dataset from a file, a folder, a zip, a list of those, or a pandas DataFrame.

        The options are lon, lat, time, date, individual, timezone, date_order and crs. A file that needs one raises
        Question, which names it.
        """
        return self._upload("tracks", files, name, options)

    def upload_grid(self, files: Files, *, name: str | None = None, **options: str | float) -> Dataset:
        """One dataset from NetCDF or CSV files, or an xarray Dataset. Give the files of a series together.

        The options are period, level, member, vectors, axes, timezone and date_order.
        """
        return self._upload("grid", files, name, options)

    def upload_table(self, files: Files, *, name: str | None = None, **options: str) -> Dataset:
        """A table of animals and deployments, which from then on applies to all the study's tracks."""
        return self._upload("animals", files, name, options)

    def upload_sensors(self, files: Files, *, name: str | None = None, **options: str) -> Dataset:
        """Depth, immersion, acceleration or any other records in time. `animal` names whose they are."""
        return self._upload("sensors", files, name, options)

    def upload_shapes(self, files: Files, *, name: str | None = None, **options: str) -> Dataset:
        """Areas, lines or points from GeoJSON, a GeoPackage, a zipped shapefile or a GeoDataFrame."""
        return self._upload("shapes", files, name, options)

    def upload_videos(self, files: Files, *, name: str | None = None) -> Dataset:
        """One recording: every camera's files, with all their chapters. A camera is named after its file or folder."""
        return self._upload("recording", files, name, {})

    def upload_photos(self, files: Files, *, name: str | None = None) -> Dataset:
        """Pictures or a video of a chessboard or a ChArUco board, for calibrate-lens."""
        return self._upload("photos", files, name, {})

    def upload_lenses(self, files: Files, *, name: str | None = None, **options: str | float) -> Dataset:
        """A lenses.json, or files of OpenCV, Gyroflow, Argus or easyWand.

        The options are model, mode, origin, width and height.
        """
        return self._upload("lenses", files, name, options)

    def upload_distances(self, files: Files, *, name: str | None = None, **options: str) -> Dataset:
        """Tape measurements, as a table of camera_a, camera_b and metres. The one option is unit."""
        return self._upload("distances", files, name, options)

    def upload_points(self, files: Files, *, name: str | None = None, **options: str | float) -> Dataset:
        """2D points: a table of frame, camera, u and v, DLTdv's xypts, or a MultiCamSelfCal folder.

        The options are origin, width, height, fps, cameras and point.
        """
        return self._upload("points", files, name, options)

    def upload_rig(self, files: Files, *, name: str | None = None, **options: str | float) -> Dataset:
        """A rig.json, or DLT coefficients and their camera profile. The options are origin, width and height."""
        return self._upload("rig", files, name, options)

    def upload_paths(self, files: Files, *, name: str | None = None, **options: str | float) -> Dataset:
        """A table of path, time_s, x, y and z, or DLTdv's xyzpts. The options are fps and unit."""
        return self._upload("paths", files, name, options)

    def upload_model(self, file: Files, *, name: str | None = None) -> Dataset:
        """The file `model` of a result, from another study or from `wingtrace run`."""
        return self._upload("model", file, name, {})

    def datasets(self) -> list[Dataset]:
        records = self._connection.get(f"{self._path}/datasets")
        return [Dataset(self._connection, self._path, record) for record in records if not record["draft"]]

    def dataset(self, id: str) -> Dataset:
        return Dataset(self._connection, self._path, self._connection.get(f"{self._path}/datasets/{id}"))

    def run(self, analysis: str, /, **parameters: Any) -> Job:
        """Start an analysis. Datasets are given as they came from an upload, or by id."""
        schemas = {one["name"]: one["parameters"]["properties"] for one in self._connection.get("/analyses")}
        if analysis not in schemas:
            raise InputError(f"There is no analysis '{analysis}'. Choose from: {', '.join(schemas)}.")
        body = {key: _plain(value) for key, value in parameters.items()}
        for key, value in body.items():
            if schemas[analysis].get(key, {}).get("type") == "array" and not isinstance(value, list):
                body[key] = [value]
        return self._start(f"analyses/{analysis}", body)

    def job(self, id: str) -> Job:
        return Job(self._connection, self._path, self._connection.get(f"{self._path}/jobs/{id}"))

    def jobs(self) -> list[Job]:
        return [Job(self._connection, self._path, record) for record in self._connection.get(f"{self._path}/jobs")]

    def weather(self) -> dict[str, Any]:
        """ERDDAP links and an ERA5 script for each season of the study's tracks. Nothing is downloaded."""
        return dict(self._connection.get(f"{self._path}/weather"))

    def members(self) -> dict[str, str]:
        """Each member's role, by user name."""
        return {one["login"] or one["name"]: one["role"] for one in self._connection.get(f"{self._path}/members")}

    def share(self, login: str, role: Literal["viewer", "editor", "owner"] = "viewer") -> None:
        self._connection.request("PUT", self._member(login, "/people"), json={"role": role})

    def unshare(self, login: str) -> None:
        self._connection.request("DELETE", self._member(login, f"{self._path}/members"))

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write the whole study as one zip, which `Lab.import_study` reads."""
        return self._connection.download(f"{self._path}/archive.zip", path)

    def delete(self) -> None:
        """Put it in the bin."""
        self._connection.request("DELETE", self._path)

    def __repr__(self) -> str:
        return f"<Study '{self.name}' at {self.url}>"

    def _member(self, login: str, among: str) -> str:
        ids = {one["login"]: one["id"] for one in self._connection.get(among) if one["login"]}
        if (id := ids.get(login.strip().casefold())) is None:
            raise InputError(f"Nobody here has the user name '{login}'. There are: {listed(list(ids)) or 'none'}.")
        return f"{self._path}/members/{id}"

    def _start(self, route: str, body: dict[str, Any]) -> Job:
        return Job(
            self._connection, self._path, self._connection.request("POST", f"{self._path}/{route}", json=body).json()
        )

    def _upload(self, kind: str, files: Files, name: str | None, options: dict[str, Any]) -> Dataset:
        with TemporaryDirectory() as scratch:
            found = list_files(_as_paths(files, Path(scratch) / kind))
            shared = Counter(path.name for path, _ in found)
            total = sum(path.stat().st_size for path, _ in found)
            root = os.path.commonpath([path.absolute().parent for path, _ in found] or [Path(scratch)])
            ids, loose = [], []
            try:
                with self._connection.bar("Uploading", total, unit="B", unit_scale=True) as bar:
                    for path, bundled in found:
                        label = path.name
                        if kind in ("recording", "photos"):  # their folders tell the cameras apart
                            label = path.absolute().relative_to(root).as_posix()
                        elif shared[path.name] > 1:
                            label = f"{path.parent.name}/{path.name}"
                        ids.append(upload(self._connection, self._path, path, label, bar))
                        loose += [ids[-1]] * bundled
                body = {"files": ids, "bundled": loose, "kind": kind, "name": name, "options": options}
                outcome = self._start("imports", body).output()["outcomes"][0]
                if problem := outcome["problem"]:
                    raise _error(problem)
            except InputError:
                self._connection.request("POST", f"{self._path}/uploads/discard", json=ids)
                raise
        return self.dataset(outcome["dataset"])


def _as_paths(files: Any, spare: Path) -> list[Path]:
    if hasattr(files, "to_crs") and spare.name == "shapes":
        files.to_file(path := spare.with_suffix(".gpkg"))
        return [path]
    if hasattr(files, "to_netcdf"):
        files.to_netcdf(path := spare.with_suffix(".nc"))
        return [path]
    if hasattr(files, "write_csv"):
        files.write_csv(path := spare.with_suffix(".csv"))
        return [path]
    if hasattr(files, "to_csv"):
        files.to_csv(path := spare.with_suffix(".csv"), index=any(files.index.names))
        return [path]
    return [Path(files)] if isinstance(files, str | os.PathLike) else [Path(file) for file in files]


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Dataset):
        return value.id
    return value.item() if hasattr(value, "item") else value  # a numpy number


def _error(problem: dict[str, Any]) -> InputError:
    if not problem["option"]:
        return InputError(problem["message"])
    question = Question(problem["message"], problem["option"], problem["choices"], problem["example"])
    question.message += f" {question.remedy(quote=repr)}"
    return question

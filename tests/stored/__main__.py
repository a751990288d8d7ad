"""Records the present format: python -m tests.stored NAME, where NAME is its last migration's number."""

import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.deployment import Deployment
from tests.stored import HERE
from tests.stored.sample import answers, fill
from wingtrace.store.store import CACHES

with TemporaryDirectory() as name, Deployment(folder := Path(name), {"WINGTRACE_TOKEN": "sample"}) as lab:
    lab.token = "sample"
    lab.serve()
    study, colleague = fill(lab.lab(), folder), lab.invite("colleague")
    study.share(colleague.login, "editor")
    study.export(folder / "kept/archive.zip")
    lab.lab().create_study("In the bin").delete()
    grid = next(dataset for dataset in study.datasets() if dataset.kind == "grid")
    recorded = {
        "answers": answers(lab.http()),
        "tile": grid.tile_url().format(z=0, x=0, y=0).removeprefix(lab.url),
        "colleague": colleague.token,
    }
    lab.command("backup", folder / "kept/backups", check=True)
    lab.server.stop()
    with closing(sqlite3.connect(lab.data / "wingtrace.db")) as database:
        database.execute("UPDATE workers SET name = ''")
        database.commit()
        database.execute("VACUUM")
    with zipfile.ZipFile(HERE / f"{sys.argv[1]}.zip", "x", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted([*lab.data.rglob("*"), *(folder / "kept").rglob("*")]):
            if path.is_file() and not path.name.startswith("queue") and set(CACHES).isdisjoint(path.parts):
                archive.write(path, path.relative_to(folder))
        archive.writestr("recorded.json", json.dumps(recorded))

import json
import runpy
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from tests.helpers import shared
from wingtrace.cli.main import main


@dataclass
class Ran:
    out: Path

    def __getitem__(self, table):
        return pl.read_csv(self.out / f"{table}.csv", infer_schema_length=None)

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def score(self, scene, rigid=True):
        """With `rigid` it is first moved into the truth's frame."""
        score = runpy.run_path(str(shared("tools/score_flights.py")))["score"]
        return score(scene, self.out / "paths.csv", *[self.out / "cameras.csv"] * rigid)


class Refused(Exception):
    pass


@pytest.fixture
def run(tmp_path, capsys):
    """`wingtrace run`. A double underscore in a keyword stands for a dot, and a list repeats its key."""
    runs = []

    def run(analysis, **values):
        pairs = [
            f"{key.replace('__', '.')}={one}"
            for key, value in values.items()
            for one in (value if isinstance(value, list) else [value])
        ]
        runs.append(out := tmp_path / f"out-{len(runs)}")
        if main(["run", analysis, *pairs, "--out", str(out)]):
            assert not out.exists()
            raise Refused(capsys.readouterr().err)
        return Ran(out)

    return run

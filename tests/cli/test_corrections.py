import polars as pl
import pytest

from tests.filmed import SCENE, film
from tests.helpers import write
from wingtrace.cli.main import main


@pytest.fixture(scope="module")
def flights(tmp_path_factory):
    videos, rig = film(tmp_path_factory.mktemp("filmed") / "cave")
    inputs = [*(f"videos={path}" for path in videos), f"rig={rig}", "sync=none"]
    return lambda file, out: main(["run", "flights", *inputs, f"videos.corrections={file}", "--out", str(out)])


def test_a_results_corrections_can_be_given_back(flights, tmp_path):
    seen = SCENE.sightings().filter(camera="cam1", truth=SCENE.flock[0].name)
    seen.slice(len(seen) // 2, 1).select("camera", "time_s", "u", "v", action=pl.lit("split")).write_csv(
        tmp_path / "a.csv"
    )
    assert flights(tmp_path / "a.csv", tmp_path / "first") == 0
    assert flights(tmp_path / "first/edits_corrections.csv", tmp_path / "second") == 0
    first, second = (pl.read_csv(tmp_path / name / "paths.csv") for name in ("first", "second"))
    assert first["path"].n_unique() == 2 and first.equals(second)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("action,camera,time_s,u,v,recording\nadd,cam1,1,2,3,abc\n", "were made on other files"),
        ("action,camera,time_s,u,v\nadd,cam1,1,,3\n", "line 2: 'add' needs u"),
    ],
)
def test_corrections_that_cannot_apply_are_refused(flights, tmp_path, capsys, text, message):
    assert flights(write(tmp_path / "a.csv", text), tmp_path / "out") == 2
    assert message in capsys.readouterr().err

"""Models that a release saved give the same answers. Record a new format's with RECORD_MODELS=1."""

import os
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.mining.colony import by_sex, colony, saved
from tests.stored import HERE
from wingtrace.saved_model import FORMAT

CASES = {
    "key-points": ({}, "key-points", "vocabulary", {}, "visits"),
    "classify": ({"folds": 0}, "classify", "model", {}, "predictions"),
    "train-movement": (
        {"steps": 30, "width": 4, "history": 8, "by": "sex"},
        "forecast",
        "model",
        {"samples": 2, "minutes": 4},
        "samples",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_stored_model_answers_as_it_did(run, tmp_path, name):
    training, analysis, key, values, table = CASES[name]
    new, folder = saved(colony(2, by_sex, seed=1), tmp_path / "new.csv"), HERE / "models"
    present = folder / f"{FORMAT}-{name}.safetensors"
    if os.environ.get("RECORD_MODELS") and not present.exists():
        shutil.copy(
            run(name, tracks=saved(colony(6, by_sex), tmp_path / "birds.csv"), **training).out / "model", present
        )
        run(analysis, tracks=new, **{key: present}, **values)[table].write_csv(present.with_suffix(".csv"))
    assert present.exists()
    for model in folder.glob(f"*-{name}.safetensors"):
        answers, recorded = (
            run(analysis, tracks=new, **{key: model}, **values)[table],
            pl.read_csv(model.with_suffix(".csv")),
        )
        assert_frame_equal(answers[recorded.columns], recorded, rel_tol=0, abs_tol=1e-4)

"""Models and labels, through a server."""

from tests.helpers import write
from tests.mining.colony import by_sex, colony, saved


def test_a_model_moves_to_another_study(server, study, tmp_path):
    fixes = colony(8, by_sex)
    tracks = study.upload_tracks(saved(fixes.drop("sex"), tmp_path / "birds.csv"))
    labels = study.upload_table(write(tmp_path / "labels.csv", fixes["individual", "sex"].unique().write_csv()))
    result = study.run("classify", tracks=tracks, labels=labels, label="sex", predict=tracks, folds=0).wait()
    result.save("model", tmp_path / "model")
    other = server.lab().import_study(study.export(tmp_path / "study.zip"))
    kept = {one.kind: one for one in other.datasets()}
    for model in (kept["model"], other.upload_model(tmp_path / "model")):
        answers = other.run("classify", tracks=kept["tracks"], model=model).wait().tables["predictions"]
        assert answers.equals(result.tables["predictions"])
    assert answers["predicted"].tolist() == ["female", "male"] * 4


def test_stretches_labelled_on_the_map_label_the_rest(study, tmp_path):
    tracks = study.upload_tracks(saved(colony(2, lambda bird, random: [0.4]), tmp_path / "birds.csv"))
    for start, end, label in (("00:00", "00:30", "rest"), ("00:32", "01:30", "fly"), ("01:32", "02:00", "rest")):
        study.edits.label("00-0", f"2021-06-01 {start}", f"2021-06-01 {end}", label)
    fixes = study.run("behaviour", tracks=tracks).wait().tables["fixes"].query("individual == '01-0'")
    assert ((fixes["behaviour"] == "fly") == (fixes["speed_ms"] > 3)).mean() > 0.95

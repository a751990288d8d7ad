import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics

from tests.helpers import shared, write
from tests.mining.colony import EAST, WEST, by_sex, colony, saved, trip
from tests.running import Refused
from wingtrace.mining import folds
from wingtrace.mining.calibration import calibrate, probabilities
from wingtrace.mining.classifiers.lcss import likenesses
from wingtrace.mining.sentences import Sentences

BIRDS = colony(16, lambda bird, random: random.permutation(EAST if bird % 2 else WEST))
QUICK = {"folds": 2, "repeats": 1}


@pytest.fixture
def birds(tmp_path):
    return saved(BIRDS, tmp_path / "birds.csv")


@pytest.fixture
def new(tmp_path):
    random = np.random.default_rng(9)
    far = trip("far", [0.5], random).with_columns(lat=pl.col("lat") - 30)
    return saved(pl.concat([trip("east", EAST, random), far, trip("west", WEST, random)]), tmp_path / "new.csv")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "naive_bayes", "calibration": "isotonic"},
        {"method": "logistic", "with_movement": "true", "ngrams": 2},
        {"method": "svm", "calibration": "none"},
        {"method": "boosting", "calibration": "none"},
        {"method": "adaboost", "calibration": "none"},
        {"method": "entropy_lcss"},
        {"method": "lstm", "dimensions": 8, "folds": 0},
        {"method": "lstm_coordinates", "folds": 0},
    ],
    ids=lambda options: options.get("method", "default"),
)
def test_each_method_learns_and_its_saved_model_answers_alike(run, birds, new, options):
    result = run("classify", tracks=birds, predict=new, **QUICK | options)
    answers = result["predictions"]
    assert (answers["predicted"][::2].to_list(), answers["probability"].is_between(0.5, 1).all()) == (
        ["male", "female"],
        True,
    )
    assert result.summary["accuracy"] is None if options.get("folds") == 0 else result.summary["accuracy"] > 0.85
    assert run("classify", tracks=new, model=result.out / "model")["predictions"].equals(answers)


def test_the_telling_places_and_a_repeat(run, birds):
    result = run("classify", tracks=birds, **QUICK)
    places = result["places"]
    assert (places["lon"][-1], places["information_bits"][-1], places["q_value"][-1]) == approx((5, 0, 1), abs=0.003)
    assert all((lon > 5) == (sex == "male") for lon, sex in places["lon", "favours"].head(6).rows())
    assert result["held_out"].equals(run("classify", tracks=birds, **QUICK)["held_out"])


def test_shuffled_labels_fall_to_chance_and_a_birds_trips_never_straddle_folds(run, tmp_path):
    """Each bird keeps to a patch of its own, so a straddling fold would know its label."""
    fixes = colony(40, lambda bird, random: [0.3 * np.exp(2j * np.pi * bird / 40)], trips=3, step_s=lambda bird: 300)
    shuffled = dict(
        zip(fixes["bird"].unique().sort(), np.random.default_rng(0).permutation(["a", "b"] * 20), strict=True)
    )
    file = saved(fixes.with_columns(sex=pl.col("bird").replace_strict(shuffled)), tmp_path / "birds.csv")
    result = run("classify", tracks=file, predict=file, repeats=2)
    assert all("did not clearly beat guessing" in caution for caution in result["predictions"]["caution"])
    assert result.summary["precision"] == approx(result["classes"]["precision"].mean())
    held = result["held_out"].group_by("repeat", pl.col("individual").str.slice(0, 2)).agg(pl.n_unique("fold"))
    assert (held["fold"].max(), result.summary["animals"], result.summary["beats_majority"]) == (1, 40, False)
    assert result.summary["accuracy"] == approx(0.5, abs=0.16)
    assert run("classify", tracks=file, animal="individual", repeats=1).summary["accuracy"] > 0.85


def test_the_labels_may_name_the_bird_spell_a_sex_in_any_way_and_lack_leading_zeros(run, tmp_path):
    fixes = BIRDS.drop("bird", "sex").with_columns(individual="0" + pl.col("individual").str.head(2))
    sexes = ["F", "male", "female", "♂"] * 3 + ["female", "male", "不明", "male"]
    rows = "".join(f"{n},R{n // 4}{n % 2},{sex}\n" for n, sex in enumerate(sexes))
    labels = write(tmp_path / "labels.csv", "individual,ring,sex\n" + rows)
    result = run("classify", tracks=saved(fixes, tmp_path / "birds.csv"), labels=labels, **QUICK)
    assert result["classes"]["class", "tracks", "animals"].rows() == [("female", 7, 4), ("male", 8, 4)]
    assert "'ring' was taken to say whose" in str(result.summary["notes"])


def test_a_model_does_not_judge_strangers_and_a_damaged_one_is_refused(run, birds, new, tmp_path):
    model = run("classify", tracks=birds, folds=0).out / "model"
    assert run("classify", tracks=new, model=model)["predictions"]["probability", "caution"].row(1) == (
        0.5,
        "far from the tracks that it learned from",
    )
    sparse = saved(BIRDS.filter(bird="b1").gather_every(10), tmp_path / "sparse.csv")
    assert run("classify", tracks=sparse, model=model)["predictions"]["probability"].to_list() == [0.5]
    model.write_bytes(model.read_bytes()[:-4000] + bytes(4000))
    with pytest.raises(Refused, match="damaged"):
        run("classify", tracks=new, model=model)


def test_one_bout_of_each_behaviour_proves_nothing(run, tmp_path):
    fixes = trip("A", EAST, np.random.default_rng(0), 20).with_columns(
        half=pl.when(pl.row_index() < 200).then(pl.lit("a")).otherwise(pl.lit("b"))
    )
    summary = run("behaviour", tracks=saved(fixes, tmp_path / "bird.csv"), label="half").summary
    assert (summary["accuracy"], str(summary["notes"]).count("one bout only")) == (0, 2)


def test_trips_take_their_labels_and_their_folds_from_their_bird(run, tmp_path):
    fixes = colony(8, by_sex, trips=2).drop("sex").with_columns(trip=pl.col("individual").str.slice(3).cast(int) + 1)
    fixes = fixes.with_columns(pl.col("time") + pl.duration(days="trip"), individual="bird").drop("bird")
    rows = [f"b{n},{t},{'xy'[n % 2]},{'pq'[t - 1]}" for n in range(8) for t in (1, 2)]
    given = {
        "tracks": saved(fixes, tmp_path / "birds.csv"),
        "labels": write(tmp_path / "labels.csv", "\n".join(["individual,trip,kind,stage", *rows])),
    }
    held = run("classify", **given, label="kind", unit="trip", **QUICK)["held_out"]
    assert (held["actual"].to_list(), held["fold"][::2].equals(held["fold"][1::2])) == (list("xxyy" * 4), True)
    assert run("classify", **given, label="stage", unit="trip", **QUICK)["held_out"]["actual"].to_list() == list(
        "pq" * 8
    )
    with pytest.raises(Refused, match="'b0' more than one stage: p, q"):
        run("classify", **given, label="stage")


def test_three_classes_by_speed_alone(run, tmp_path):
    fixes = colony(18, lambda bird, random: [0.4 * np.exp(6.3j * random.random())], pace=lambda bird: 1.5 ** (bird % 3))
    file = saved(fixes.with_columns(kind=pl.col("bird").str.slice(1).cast(int) % 3), tmp_path / "birds.csv")
    assert run("classify", tracks=file, label="kind", repeats=1).summary["accuracy"] > 0.8


def test_the_annotated_environment_counts_but_other_columns_and_the_fix_rate_do_not(run, tmp_path):
    fixes = colony(
        24, lambda bird, random: [0.4 * np.exp(6.3j * random.random())], step_s=lambda bird: 300 if bird % 2 else 30
    )
    fixes = fixes.with_columns(sst=(pl.col("sex") == "male") + 18.0)
    assert not run("classify", tracks=saved(fixes, tmp_path / "a.csv"), repeats=1).summary["beats_majority"]
    result = run("classify", tracks=saved(fixes.with_columns(sst_status=pl.lit("")), tmp_path / "b.csv"), **QUICK)
    assert (result.summary["columns"], result.summary["accuracy"]) == (["sst"], 1)
    with pytest.raises(Refused, match="The model uses sst, which the tracks to label lack"):
        run("classify", tracks=saved(fixes.drop("sst"), tmp_path / "c.csv"), model=result.out / "model")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([f"{n:02}-0,{'mf'[n < 2]}" for n in range(16)], "Too few animals: each sex needs 3, and 'f' has 2"),
        ([f"{n:02}-0,{'Ffu'[n % 3]}" for n in range(16)], "single class: every 'sex' is 'F'"),
        (["bird 1,f", "bird 2,m"], "No track has a sex in the labels. They name bird 1, bird 2"),
    ],
)
def test_labels_that_cannot_be_learned(run, birds, tmp_path, labels, message):
    with pytest.raises(Refused, match=message):
        run("classify", tracks=birds, labels=write(tmp_path / "labels.csv", "\n".join(["individual,sex", *labels])))


def test_scores_are_scikit_learns():
    truth, guess = np.random.default_rng(0).integers(3, size=(2, 200))
    guess[:80] = truth[:80]
    means = metrics.precision_recall_fscore_support(truth, guess, average="macro")[:3]
    expected = metrics.accuracy_score(truth, guess), metrics.matthews_corrcoef(truth, guess), *means
    assert tuple(folds.scores(folds.confusion(truth, guess, 3)).values()) == approx(expected)


def test_repeated_trips_do_not_narrow_the_interval():
    right = np.arange(50) < 40
    assert folds.interval(right, np.arange(50)) == approx((0.6696, 0.8876), abs=1e-4)
    assert folds.interval(right.repeat(6), np.arange(50).repeat(6)) == approx((0.6696, 0.8876), abs=1e-4)


@pytest.mark.parametrize("kind", ["platt", "isotonic"])
def test_calibration_finds_the_true_chances(kind):
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, 20_000)
    arrays = calibrate(np.outer(logits, [-5, 5]), (random.logistic(size=20_000) < logits).astype(int), kind)
    assert probabilities(np.outer([-1, 0, 2], [-5, 5]), arrays)[:, 1] == approx([0.27, 0.5, 0.88], abs=0.05)


def test_longest_common_subsequences():
    sentences = Sentences.of([np.array(words, int) for words in ([1, 2, 3, 2, 4, 1, 2], [2, 4, 3, 1, 2, 1], [])])
    assert likenesses(sentences, sentences) == approx(np.array([[1, 4 / 6.5, 0], [4 / 6.5, 1, 0], [0, 0, 0]]))


def test_the_penguins_sparse_tracks(run):
    result = run("classify", tracks=shared("data/tracks/adelie_penguin/copa_adpe_ncei.csv"), **QUICK)
    assert (result["classes"]["class", "animals"].rows(), len(result["predictions"])) == (
        [("female", 47), ("male", 32)],
        5,
    )


def test_the_gannets_behaviour_beats_a_speed_threshold(run):
    result = run("behaviour", tracks=shared("data/tracks/cape_gannet_behaviour/track_CAGA_005.csv"), label="b")
    assert result.summary["accuracy"] > result.summary["speed_threshold"]["accuracy"] > 0.8
    given = result["fixes"].filter(pl.col("b") > 0)
    assert (len(given), (given["b"] == given["behaviour"]).all(), set(result["fixes"]["behaviour"].drop_nulls())) == (
        819,
        True,
        {1, 2, 3},
    )

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.cluster import DBSCAN
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from tests.helpers import fixes_of, shared
from tests.mining.colony import EAST, HOME, WEST, by_sex, colony, saved, trip
from tests.running import Refused
from wingtrace.mining.clustering import cluster
from wingtrace.mining.dbscan import dbscan
from wingtrace.mining.embedding import embed
from wingtrace.mining.options import EmbeddingOptions, PlaceOptions
from wingtrace.mining.places import find_places
from wingtrace.mining.sentences import Dictionary, Sentences, Terms, find_visits
from wingtrace.trajectory.kinematics import cartesian
from wingtrace.trajectory.units import Units

BIRDS = colony(12, by_sex)


@pytest.fixture
def birds(tmp_path):
    return saved(BIRDS, tmp_path / "birds.csv")


@pytest.mark.parametrize(("lon", "lat", "least"), [(0, 0, 5), (180, 40, 12), (0, 89.9, 3), (77, -30, 1)])
def test_dbscan_is_scikit_learns(lon, lat, least):
    random = np.random.default_rng(least)
    offsets = (
        random.normal(0, 0.02, (2, 30, 1)) + random.normal(0, random.uniform(1e-4, 5e-3, (30, 1)), (2, 30, 80))
    ).reshape(2, -1)
    xyz, weights = (
        cartesian(lon + offsets[0] / np.cos(np.radians(lat)), lat + offsets[1]),
        random.integers(1, 4, 2400) / 2,
    )
    theirs = DBSCAN(200, min_samples=least).fit(xyz, sample_weight=weights)
    labels, core = dbscan(xyz, weights, 200, least)
    assert np.flatnonzero(core).tolist() == theirs.core_sample_indices_.tolist()
    assert (
        len({*zip(labels[core], theirs.labels_[core], strict=True)}) == labels.max() + 1 == theirs.labels_.max() + 1 > 5
    )
    assert ((labels < 0) == (theirs.labels_ < 0)).all()


def test_each_level_clusters_the_noise_of_the_last():
    lines = [start + spacing * np.arange(6) for start, spacing in ((0, 90), (1e4, 190), (2e4, 750), (1e5, 5000))]
    xyz = np.outer(np.concatenate(lines), [1, 0, 0])
    labels, levels = cluster(xyz, np.ones(24), 100, 3, PlaceOptions())
    assert (labels.tolist(), levels.tolist()) == (np.repeat([0, 1, 2, -1], 6).tolist(), [0, 1, 3])


def test_a_sprawling_cluster_is_halved():
    xyz = np.outer(np.arange(0, 7000, 10.0), [0, 1, 0])
    counts = [len(cluster(xyz, np.ones(700), 100, 3, PlaceOptions(split_wide=split))[1]) for split in (True, False)]
    assert counts == [4, 1]


@pytest.mark.parametrize("options", [{}, {"source": "stays"}, {"clustering": "birch"}, {"levels": 1}])
def test_the_patches_are_the_key_points(run, birds, options):
    found = run("key-points", tracks=birds, **options)["key_points"]
    apart = np.abs((found["lon"].to_numpy() + 1j * found["lat"].to_numpy() - HOME)[:, None] - [0, *WEST, *EAST])
    assert (len(found), apart.min(axis=0).max()) == (7, approx(0, abs=0.003))
    assert (found["individuals"][0], found["individuals"].sum()) == (12, 36)


@pytest.mark.parametrize("clustering", ["kmeans", "spectral"])
def test_a_given_number_of_places(clustering):
    xyz = np.repeat(np.eye(3) * 1e5, 50, axis=0) + np.random.default_rng(0).normal(0, 500, (150, 3))
    labels = cluster(xyz, np.ones(150), 100, 3, PlaceOptions(clustering=clustering, max_places=30))[0]
    assert sorted(np.unique(row).tolist() for row in labels.reshape(3, 50)) == [[0], [1], [2]]


def test_one_birds_trips_do_not_make_a_place_shared():
    fixes = colony(6, lambda bird, random: [0.4, 0.2j] if bird == 0 else [0.4], trips=3)
    assert [len(find_places(Units(fixes, animal=column), PlaceOptions())) for column in ("individual", None)] == [3, 2]


def test_new_tracks_map_onto_a_vocabulary(run, birds, tmp_path):
    known = run("key-points", tracks=birds)
    new = saved(trip("new", [EAST[0], 0.8j], np.random.default_rng(5)), tmp_path / "new.csv")
    visited = run("key-points", tracks=new, vocabulary=known.out / "model")["visits"].join(
        known["key_points"], "key_point"
    )
    assert visited.sort("start")["lon"].to_list() == approx([5, 5.4, 5], abs=0.003)
    with pytest.raises(Refused, match=r"`key-points` made .* Give a model of `classify`"):
        run("classify", tracks=new, model=known.out / "model")
    (tmp_path / "cut").write_bytes((known.out / "model").read_bytes()[:-9])
    with pytest.raises(Refused, match="not a whole Wingtrace model"):
        run("key-points", tracks=new, vocabulary=tmp_path / "cut")


@pytest.mark.parametrize(
    "file",
    [
        "cpforager_boobies/PER_PSC_PSC_2008-11-25_SVAR_04_5004_F_GPS_GIP_35_UTC.csv",
        "galapagos_albatross_sst/Galapagos_Albatrosses-1332012225316982996.csv",
    ],
)
def test_defaults_suit_a_fix_a_second_and_a_fix_an_hour(run, file):
    summary = run("key-points", tracks=shared(f"data/tracks/{file}")).summary
    assert summary["key_points"] >= 5 and 0.5 < summary["time_covered"] < 0.99


def test_a_word_tells_flight_from_drift_with_direction_and_dwell():
    places = find_places(Units(BIRDS), PlaceOptions(radius_m=1500))
    north = fixes_of(np.arange(40) * 30, 5.4, 49.85 + 0.008 * np.arange(40), "a")
    west = fixes_of(np.arange(40) * 30, 5.401 - 1e-4 * np.arange(40), 50, "b")
    visits = find_visits(Units(pl.concat([north, west])), places)
    words = Dictionary.of(places, visits, EmbeddingOptions(tokens="dwell")).names()
    assert [word.partition(" ")[2] for word in words] == ["drift west long", "flight north short"]


def test_vectors_are_scikit_learns():
    each = [np.random.default_rng(n).integers(4, size=size) for n, size in enumerate([9, 0, 1, 30, 30, 12])]
    sentences = Sentences.of(each)
    terms = Terms.of(sentences, 2)
    settings = {
        "token_pattern": r"\d",
        "ngram_range": (1, 2),
        "vocabulary": [" ".join(map(str, run)) for run in terms.words()],
    }
    peers = {
        "tfidf": TfidfVectorizer(**settings),
        "count": CountVectorizer(**settings),
        "binary": CountVectorizer(binary=True, **settings),
    }
    assert len(terms.codes) > 10
    for kind, peer in peers.items():
        assert terms.vectors(sentences, 2, kind).toarray() == approx(peer.fit_transform(map(str, each)).toarray())


@pytest.mark.parametrize("method", ["lda", "nmf"])
def test_topics_are_the_sexes_patches(run, birds, method):
    result = run("topics", tracks=birds, topics=2, method=method)
    best = result["groups"].sort("share").group_by("group").last().sort("group")
    assert best["share"].min() > 0.7 and best["p_holm"].max() < 0.05
    lon = result["places"].filter(topic=best["topic"][0]).head(4)["lon"]
    assert lon.max() < 5.01


@pytest.mark.parametrize("embedding", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["nce", "negative"])
def test_embeddings_learn_the_true_chances(embedding, loss):
    """Each sentence draws from one of two sets of words, so the best loss is the entropy of a draw."""
    random, chances = np.random.default_rng(0), np.array([0.5, 0.25, 0.125, 0.125])
    sentences = Sentences.of([random.choice(4, 30, p=chances) + 4 * (n % 2) for n in range(200)])
    options = EmbeddingOptions(embedding=embedding, loss=loss, dimensions=8, window=3)
    fitted = embed(sentences, 8, options, lambda done: None, passes=10)
    assert fitted.surprise(sentences, options) == approx((1.75 * np.log(2), 2.75 * np.log(2)), abs=0.05)
    assert (fitted.vectors == embed(sentences, 8, options, lambda done: None, passes=10).vectors).all()


def test_trips_like_this_one_and_the_sweep(run, birds):
    result = run("embed", tracks=birds, dimensions=8, window=2, sweep="true", sweep_dimensions=[2, 8], sweep_windows=1)
    nearest = result["similar"].filter(pl.col("rank") <= 2)
    assert all(int(one[:2]) % 2 == int(other[:2]) % 2 for one, other in nearest["individual", "other"].rows())
    assert (len(nearest), result["sweep"]["dimensions"].to_list(), result["sweep"]["loss"].count()) == (24, [2, 8], 2)

import itertools

import numpy as np
import polars as pl
import pytest
import shapely
import torch
from scipy import stats

from tests.helpers import fixes_of
from tests.sequence.planted import METRES, SMALL, switching
from wingtrace.arrays import MINUTE
from wingtrace.sequence import hmm, mixture
from wingtrace.sequence.baselines import energy_scores
from wingtrace.sequence.batches import Series
from wingtrace.sequence.courses import Courses
from wingtrace.sequence.inputs import Scaling
from wingtrace.sequence.layers import Peephole
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.regions import Spread
from wingtrace.sequence.steps import Steps, held_out
from wingtrace.sequence.training import Budget, Trainer
from wingtrace.trajectory.units import Units


def reference(output, size):
    """The same mixtures in torch.distributions."""
    logits, means, logs, leans = output.permute(2, 1, 0).split([1, size, size, size * (size - 1) // 2], dim=2)
    factor = torch.diag_embed(torch.ones_like(logs))
    factor[:, :, *torch.triu_indices(size, size, 1)] = leans
    factor = logs.exp()[..., None] * factor
    normals = torch.distributions.MultivariateNormal(means, precision_matrix=factor.mT @ factor)
    return torch.distributions.MixtureSameFamily(torch.distributions.Categorical(logits=logits[..., 0]), normals)


@pytest.mark.parametrize("size", [2, 3])
def test_the_likelihood_and_the_draws_are_those_of_torch_distributions(size):
    torch.manual_seed(0)
    output, steps = torch.randn(mixture.parameters(size), 5, 40).double() / 2, torch.randn(40, size).double()
    wanted = torch.from_numpy(mixture.targets(np.zeros((40, size)), steps.numpy()).T.copy())
    assert torch.allclose(mixture.log_density(output, wanted), reference(output, size).log_prob(steps), atol=1e-10)

    one = output[:, :, :1]
    ours = mixture.draw(one.expand(-1, -1, 40_000).numpy(), np.zeros((40_000, size)), np.random.default_rng(0))
    theirs = reference(one, size).sample([40_000])[:, 0].numpy()
    assert np.cov(ours.T) == pytest.approx(np.cov(theirs.T), abs=0.15)
    assert mixture.draw(one.numpy(), np.zeros((1, size)), None) == pytest.approx(reference(one, size).mean.numpy())


def test_the_density_sums_to_one_in_flight():
    torch.manual_seed(1)
    grid = np.mgrid[-15:15:0.1, -15:15:0.1].reshape(2, -1).T
    wanted = torch.from_numpy(mixture.targets(np.broadcast_to([1.0, 2.0], grid.shape), grid).T.copy())
    output = (torch.randn(6, 4, 1).double() / 3).expand(-1, -1, len(grid))
    assert mixture.log_density(output, wanted).exp().sum() * 0.01 == pytest.approx(1, abs=1e-3)


def test_closed_peepholes_make_a_plain_lstm_and_the_output_gate_reads_the_new_cells():
    ours, plain, inputs = Peephole(3, 4), torch.nn.LSTM(3, 4), torch.randn(6, 2, 3)
    ours.given.weight, ours.recurrent.weight = plain.weight_ih_l0, plain.weight_hh_l0
    ours.given.bias.data = plain.bias_ih_l0 + plain.bias_hh_l0
    assert torch.allclose(ours(inputs, None)[0], plain(inputs)[0], atol=1e-6)
    ours.peeps.data[2] = 3
    assert not torch.allclose(ours(inputs[:1], None)[0], plain(inputs[:1])[0], atol=1e-4)


def test_steps_are_metres_east_and_north_across_the_date_line_and_never_across_a_gap():
    seconds = np.array([0, 50, 130, 180, 4000, 4060, 4120])
    courses = Courses.of_tracks(Units(fixes_of(seconds, (179.995 + seconds * 10 / METRES + 180) % 360 - 180, 0)))
    steps = Steps.of(courses, MINUTE)
    assert steps.first.tolist() == [True, False, False, False, True, False, False]
    assert steps.step[~steps.first] == pytest.approx(np.tile([600, 0], (5, 1)), abs=0.01)
    assert steps.covering(courses).tolist() == [1, 1, 3, 3, 5, 5, 6]


def test_an_animals_trips_are_held_out_together():
    courses = Courses.of_tracks(
        Units(switching(24, 20).with_columns(bird=pl.col("individual").str.tail(1)), None, "bird")
    )
    steps = Steps.of(courses, MINUTE)
    parts, held = held_out(steps, courses.owner, 0)
    assert (held, sorted(np.concatenate([np.unique(courses.owner[steps.unit[part]]) for part in parts]))) == (
        "animals",
        list(range(10)),
    )


def test_the_energy_score_of_a_normal_cloud():
    cloud = np.random.default_rng(0).normal(size=(20, 500, 2))
    assert energy_scores(cloud, np.zeros((20, 2))).mean() == pytest.approx(
        np.sqrt(np.pi / 2) - np.sqrt(np.pi) / 2, rel=0.03
    )
    assert energy_scores(np.array([[[3.0, 4]]]), np.zeros((1, 2))) == [5]


@pytest.mark.parametrize("far_share", [0, 0.4])
def test_regions_hold_their_share_of_new_points(far_share):
    random, held = np.random.default_rng(0), []
    for _ in range(20):
        points = random.normal(size=(700, 2)) * np.where(random.random((700, 1)) < far_share, 30, 1)
        spread = Spread(points[:200])
        held.append([shapely.contains_xy(spread.region(share), points[200:]).mean() for share in (0.5, 0.9)])
    assert np.mean(held, axis=0) == pytest.approx([0.5, 0.9], abs=0.03)


def test_the_hmms_likelihood_and_path_are_those_of_brute_force():
    model = hmm.Hmm(
        *map(np.array, ([0.3, 0.7], [[0.8, 0.2], [0.4, 0.6]], [0.2, 0.01], [1.0, 5], [2.0, 3], [3.0, 0.1], [0.5, 4]))
    )
    length, turn = np.array([0.5, 0, 4, 6, 1, 3]), np.array([np.nan, np.nan, 0.2, -0.1, np.nan, 2.5])
    first = np.array([True, False, False, False, True, False])
    moves = (1 - model.still) * stats.gamma.pdf(length[:, None], model.shape, scale=model.mean / model.shape)
    density = np.where(length[:, None] > 0, moves, model.still)
    density *= np.nan_to_num(stats.vonmises.pdf(turn[:, None], model.concentration, model.turn), nan=1)
    paths = np.array(list(itertools.product([0, 1], repeat=6)))
    links = np.where(first, model.initial[paths], model.transitions[np.roll(paths, 1, axis=1), paths])
    odds = (links * density[np.arange(6), paths]).prod(axis=1)
    chances, _, likelihood = model.chances(features := hmm.features_of(length, turn), first)
    assert (likelihood, chances[:, 1]) == (pytest.approx(np.log(odds.sum())), pytest.approx(odds @ paths / odds.sum()))
    assert model.likeliest(features, first).tolist() == paths[odds.argmax()].tolist()


@pytest.mark.parametrize("optimiser", ["adam", "rmsprop"])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch, optimiser):
    monkeypatch.setattr("wingtrace.sequence.training._CHECKPOINT_S", 0)
    steps = Steps.of(Courses.of_tracks(Units(switching(2, 100))), MINUTE)
    series = Series.of(steps, Scaling.of(steps, True, [], {}), np.zeros(2, int), {})
    options, seen = NetworkOptions(**SMALL, dropout=0.1, optimiser=optimiser), []

    def train(name, until=None):
        def report(done, record):
            seen.append(record.steps)
            if record.steps == until:
                raise KeyboardInterrupt

        return Trainer(series, series, options, tmp_path / name).train(Budget(0, 60), report).state_dict()

    with pytest.raises(KeyboardInterrupt):
        train("killed", 50)
    resumed = train("killed")
    assert seen[50:] == list(range(41, 61))
    assert all(torch.equal(resumed[name], weights) for name, weights in train("whole").items())
    assert not list(tmp_path.iterdir())

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

from wingtrace.errors import InputError
from wingtrace.interaction.continuous import gaussian, kraskov
from wingtrace.interaction.discrete import binned, entropy_of, joint_counts, transfer_entropy
from wingtrace.interaction.series import local_motion, measure, spline_motion
from wingtrace.interaction.thesis import MODALITIES, compare, shift_of

UP = np.array([0, 0, 1.0])
PYINFORM = [
    (0, 1, 2, 50, 0.19685457789454522),
    (1, 1, 10, 100, 2.158207342730078),
    (2, 2, 4, 300, 0.8495316147647684),
    (3, 3, 3, 1000, 0.4377881182328766),
]
"""Seed, history, states, length, and what PyInform 0.2.0 gives for `copied`. `make bench` compares 20,000 more."""


def copied(seed, states, length):
    rng = np.random.default_rng(seed)
    source = rng.integers(states, size=length)
    return source, np.where(rng.random(length) < 0.5, np.roll(source, 1), rng.integers(states, size=length))


def coupled(length, components=1, coupling=0.7):
    """x(t) = 0.6 x(t-1) + c y(t-1) + noise, with y white: 0.5 log2(1 + c²) bits for each component."""
    source, noise = np.random.default_rng(0).normal(size=(2, length, components))
    return lfilter([1], [1, -0.6], coupling * np.roll(source, 1, axis=0) + noise, axis=0), source


@pytest.mark.parametrize(("seed", "history", "states", "length", "bits"), PYINFORM)
def test_counting_equals_pyinform(seed, history, states, length, bits):
    source, target = copied(seed, states, length)
    assert transfer_entropy([source] * 3, [target] * 3, history) == approx([bits] * 3, abs=1e-9)
    assert transfer_entropy(source * 5000, target * 5000, history) == approx([bits], abs=1e-9)
    assert history > 1 or entropy_of(joint_counts(source, target, 1, states)) == approx(bits, abs=1e-9)


def test_a_shift_finds_a_late_copy_and_a_prior_draws_it_toward_nothing():
    source = np.random.default_rng(0).integers(4, size=4000)
    target = np.roll(source, 7)
    assert [transfer_entropy(source, target, shift=n)[0] for n in (1, 7)] == approx([0, 2], abs=0.02)
    counts = joint_counts(source, target, 7, 4)
    assert entropy_of(counts) == approx(transfer_entropy(source, target, shift=7)[0])
    assert entropy_of(counts) > entropy_of(counts, 1) > entropy_of(counts, 100) > 0


@pytest.mark.parametrize("components", [1, 2])
@pytest.mark.parametrize(("estimator", "length", "within"), [(gaussian, 200_000, 0.01), (kraskov, 6000, 0.05)])
def test_the_analytic_value_of_coupled_autoregressive_series(estimator, length, within, components):
    x, y = coupled(length, components)
    assert estimator(x[1:], x[:-1], y[:-1]) == approx(components / 2 * np.log2(1.49), abs=within)
    assert estimator(y[1:], y[:-1], x[:-1]) == approx(0, abs=within)


def test_kraskov_finds_what_is_not_linear():
    y, noise = np.random.default_rng(0).normal(size=(2, 2000, 1))
    x = np.roll(y, 1) ** 2 + 0.5 * noise
    assert kraskov(x[1:], x[:-1], y[:-1]) > 0.7 and gaussian(x[1:], x[:-1], y[:-1]) < 0.02


@pytest.mark.parametrize("series", [[0.5, 1.2, 0.1, 2], [-1, 0, 1, 0], [0, np.nan, 1, 0]])
def test_counting_refuses_continuous_or_negative_values(series):
    with pytest.raises(InputError, match="in bins first"):
        transfer_entropy(series, series)


def test_many_states_and_a_history_of_three_take_no_memory():
    source, target = np.random.default_rng(0).integers(100_000, size=(2, 5000))
    assert transfer_entropy(source, target, history=3) == approx([0])  # each history is seen once, and says all


def test_kraskov_breaks_ties_by_its_seed_and_keeps_a_negative_estimate():
    x, y = np.random.default_rng(0).integers(3, size=(2, 12, 800, 1)).astype(float)
    found = [kraskov(a[1:], a[:-1], b[:-1]) for a, b in zip(x, y, strict=True)]
    assert np.mean(found) == approx(0, abs=0.03) and min(found) < 0
    assert found[0] == kraskov(x[0, 1:], x[0, :-1], y[0, :-1])


def test_curvature_and_accelerations_on_a_helix():
    radius, climb, rate, times = 2, 0.7, 2.5, np.arange(200) / 60
    places = np.column_stack([radius * np.cos(rate * times), radius * np.sin(rate * times), climb * rate * times])
    expected = {"curvature": radius / (radius**2 + climb**2), "acceleration": radius * rate**2, "tangential": 0}
    expected |= {"speed": rate * np.hypot(radius, climb), "turning": expected["curvature"]}
    for motion in (spline_motion(places, np.arange(0, 199, 1.5)), local_motion(places, 4)):
        for name, value in expected.items():
            assert measure(motion, name, 1 / 60, UP)[5:-5] == approx(value, rel=0.005, abs=0.01), name
    assert measure(local_motion(places[::-1, :2], 4), "turning", 1 / 60, UP)[5:-5] == approx(-1 / radius, rel=0.01)


def test_the_thesis_s_shift_and_bins():
    assert shift_of(3.37 / 5.90, 40) == shift_of(0.57, 40) == 24
    assert binned(np.array([0, 0.06, 0.08, 2.4, 9, np.nan]), np.logspace(-1.3, 0.4, 11)).tolist() == [0, 0, 1, 9, 9, -1]


def test_anova_and_tukey_kramer_equal_scipy_s():
    import polars as pl

    groups = [np.random.default_rng(n).normal(n / 4, 1, size) for n, size in enumerate((10, 10, 9, 200))]
    rows = pl.concat(
        pl.DataFrame({"modality": name, "te_bits": one}) for name, one in zip(MODALITIES, groups, strict=True)
    )
    (anova, table), theirs = compare(rows), stats.tukey_hsd(*groups)
    assert anova == approx(stats.f_oneway(*groups).pvalue) and len(table) == 6
    for one, other, more, low, _, p in table.iter_rows():
        at = MODALITIES.index(one), MODALITIES.index(other)
        assert (more, low, p) == approx((theirs.statistic[at], theirs.confidence_interval().low[at], theirs.pvalue[at]))

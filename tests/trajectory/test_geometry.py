"""Properties that hold anywhere on the Earth, the poles and the date line included."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx

from wingtrace.arrays import bounds_of, wrap_longitude
from wingtrace.process.kernels import EqualArea
from wingtrace.sequence.steps import between, moved
from wingtrace.trajectory.kinematics import arc, cartesian, centre_of, geodesics, lon_lat

seeded = settings(max_examples=100, deadline=None, derandomize=True, database=None)
PLACES = st.tuples(st.floats(-180, 180), st.floats(-90, 90)).map(lambda place: np.array([place]))
STEPS = st.tuples(st.floats(-7e5, 7e5), st.floats(-7e5, 7e5)).map(lambda step: np.array([step]))


def apart(a, b):
    return geodesics(*a.T, *b.T)[0][0]


@seeded
@given(PLACES)
def test_cartesian_and_back(place):
    assert apart(place, np.column_stack(lon_lat(cartesian(*place.T)))) < 1e-6


@seeded
@given(PLACES, STEPS)
def test_a_step_is_found_again_and_the_chord_formula_agrees(place, step):
    assume(abs(place[0, 1]) < 89.9999)
    end = moved(place, step, True)
    assert between(place, end, True) == approx(step, abs=1e-3)
    assert arc(np.linalg.norm(cartesian(*place.T) - cartesian(*end.T))) == approx(
        np.linalg.norm(step), rel=1e-4, abs=1e-6
    )


@seeded
@given(PLACES, STEPS)
def test_the_centre_of_two_places_is_half_way_and_their_plane_holds_them(place, step):
    end = moved(place, step, True)
    both = np.vstack([place, end])
    assert apart(place, np.array([centre_of(*both.T)])) == approx(np.linalg.norm(step) / 2, rel=1e-4, abs=1e-3)
    plane = EqualArea(*both.T)
    assert apart(place, np.column_stack(plane.unproject(*plane.project(*place.T)))) < 1


@seeded
@given(st.lists(st.floats(-540, 540), min_size=1, max_size=8))
def test_bounds_hold_every_longitude_and_none_are_narrower(longitudes):
    lon = wrap_longitude(np.array(longitudes))
    west, _, east, _ = bounds_of(lon, np.zeros(len(lon)))
    assert ((lon - west + 1e-9) % 360 <= east - west + 2e-9).all()
    assert east - west <= min(((lon - start) % 360).max() for start in lon) + 1e-9

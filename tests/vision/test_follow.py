import numpy as np
import pytest

from wingtrace.vision.follow import Spot, follow

FRAMES = 70
TIMES = np.delete(np.arange(FRAMES + 1), 20) / 60  # one frame was dropped
ROWS, COLUMNS = np.mgrid[:240, :480]


def arc(time):
    return np.array([30 + 330 * time, 120 + 60 * np.sin(3 * time)])


def film(*animals, contrast=14, noise=4, hidden=()):
    """Simulated: faint spots before a rough wall, under a flickering lamp."""
    rng = np.random.default_rng(1)
    wall, pictures = rng.uniform(60, 140, ROWS.shape), []
    for frame, time in enumerate(TIMES):
        picture = wall + rng.normal(rng.normal(0, 3), noise, wall.shape)
        for u, v in (animal(time) for animal in animals if frame not in hidden):
            picture += contrast * np.exp(-((COLUMNS - u) ** 2 + (ROWS - v) ** 2) / 12)
        pictures.append(picture.round().astype(np.uint8))
    return pictures


def followed(pictures, click):
    trail, spots = [Spot(frame=0, u=click[0], v=click[1])], []
    while True:
        answer = follow(pictures.__getitem__, TIMES, trail)
        spots += answer.spots
        if answer.lost:
            return spots, answer.lost
        trail = spots[-4:]


def worst_error(spots, animal):
    return max(np.linalg.norm(animal(spot.time_s) - [spot.u, spot.v]) for spot in spots)


@pytest.mark.parametrize("contrast", [14, -14])
def test_a_faint_animal_is_followed_from_a_careless_click(contrast):
    spots, lost = followed(film(arc, contrast=contrast), arc(0) + 3)
    assert [spot.frame for spot in spots] == list(range(FRAMES))
    assert worst_error(spots, arc) < 2 and "recording ends" in lost


def test_it_keeps_to_its_own_animal_where_another_crosses():
    def other(time):
        return arc(0.6) + np.array([-200, 150]) * (time - 0.6)

    spots, _ = followed(film(arc, other, contrast=30), arc(0))
    assert spots[-1].frame == FRAMES - 1 and worst_error(spots, arc) < 4


def test_it_bridges_a_short_gap_without_points_and_stops_at_a_long_one():
    spots, lost = followed(film(arc, hidden=[11, 12, 13, *range(40, 60)]), arc(0))
    assert [spot.frame for spot in spots] == [*range(11), *range(14, 40)]
    assert "hidden or too faint" in lost


def test_it_says_when_the_animal_leaves_or_there_is_none():
    pictures = film(lambda time: (400 + 300 * time, 100))
    assert "left the picture" in followed(pictures, (400, 100))[1]
    for click, words in [((100, 200), "Nothing there"), ((900, 200), "outside the picture")]:
        spots, lost = followed(pictures, click)
        assert not spots and words in lost

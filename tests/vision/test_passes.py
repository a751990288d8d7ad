import json

import numpy as np
import polars as pl
import pytest

from tests.helpers import shared
from wingtrace.cli.main import main

TIMES = np.arange(101) / 50
PLANE = ("x_m=0", "y_m=0", "z_m=1", "forward_x=2")


def path(name, x, y=0.0, times=TIMES):
    return pl.DataFrame({"path": name, "time_s": times, "x": x, "y": y, "z": 1.0})


@pytest.fixture
def count(tmp_path):
    def run(paths, *more):
        pl.concat(paths).write_csv(tmp_path / "in.csv")
        assert main(["run", "passes", f"paths={tmp_path / 'in.csv'}", *more, "--out", str(tmp_path / "out")]) == 0
        return json.loads((tmp_path / "out/summary.json").read_text()), pl.read_csv(tmp_path / "out/passes.csv")

    return run


def test_time_place_direction_and_speed(count):
    summary, passes = count([path("out", 4 * TIMES - 2.04, 3 * TIMES), path("in", 3 - 2 * TIMES)], *PLANE)
    assert (summary["forward"], summary["back"], summary["net"]) == (1, 1, 0)
    assert passes["path", "direction"].rows() == [("out", "forward"), ("in", "back")]
    assert passes.drop("path", "direction").to_numpy() == pytest.approx(
        np.array([[0.51, 0, 1.53, 1, 5], [1.5, 0, 0, 1, 2]])
    )


def test_jitter_at_the_plane_makes_no_passes(count):
    jitter = 0.04 * (-1) ** np.arange(101)
    slow, hovering, turning = 0.3 * (TIMES - 1), 0 * TIMES, -np.abs(TIMES - 1)
    paths = [path(name, x + jitter) for name, x in {"slow": slow, "hovering": hovering, "turning": turning}.items()]
    _, passes = count(paths, *PLANE)
    assert passes["path", "direction"].rows() == [("slow", "forward")]
    assert passes["time_s"][0] == pytest.approx(1, abs=0.03)


def test_gaps(count):
    def without(name, start, end):
        return path(name, TIMES - 1).filter(~pl.col("time_s").is_between(start, end))

    ends = [path("x ends behind", TIMES - 5), path("y starts ahead", TIMES + 5)]
    summary, passes = count(
        [without("short", 0.9, 1.1), without("long", 0.5, 1.5), without("late", 1.2, 1.9), *ends], *PLANE
    )
    assert (sorted(passes["path"]), summary["in_gaps"]) == (["late", "short"], 1)


def test_an_opening(count):
    assert count([path("near", TIMES - 1, 0.5), path("far", TIMES - 1, 3.0)], *PLANE, "radius_m=1")[1][
        "path"
    ].to_list() == ["near"]


def test_no_passes_in_2d(count):
    summary, passes = count([path("a", TIMES + 1).drop("z")], "x_m=0", "forward_x=1", "radius_m=1")
    assert (summary["net"], len(passes)) == (0, 0)


def test_real_bats_balance(count):
    """Whatever happens between, a path's net passes follow from where it starts and ends."""
    bats = pl.read_csv(shared("data/paths/gray-bats/group_open.csv"))
    summary, _ = count([bats], "margin_m=0", "max_gap_s=100")
    ahead = (bats["x", "y", "z"].to_numpy() - summary["point_m"]) @ summary["forward_direction"] > 0
    net = bats.with_columns(a=ahead.astype(int)).group_by("path").agg(pl.last("a") - pl.first("a"))["a"].sum()
    assert summary["net"] == net > 50

"""Faults that users of other tracking tools have reported, each reduced to a small invented file."""

import pytest
from pytest import approx

from tests.helpers import times_of
from wingtrace.errors import InputError, Question
from wingtrace.trajectory.order import CONFLICT, DUPLICATE

HEAD = "id,timestamp,lon,lat\n"


def rows(*lines):
    return HEAD + "\n".join(lines) + "\n"


def length(tracks):
    return tracks.fixes["step_m"].sum()


def test_rows_out_of_time_order(read):
    tracks = read(
        rows("A,2021-06-01T10:20:00Z,10,54.02", "A,2021-06-01T10:00:00Z,10,54.00", "A,2021-06-01T10:10:00Z,10,54.01")
    )
    assert length(tracks) == approx(2226.1, abs=0.05)
    assert tracks.fixes["speed_ms"].to_list() == [None, approx(1.855, abs=5e-4), approx(1.855, abs=5e-4)]


def test_repeated_timestamps(read):
    tracks = read("""
        id,timestamp,lon,lat
        A,2021-06-01T10:00:00Z,10,54.00
        B,2021-06-01T10:00:00Z,11,55.00
        A,2021-06-01T10:10:00Z,10,54.01
        A,2021-06-01T10:10:00Z,10,54.01
        A,2021-06-01T10:10:00Z,10.001,54.01
        A,2021-06-01T10:20:00Z,10,54.02
    """)
    assert tracks.fixes["flag"].to_list() == ["", "", DUPLICATE, CONFLICT, "", ""]
    assert length(tracks) == approx(2226.1, abs=0.05)
    assert tracks.fixes["speed_ms"].max() == approx(1.855, abs=5e-4)


def test_local_time_across_a_clock_change(read):
    text = """
        id,timestamp,lon,lat
        S,2021-03-28 01:50:00,8,54.0
        S,2021-03-28 02:30:00,8,54.05
        S,2021-03-28 03:10:00,8,54.1
        F,2021-10-31 02:10:00,8,54.00
        F,2021-10-31 02:50:00,8,54.01
        F,2021-10-31 02:10:00,8,54.02
        F,2021-10-31 02:50:00,8,54.03
    """
    tracks = read(text, timezone="Europe/Berlin")
    assert [time[11:16] for time in times_of(tracks)] == ["00:10", "00:50", "01:10", "01:50", "00:50", "01:10"]
    assert tracks.fixes["lat"].to_list()[:4] == [54.0, 54.01, 54.02, 54.03]
    assert tracks.fixes["speed_ms"][-1] == approx(9.275, abs=1e-3)
    assert set(tracks.fixes["flag"]) == {""}
    assert tracks.rejected.select("line", "reason").rows() == [(3, "the clocks skipped this time in Europe/Berlin")]


def test_day_and_month_swapped(read):
    text = rows("A,03/06/2021 23:00,6.5,53.2", "A,04/06/2021 01:00,6.5,53.3")
    with pytest.raises(Question) as asked:
        read(text)
    assert (asked.value.option, list(asked.value.choices)) == ("date_order", ["dmy", "mdy"])
    assert times_of(read(text, date_order="dmy")) == ["2021-06-03T23:00:00", "2021-06-04T01:00:00"]
    assert times_of(read(text, date_order="mdy")) == ["2021-03-06T23:00:00", "2021-04-06T01:00:00"]
    padding = "".join(f"B,05/06/2021 10:{n // 60:02}:{n % 60:02},6.5,53.2\n" for n in range(3000))
    assert times_of(read(text + padding + "B,13/06/2021 01:00,6.5,53.3\n"))[0] == "2021-06-03T23:00:00"


def test_fractional_seconds_on_some_rows(read):
    tracks = read(
        rows(
            "A,2021-06-01 10:00:00,10,54.0000",
            "A,2021-06-01 10:00:01.250,10,54.0001",
            "A,2021-06-01 10:00:03,10,54.0002",
        )
    )
    assert times_of(tracks)[1] == "2021-06-01T10:00:01.250000"
    assert tracks.fixes["speed_ms"].to_list()[1:] == approx([8.90, 6.36], abs=5e-3)


def test_timestamps_reduced_to_minutes_and_seconds(read):
    with pytest.raises(InputError, match=r"'timestamp' holds '00:53\.0'.*date and hour are missing.*original export"):
        read(rows("A,00:53.0,-78.6,35.7", "A,30:12.0,-78.6,35.8"))


def test_semicolons_and_decimal_commas(read):
    tracks = read("id;timestamp;lon;lat\nA;2021-06-01 10:00:00;-4,5;48,25\nA;2021-06-01 10:10:00;-4,5;48,26\n")
    assert tracks.fixes.select("lon", "lat").row(0) == (-4.5, 48.25)
    assert length(tracks) == approx(1112.0, abs=0.05)


def test_degrees_minutes_and_seconds(read):
    tracks = read(rows('A,2021-06-01T10:00:00Z,"89°37\'12""W","0°57\'36""S"', "A,2021-06-01T12:00:00Z,89.62W,0 30.0 S"))
    assert tracks.fixes.select("lon", "lat").rows() == [approx((-89.62, -0.96)), approx((-89.62, -0.5))]
    assert length(tracks) == approx(50_864.2, abs=0.1)


def test_placeholders_for_a_failed_fix(read):
    tracks = read("""
        id,timestamp,lon,lat
        A,2021-06-01T10:00:00Z,-0.01,50.00
        A,2021-06-01T10:10:00Z,0,0
        A,2021-06-01T10:20:00Z,999,999
        A,2021-06-01T10:30:00Z,0,50.01
    """)
    assert length(tracks) == approx(1323.3, abs=0.05)
    assert tracks.rejected.select("line", "reason").rows() == [(3, "failed fix at 0, 0"), (4, "position out of range")]


def test_identifiers_that_look_like_numbers(read):
    names = ["007", "7", "182891173641581479", "182891173641581480"]
    tracks = read(rows(*(f"{name},2021-06-01T10:00:00Z,{10 + n},54" for n, name in enumerate(names))))
    assert tracks.fixes["individual"].to_list() == sorted(names)


def test_movebank_rows_marked_as_outliers(read):
    tracks = read("""
        event-id,visible,timestamp,location-long,location-lat,manually-marked-outlier,sensor-type,individual-local-identifier
        1,true,2021-06-01 10:00:00.000,10,54.00,,gps,A
        2,true,2021-06-01 10:10:00.000,10,54.01,,gps,A
        3,false,2021-06-01 10:20:00.000,10.05,54.02,true,gps,A
        4,true,2021-06-01 10:25:00.000,,,,gps,A
        5,true,2021-06-01 10:30:00.000,10,54.03,,gps,A
    """)
    assert [bool(flag) for flag in tracks.fixes["flag"]] == [False, False, True, False]
    assert length(tracks) == approx(3339.2, abs=0.05)
    assert tracks.rejected.select("line", "reason").rows() == [(5, "no position")]
    assert tracks.notes == []


def test_a_step_across_the_date_line(read):
    tracks = read(rows("A,2021-06-01T10:00:00Z,179.9,-44", "A,2021-06-01T10:30:00Z,-179.9,-44"))
    assert tracks.fixes.select("step_m", "speed_ms", "heading_deg").row(1) == approx((16_041.2, 8.912, 90.07), rel=5e-5)
    assert tracks.describe().bounds == approx((179.9, -44, 180.1, -44))


def test_a_track_with_one_fix(read):
    tracks = read(
        rows("A,2021-06-01T10:00:00Z,10,54.00", "A,2021-06-01T10:10:00Z,10,54.01", "B,2021-06-01T10:05:00Z,11,55.00")
    )
    animals = tracks.animals().select("individual", "fixes", "length_m", "duration_s")
    assert animals.rows() == [("A", 2, approx(1113.05, abs=0.01), 600), ("B", 1, 0, 0)]
    assert tracks.fixes["speed_ms"][2] is None


def test_a_row_whose_cells_spell_headings_is_no_second_header(read):
    tracks = read("id,time,lon,lat,a,b\nA,2021-06-01 10:00,1,2,a,a\n,2021-06-01 10:01,1,2,b,b\n")
    assert (len(tracks.fixes), tracks.rejected["reason"].to_list()) == (1, ["no individual"])

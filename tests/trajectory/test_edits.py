import pytest

from tests.helpers import shared, write
from wingtrace.errors import InputError, Question
from wingtrace.tables.sources import local_sources
from wingtrace.trajectory.animal_table import read_animals
from wingtrace.trajectory.cleaning import Rules, clean
from wingtrace.trajectory.deployments import OUTSIDE
from wingtrace.trajectory.edits import Edits, Label, Overrule
from wingtrace.trajectory.options import AnimalOptions
from wingtrace.trajectory.paths import Paths
from wingtrace.trajectory.read import read_tracks
from wingtrace.trajectory.selection import select

TAG = "tag,time,lon,lat\n" + "".join(f"T7,2021-06-{day} 12:00,{day},2\n" for day in range(12, 18))


def edits_from(path, **options):
    return Edits(animals=read_animals(local_sources([path]), AnimalOptions(**options)).deployments)


@pytest.fixture
def animals(tmp_path):
    return lambda text, **options: edits_from(write(tmp_path / "animals.csv", text), **options)


@pytest.mark.parametrize(
    ("headings", "options"),
    [
        ("bird_id,device_id,capture_date,recapture_date", {}),
        ("metal_band,gps_id,deployed,retrieved", {}),
        ("bird,gps_tag,deployed,retrieved", {}),
        ("bird,gps,deployed,retrieved", {}),
        ("bird,x,handled,retrieved", {"tag": "x", "start": "handled"}),
    ],
)
def test_field_sheets(read, animals, headings, options):
    edits = animals(f"{headings}\nAda,t7,2021-06-13,2021-06-14\nBo,t7,2021-06-16,not retrieved\n", **options)
    used = edits.apply(read(TAG)).fixes.filter(flag="")
    assert used["individual", "lon"].rows() == [("Ada", 13), ("Ada", 14), ("Bo", 16), ("Bo", 17)]


def test_an_end_without_a_known_start_is_asked_about(animals):
    with pytest.raises(Question, match="when the tag went on") as asked:
        animals("bird,tag,handled,retrieved\nAda,T7,2021-06-13,2021-06-14\n")
    assert list(asked.value.choices) == ["handled", "none"]


@pytest.mark.parametrize(("sign", "days"), [("<=", [12, 13]), ("=", [13]), ("<", [12]), (">", [14, 15, 16, 17])])
def test_a_date_in_a_condition_is_a_whole_day(read, sign, days):
    assert select(read(TAG), [f"time{sign}2021-06-13"]).fixes["lon"].to_list() == days


@pytest.mark.parametrize(("name", "left_out"), [("B", ["B"]), ("renamed since", ["A", "B"])])
def test_an_overrule_takes_only_its_own_animals_fix(read, name, left_out):
    tracks = read("bird,time,lon,lat\nA,2021-06-01 10:00,1,2\nB,2021-06-01 10:00,1,2\n")
    edits = Edits(overrules=[Overrule(time="2021-06-01T10:00Z", lon=1, lat=2, use=False, individual=name)])
    fixes = edits.apply(tracks).fixes
    assert fixes["individual"].filter(fixes["flag"] != "").to_list() == left_out


def test_a_tag_on_two_birds_is_split(read, animals):
    edits = animals(
        "Bird ID;Sex;Tag;Deploy date;Retrieval date;mass\nAda;f;T7;13/06/2021;14/06/2021;510\nBo;m;T7;16/06/2021;;\n"
    )
    tracks = edits.apply(read(TAG))
    assert tracks.fixes.select("individual", "lon", "flag", "sex", "mass", "logged_as").rows() == [
        ("Ada", 13, "", "f", 510, "T7"),
        ("Ada", 14, "", "f", 510, "T7"),
        ("Bo", 16, "", "m", None, "T7"),
        ("Bo", 17, "", "m", None, "T7"),
        ("T7", 12, OUTSIDE, None, None, "T7"),
        ("T7", 15, OUTSIDE, None, None, "T7"),
    ]
    assert tracks.fixes["step_m"][2] is None
    assert edits.apply(tracks).fixes.equals(tracks.fixes)
    assert tracks.describe().animals[0].attributes["sex"] == "f"
    assert set(animals("bird,tag\nCy,T7\n").apply(tracks).fixes.select("individual", "flag").rows()) == {("Cy", "")}


def test_two_columns_are_a_table_and_unlisted_animals_are_noted(read, animals):
    tracks = animals("individual,sex\nA,female\n").apply(
        read("id,time,lon,lat,sex\nA,2021-06-01,1,2,u\nB,2021-06-01,1,2,male\n")
    )
    assert tracks.fixes["sex"].to_list() == ["female", "male"]
    assert tracks.notes[-1].endswith(": B.")
    overruled = animals("individual,sex\nA,F\nB,F\n").apply(tracks)
    assert overruled.notes[-1].endswith("outranks them, for B.")


@pytest.mark.parametrize(
    ("rows", "error", "cause"),
    [
        ("A,1,2021-06-01,2021-06-10\nB,1,2021-06-05,", InputError, "Tag '1' is on 'A' and 'B' at once"),
        ("A,1,2021-06-10,2021-06-01", InputError, "ends before it starts"),
        ("A,1,2021-06-10,\nB,2,10th,", InputError, "line 3 cannot be read"),
        ("A,1,01/06/2021,03/06/2021", Question, "order of day and month"),
    ],
)
def test_faults_in_the_table(animals, rows, error, cause):
    with pytest.raises(error, match=cause):
        animals(f"animal,tag,start,end\n{rows}\n")


def test_movebank_reference_data_as_it_is():
    folder = shared("data/tracks/movebank_o_assen")
    edits = edits_from(folder / "O_ASSEN-reference-data.csv")
    assert (len(edits.animals), len({one.individual for one in edits.animals})) == (7, 6)
    assert edits.animals[0].end.isoformat() == "2019-05-09T21:28:00+00:00"
    fixes = edits.apply(read_tracks(folder / "O_ASSEN-gps-2019.csv.gz")).fixes
    assert (set(fixes["sex"]), (fixes["flag"] == OUTSIDE).sum()) == ({"u"}, 0)


def test_files_named_after_their_birds_meet_a_table_in_local_time():
    folder = shared("data/tracks/red_footed_booby_igotu")
    edits = edits_from(folder / "RFB_Metadata.csv", timezone="Indian/Chagos")
    tracks = edits.apply(read_tracks(folder))
    animals = tracks.animals()
    assert animals["individual"].to_list() == ["GV37501", "GV37503", "GV37734"]
    assert animals["start"][0].isoformat() >= "2016-06-25T10:25" > tracks.fixes["time"][0].isoformat()
    assert tracks.fixes["nest_lat"][-1] == -5.6812


def test_a_restored_fix_stays_restored(read):
    tracks = read("""
        event-id,visible,timestamp,location-long,location-lat,individual-local-identifier
        1,true,2021-06-01 10:00:00.000,10,54.00,A
        2,true,2021-06-01 10:10:00.000,10,54.01,A
        3,false,2021-06-01 10:20:00.000,10.05,54.02,A
        5,true,2021-06-01 10:30:00.000,10,54.03,A
    """)
    fixes = Edits(overrules=[Overrule(time="2021-06-01T10:20Z", lon=10.05, lat=54.02, use=True)]).apply(tracks).fixes
    assert fixes["step_m"].sum() == pytest.approx(8035.2, abs=0.1)
    assert set(clean(fixes, Rules(3))[0]["flag"]) == {""}


def test_restoring_the_second_fix_of_a_time_puts_it_in_the_place_of_the_first(read):
    tracks = read("time,lon,lat\n2021-06-01 10:00,1,2\n2021-06-01 10:00,3,4\n")
    fixes = Edits(overrules=[Overrule(time="2021-06-01T10:00Z", lon=3, lat=4, use=True)]).apply(tracks).fixes
    assert fixes.filter(flag="")["lon"].to_list() == [3]


def test_later_labels_cover_earlier_ones_and_select_like_any_column(read):
    strokes = [(12, 17, "rest"), (14, 15, "feed"), (17, 17, "")]
    labels = [
        Label(individual="T7", start=f"2021-06-{a}T12:00Z", end=f"2021-06-{b}T12:00Z", label=text)
        for a, b, text in strokes
    ]
    tracks = Edits(labels=labels).apply(read(TAG))
    assert tracks.fixes["label"].to_list() == ["rest", "rest", "feed", "feed", "rest", None]
    assert Paths(select(tracks, ["label=rest"]).fixes).breaks.tolist() == [True, False, True]
    assert select(tracks, ["lon > 13", "time<2021-06-16"]).fixes["lon"].to_list() == [14, 15]
    with pytest.raises(InputError, match="It has: feed, rest"):
        select(tracks, ["label=feeding"])

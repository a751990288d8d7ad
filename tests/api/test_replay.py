import polars as pl

from wingtrace.demo.followers import Followers


def test_a_pairs_series_are_served_by_themselves(http, study, tmp_path):
    Followers(pairs=2).paths(1).write_csv(tmp_path / "simulated.csv")
    job = study.run("leadership", paths=study.upload_paths(tmp_path / "simulated.csv"))
    job.wait()
    tables = f"/api/studies/{study.id}/jobs/{job.id}/tables"
    whole = pl.read_parquet(http.get(f"{tables}/series.parquet").content)
    assert pl.read_ipc_stream(http.get(f"{tables}/series/drawn.arrow?pair=02").content).equals(whole.filter(pair="02"))
    assert pl.read_ipc_stream(http.get(f"{tables}/pairs/drawn.arrow").content)["front"].to_list() == ["01a", "02a"]
    assert "has no pair '2'" in http.get(f"{tables}/series/drawn.arrow?pair=2").text
    assert "has no pairs" in http.get(f"{tables}/ranks/drawn.arrow?pair=02").text

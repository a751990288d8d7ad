"""What goes through a running server: tiles, playback in the browser, and the notebook client."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import httpx

import wingtrace
from benchmarks.data import SHARED, Data
from benchmarks.measure import Row, best_of, command, figures_of
from harness.deployment import COMMAND, ROOT
from wingtrace.client.lab import Lab
from wingtrace.client.study import Study

_ALBATROSS = SHARED / "data/tracks/yellow_nosed_albatross_wind"


def run(data: Data) -> Iterator[Row]:
    arguments = [str(COMMAND), "serve", "--no-browser", "--port", "0", "--data-dir", str(data.folder / "server")]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout or () if "http://" in line)
            url, token = address.split("/api/sign-in?token=")
            lab = wingtrace.connect(url, token, progress=False)
            study = lab.create_study("ABC2018")
            study.upload_tracks(data.tracks)
            for grid in data.grids:
                study.upload_grid(grid)
            time.sleep(3)  # while the next job's process starts
            yield _tiles(study, url)
            yield _playback(study, address)
            yield from _interfaces(
                lab, data.folder, "48 fixes", _ALBATROSS / "albatross_track.csv", [_ALBATROSS / "era5_hourly"]
            )
            yield from _interfaces(lab, data.folder, "1.6 million fixes", data.tracks, data.grids)
        finally:
            server.terminate()


def _tiles(study: Study, url: str) -> Row:
    """Every tile is at a place and a time of its own, and lies wholly on the grid."""
    sst = study.datasets()[-1]
    places = [(x, y) for x in range(456, 462) for y in range(190, 197)]
    urls = [sst.tile_url(time=f"2015-09-02T10:{n + 1:02}").format(z=9, x=x, y=y) for n, (x, y) in enumerate(places)]
    with httpx.Client(trust_env=False) as http:

        def fetch(address: str) -> None:
            http.get(address).raise_for_status()

        def median_ms(addresses: list[str]) -> float:
            return 1000 * statistics.median(best_of(1, partial(fetch, a)) for a in addresses)

        tile, nothing = median_ms(urls), median_ms([f"{url}/api/health"] * 40)
    return Row(
        "One uncached tile, over HTTP", f"{tile:.1f} ms at the median", f"An empty request: {nothing:.1f} ms", "30 ms"
    )


def _playback(study: Study, address: str) -> Row:
    played = figures_of("node", "e2e/bench-playback.ts", address, study.url, cwd=ROOT / "frontend")
    return Row(
        "Play all 631 trips over wind and SST, no GPU",
        f"first frame in {played['firstFrameS']:.1f} s, then {played['fps']:.0f} fps",
        f"{played['worstSecondFps']:.0f} fps in the worst second; the screen allows 60",
        "2 s, 30 fps",
    )


def _interfaces(lab: Lab, folder: Path, size: str, tracks: Path, grids: list[Path]) -> Iterator[Row]:
    def from_a_notebook() -> None:
        study = lab.create_study(size)
        job = study.run("annotate", tracks=study.upload_tracks(tracks), grids=[study.upload_grid(grids)])
        job.wait().tables["fixes"]

    pairs = [f"tracks={tracks}", *(f"grids={grid}" for grid in grids)]
    shell = best_of(2, lambda: command(COMMAND, "run", "annotate", *pairs, "--out", folder / "out"))
    yield Row(
        f"From files to an annotated table, {size}",
        f"`wingtrace run` {shell:.1f} s, notebook {best_of(2, from_a_notebook):.1f} s",
    )

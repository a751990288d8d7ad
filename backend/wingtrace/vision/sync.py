"""First guesses at the cameras' offsets, from a shared sound or a flash. The geometry then checks and refines them."""

import numpy as np
import polars as pl
from scipy import ndimage, signal

from wingtrace.arrays import Floats
from wingtrace.errors import reading
from wingtrace.vision.decoding import SOUND_HZ, opened, sound
from wingtrace.vision.recording import Stream
from wingtrace.vision.views import View

RATE_HZ = 250
_SOUND_SPREAD_S = 0.012
_CANDIDATES = 3


def loudness(stream: Stream) -> Floats:
    """The power of the sound's high part at RATE_HZ, on the picture's clock. Wind and water are mostly low."""
    power = np.zeros(int(stream.info.duration_s * RATE_HZ) + 1, np.float32)
    for chapter, path in zip(stream.info.chapters, stream.files, strict=True) if stream.info.sound else ():
        with reading(chapter.file):
            with opened(path) as container:
                video = container.streams.video[0]
                first = float((video.start_time or 0) * (video.time_base or 0))
            for time, block in sound(path):
                high = np.diff(block, prepend=block[:1])[: len(block) // (size := SOUND_HZ // RATE_HZ) * size]
                places = round((chapter.start_s + time - first) * RATE_HZ) + np.arange(len(high) // size)
                inside = (places >= 0) & (places < len(power))
                power[places[inside]] = (high.reshape(-1, size) ** 2).mean(axis=1)[inside]
    return power


def onsets(power: Floats) -> Floats:
    """How suddenly it gets louder than the moments before. An echo follows its clap too closely to count."""
    floor = np.median(power[power > 0]) if power.any() else 1
    before = ndimage.maximum_filter1d(power, 31, origin=15, mode="nearest")
    rise = np.log((power[2:] + floor) / (before[:-2] + floor))
    rise[power[:-2] == 0] = 0  # where the sound track starts
    return np.asarray(ndimage.gaussian_filter1d(np.pad(np.maximum(rise - 0.7, 0), (2, 0)), _SOUND_SPREAD_S * RATE_HZ))


def flashes(view: View, scenes: pl.DataFrame) -> Floats:
    """When a light comes on or goes off, or the whole picture brightens; as a signal at RATE_HZ."""
    lit = np.unique(view.times[view.glows])
    apart = np.diff(lit, prepend=-np.inf, append=np.inf) > 3.5 * view.step_s
    on = [lit[apart[:-1] & (lit > 0)], scenes.filter(pl.col("brightening") > 6)["time_s"].to_numpy()]
    events = np.zeros(int(view.duration_s * RATE_HZ) + 2)
    np.add.at(events, (np.concatenate(on) * RATE_HZ).astype(int), 1)
    return np.asarray(ndimage.gaussian_filter1d(events, view.step_s * RATE_HZ))


def offsets(first: Floats, other: Floats) -> list[float]:
    """The likeliest times, on the first signal's clock, of the other's start; the best first."""
    if not (first.any() and other.any()):
        return []
    match = signal.correlate(first, other, method="fft")
    peaks, found = signal.find_peaks(np.pad(match, 1), height=0.4 * match.max(), distance=0.1 * RATE_HZ)
    best = peaks[np.argsort(-found["peak_heights"], kind="stable")[:_CANDIDATES]] - 1
    return [float(lag) for lag in (best - len(other) + 1) / RATE_HZ]

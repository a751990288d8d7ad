"""What a simulated camera sees and hears."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.demo.cave_cameras import Camera
from wingtrace.demo.cave_flyers import FLASH_S, Flyer
from wingtrace.demo.cave_settings import Settings
from wingtrace.vision.recording import Picture

SOUND_HZ = 48_000
SOUND_MS = 343
_COARSE = 8


def pictures(
    settings: Settings, camera: Camera, frames: Ints, flyers: Sequence[Flyer], flash_s: float | None
) -> Iterator[Picture]:
    rng, (width, height) = settings.random(f"sensor {camera.name}"), settings.size
    patches = defaultdict(list)
    for flyer in flyers:
        for frame, pixels, radii in zip(*flyer.images(camera), strict=True):
            patches[frame].append((flyer, pixels, radii))
    # Each frame takes a window of one sheet of noise.
    noise = (128.5 + settings.sensor_noise * rng.standard_normal((height + 64, width + 64), np.float32)).clip(0, 255)
    sheet, delays = noise.astype(np.uint8), camera.row_delay(np.arange(height, dtype=float))
    times = camera.frame_times(frames)
    walls = {bumped: walls_of(settings, camera, bumped) for bumped in set((times >= camera.bumped_s).tolist())}
    for frame, time in zip(frames.tolist(), times.tolist(), strict=True):
        picture = walls[time >= camera.bumped_s].copy()
        for patch in patches.pop(frame, ()):
            draw(picture, *patch)
        if settings.flash == "room" and flash_s is not None and abs(time - flash_s) < FLASH_S + camera.readout_s:
            lit = (time + delays >= flash_s) & (time + delays < flash_s + FLASH_S)
            picture[lit] = np.minimum(picture[lit] * 1.5 + 40, 255)
        gain = 1 + settings.flicker * (0.7 * np.sin(2 * np.pi * 7.3 * time) + rng.normal(0, 0.5))
        top, left = rng.integers(64, size=2)
        yield np.asarray(cv2.addWeighted(picture, gain, sheet[top : top + height, left : left + width], 1, -128))


def draw(picture: Picture, flyer: Flyer, pixels: Floats, radii: Floats) -> None:
    reach = radii.max() + 1
    left, top = np.maximum(pixels.min(axis=0) - reach, 0).astype(int)
    right, bottom = np.minimum(pixels.max(axis=0) + reach + 1, picture.shape[::-1]).astype(int)
    if right > left and bottom > top:
        u, v = pixels.T[..., None, None]
        distances = np.hypot(np.arange(left, right) - u, np.arange(top, bottom)[:, None] - v)
        cover = (((radii[:, None, None] - distances) / 1.5 + 0.5).clip(0, 1) * flyer.balls[:, 3, None, None]).max(0)
        patch = picture[top:bottom, left:right]
        patch[:] = patch * (1 - cover) + flyer.grey * cover + 0.5


def walls_of(settings: Settings, camera: Camera, bumped: bool) -> Picture:
    """A box of rock round the passage, so that all the cameras see the same walls."""
    rng, room = settings.random("rock"), np.array(settings.passage_m)
    layers = [
        cv2.resize(rng.normal(0, n**-0.3, (n, n)), (256, 256), interpolation=cv2.INTER_CUBIC) for n in (8, 32, 128)
    ]
    rock = (150 if settings.dark_bats else 65) + 42 * np.tanh(np.sum(layers, axis=0))
    across, down = ((np.arange(n // _COARSE) + 0.5) * n / (n // _COARSE) - 0.5 for n in settings.size)
    coarse = camera.rays(np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2), bumped)
    rays = cv2.resize(coarse.reshape(len(down), -1, 3).astype(np.float32), settings.size)
    low, high = room * [-0.3, -0.5, 0] - [0, 0.5, 0], room * [1.3, 0.5, 1] + [0, 0.5, 0.5]
    nearness = [
        np.maximum(ray / float(high[axis] - camera.position[axis]), ray / float(low[axis] - camera.position[axis]))
        for axis, ray in enumerate(cv2.split(rays))
    ]
    x, y, z = (rays[..., axis] / np.max(nearness, axis=0) + float(camera.position[axis]) for axis in range(3))
    maps = 20 * (x + 0.8 * y), 20 * (z + 0.7 * y)
    return np.asarray(cv2.remap(rock.astype(np.uint8), *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))


def soundtrack(settings: Settings, camera: Camera, duration_s: float, claps: Sequence[tuple[float, Floats]]) -> Floats:
    rng, samples = settings.random(f"microphone {camera.name}"), round(duration_s * SOUND_HZ)
    if settings.sound == "silence":
        return np.zeros(samples)
    sound = rng.normal(0, rng.uniform(0.003, 0.008), samples)
    sound += 0.004 * np.sin(2 * np.pi * rng.uniform(80, 200) * np.arange(samples) / SOUND_HZ)
    for number, (time, place) in enumerate(claps):
        burst = settings.random(f"clap {number}").normal(0, 0.25, 2400) * np.exp(-np.arange(2400) / (0.005 * SOUND_HZ))
        metres = float(np.linalg.norm(place - camera.position))
        echoes = [(delay, 0.45 * np.exp(-delay / 0.08)) for delay in rng.uniform(0.008, 0.15, 6)]
        for delay, gain in [(0, 1), *echoes]:
            at = round(camera.own_time(time + metres / SOUND_MS + delay) * SOUND_HZ)
            heard = sound[at : at + len(burst)]
            heard += gain * min(1, 2.5 / metres) * burst[: len(heard)]
    return sound.clip(-1, 1)

"""People who play a study back, each asking for what the browser asks for at 1440 by 900 and an hour a second."""

import asyncio
import math
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import aiohttp

_HOUR_MS = 3_600_000


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    """Of each request, until its last byte."""
    errors: int = 0
    frames: int = 0


@dataclass(frozen=True)
class Scene:
    study: str
    tracks: str
    colours: str
    flow: str
    """These four are addresses."""
    bounds: tuple[float, float, float, float]
    start: datetime
    hours: int


def play(scene: Scene, tokens: Sequence[str], seconds: float) -> Tally:
    async def everyone() -> None:
        await asyncio.gather(
            *(_person(scene, token, seconds, random.Random(n), tally) for n, token in enumerate(tokens))
        )

    tally = Tally()
    asyncio.run(everyone())
    return tally


async def _person(scene: Scene, token: str, seconds: float, chance: random.Random, tally: Tally) -> None:
    """Each has a place, a zoom and an hour of their own."""
    west, south, east, north = scene.bounds
    lon, lat, z = chance.uniform(west + 2, east - 2), chance.uniform(south + 2, north - 2), chance.choice([6, 7, 8])
    x, y = (lon + 180) / 360 * 2**z, (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2 * 2**z
    tiles = "_".join(f"{int(x) + right}.{int(y) + down}" for right in (-1, 0, 1) for down in (-1, 0, 1))
    first, began, reach = (
        scene.start.timestamp() * 1000 + chance.randrange(scene.hours) * _HOUR_MS,
        time.monotonic(),
        1080 / 2**z,
    )

    async def get(address: str, **query: str | float) -> None:
        start = time.monotonic()
        try:
            async with http.get(address, params=query, raise_for_status=True) as reply:
                await reply.read()
        except aiohttp.ClientError:
            tally.errors += 1
        tally.seconds.append(time.monotonic() - start)

    async def every(period: float, fetch: Callable[[float], Awaitable[object]]) -> None:
        """One thing at a time. What is overdue is skipped."""
        offset = chance.uniform(0, period)
        while (due := offset + period * math.ceil((time.monotonic() - began - offset) / period)) < seconds:
            await asyncio.sleep(began + due - time.monotonic() + 0.001)
            await fetch(first + int(due) * _HOUR_MS)

    async def frame(layer: str, extension: str, now: float) -> None:
        moment = datetime.fromtimestamp(now / 1000, UTC).isoformat()
        await get(f"{layer}/WebMercatorQuad/{z}/strip.{extension}", tiles=tiles, time=moment, quick="true")
        tally.frames += 1

    def fixes(now: float) -> Awaitable[None]:
        view = {"west": lon - reach, "south": lat - reach, "east": lon + reach, "north": lat + reach, "zoom": z + 1}
        return get(f"{scene.tracks}/fixes.arrow", start=now - 13.5 * _HOUR_MS, end=now + 5.5 * _HOUR_MS, **view)

    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=6), headers=headers) as http:
        await asyncio.gather(
            every(1, lambda now: frame(scene.colours, "png", now)),
            every(1, lambda now: frame(scene.flow, "f32", now)),
            every(3.5, fixes),
            every(0.7, lambda _: get(f"{scene.study}/jobs")),
            every(10, lambda _: get(f"{scene.study}/labels")),
        )

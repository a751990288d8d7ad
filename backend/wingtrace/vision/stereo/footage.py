"""Which streams are a pair's left and right: of two recordings, of one with two cameras, or of one video's halves."""

import re

from wingtrace.errors import InputError, listed
from wingtrace.vision.recording import Recording, Stream, refuse_stabilised

_SIDE_BY_SIDE = 2.2
"""No camera's own picture is this much wider than high."""


def pair_of(left: Recording, right: Recording | None, side_by_side: bool | None = None) -> tuple[Stream, Stream]:
    """`side_by_side` says how to take a lone video. By default its shape decides."""
    streams = left.streams + (right.streams if right else [])
    names = [stream.info.name for stream in streams]
    if len(streams) > 2:
        raise InputError(
            f"A stereo pair has two cameras, and these videos are of {len(streams)}: {listed(names)}. Give one "
            "camera's files as `left` and the other's as `right`, or use `flights` for more cameras."
        )
    refuse_stabilised(streams)
    first, last = streams[0], streams[-1]
    if first.info.chapters[0].sha256 == last.info.chapters[0].sha256:
        if right and side_by_side is None and first.info.width <= _SIDE_BY_SIDE * first.info.height:
            raise InputError(f"`left` and `right` are the same video, {names[0]}. Give each camera's own.")
        if not (first.info.width > _SIDE_BY_SIDE * first.info.height if side_by_side is None else side_by_side):
            raise InputError(
                f"There is only one video, {names[0]}, of {first.info.width} by {first.info.height}. Give the other "
                "camera's as `right`, or `side_by_side=true` if it holds both pictures."
            )
        return first.halves()
    if side_by_side:
        raise InputError("`side_by_side` is for one video that holds both pictures, and there are two. Leave it out.")
    return (last, first) if not right and (_says(names[0], "right") or _says(names[1], "left")) else (first, last)


def _says(name: str, side: str) -> bool:
    return bool(re.search(rf"(?i){side}|(?<![a-z]){side[0]}(?![a-z])", name))

"""Matches the cameras' names across files, which people and programs spell in different ways."""

import re
from collections.abc import Iterable, Sequence

from wingtrace.errors import InputError, listed
from wingtrace.tables.names import squash


def natural_order(names: Iterable[str]) -> list[str]:
    """cam2 before cam10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()), name))


def find_camera(name: str, cameras: Sequence[str]) -> int | None:
    """By its name, in any case and with or without a file's ending; or by its number, as in 2, cam2 and Camera 02."""
    for key in (str, _plain, _number):
        found = [index for index, camera in enumerate(cameras) if key(name) and key(camera) == key(name)]
        if len(found) == 1:
            return found[0]
    return None


def camera_index(name: str, cameras: Sequence[str], where: str) -> int:
    if (index := find_camera(name, cameras)) is None:
        raise InputError(f"There is no camera '{name}', which {where} names. The cameras are: {listed(cameras)}.")
    return index


def pair_up(cameras: Sequence[str], given: Sequence[str], what: str) -> list[int]:
    """For each camera, its place among the names in a file of lenses or a rig.

    A file that only counts its cameras from 1 is taken in order, if the cameras' names hold no other numbers.
    """
    found = [find_camera(camera, given) for camera in cameras]
    if None not in found and len(set(found)) == len(found):
        return [index for index in found if index is not None]
    if set(found) == {None} and list(given) == [str(n + 1) for n in range(len(cameras))]:
        return list(range(len(cameras)))
    lacking = [camera for camera, index in zip(cameras, found, strict=True) if index is None or found.count(index) > 1]
    raise InputError(
        f"{what} has nothing for {listed(lacking)}. It names {listed(given)}. Name the cameras alike in both."
    )


def _plain(name: str) -> str:
    return squash(re.sub(r"(?i)\.(mp4|mov|m4v|mkv|avi)$", "", name))


def _number(name: str) -> str:
    found = re.fullmatch(r"(?:cam(?:era)?|view|gopro|[a-z])?0*(\d{1,2})", _plain(name))
    found = found or re.search(r"(?i)(?<![a-z])cam(?:era)?[ _-]?0*(\d{1,2})(?!\d)", name)  # detections_cam2
    return found[1] if found else ""

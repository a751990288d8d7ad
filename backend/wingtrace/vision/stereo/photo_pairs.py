"""Which photos are each camera's, and which were taken together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from wingtrace.errors import InputError, listed
from wingtrace.vision.names import natural_order
from wingtrace.vision.photos import PhotosInfo

_NUMBER = re.compile(r"(?i)(cam(?:era)?[ _-]?\d(?!\d))|\d+")
"""A camera's own number is the first group."""


def two_cameras(info: PhotosInfo) -> dict[str, list[int]]:
    """By folder, or else by what the names share, as left01.jpg and left02.jpg do."""
    if any(re.fullmatch(r"frame \d+", photo.name) for photo in info.photos):
        raise InputError("`photos` keeps too few of a video's frames to pair them. Give videos as `left` and `right`.")
    cameras = defaultdict(list)
    for index, photo in enumerate(info.photos):
        words = _NUMBER.sub(lambda found: found[1] or "", PurePosixPath(photo.name).stem).strip(" _-.").lower()
        cameras[photo.camera if len(info.cameras) > 1 else words or "numbers alone"].append(index)
    if len(cameras) != 2:
        raise InputError(
            f"A pair has two cameras, and these photos look like those of {len(cameras)}: {listed(list(cameras))}. "
            "Give a folder for each camera, or names such as left01.jpg and right01.jpg."
        )
    return {name: cameras[name] for name in natural_order(cameras)}


def pairings(info: PhotosInfo, cameras: Sequence[Sequence[int]]) -> list[list[tuple[int, int]]]:
    """By the numbers in their names; and in their order, since each camera may keep its own count."""
    left, right = (dict(zip(_numbers([info.photos[index].name for index in own]), own, strict=True)) for own in cameras)
    found = [[(left[key], right[key]) for key in left if key in right]]
    if len(cameras[0]) == len(cameras[1]) and (in_order := list(zip(*cameras, strict=True))) not in found:
        found.append(in_order)
    if not any(found):
        raise InputError(
            f"The cameras have {len(cameras[0])} and {len(cameras[1])} photos, and no two share a number. Number each "
            "pair alike, as in left01.jpg and right01.jpg."
        )
    return [one for one in found if one]


def _numbers(names: Sequence[str]) -> list[tuple[int, ...]]:
    """Without those that all the names have, such as the camera's."""
    found = [list(enumerate(map(int, re.findall(r"\d+", PurePosixPath(name).stem)))) for name in names]
    constant = set(found[0]).intersection(*found)
    return [tuple(number for place, number in own if (place, number) not in constant) for own in found]

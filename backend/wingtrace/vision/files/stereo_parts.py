"""Finds the matrices of stereo calibrations, under their many names, in documents and in numpy's archives."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from wingtrace.errors import InputError, reading
from wingtrace.tables.names import squash
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files.documents import MATRIX, TERMS, cells, parse
from wingtrace.vision.files.text import head_text, text_of

Keys = dict[str, Any]

TURN = "r|rot|rmat|rvec|om|rot(ation)?(mat(rix)?|vec(tor)?)?"
SHIFT = "t|tvec|trns|trans(lation)?(mat(rix)?|vec(tor)?)?"
_ENDS = [("left", "right"), ("l", "r"), ("0", "1"), ("1", "2")]
_KEY = rf"(?:(?:left|right)_?)?(?:{MATRIX}|{TURN}|{SHIFT}|p0|camera_matrix|rotation_\w+)_?(?:\d|left|right|l|r)?"
_LOOK = re.compile(rf'(?im)(?:(?:^|\r)[ \t]*|"){_KEY}"?[ \t]*:|<{_KEY}[ >]')
_MOST_NUMBERS = 16


@dataclass(frozen=True)
class Part:
    """One document, or the arrays of one archive."""

    name: str
    sources: list[Source]
    keys: Keys

    def find(self, pattern: str) -> Any:
        return next((value for key, value in self.keys.items() if re.fullmatch(pattern, key)), None)

    def lens(self, end: str = "") -> tuple[Any, Any]:
        """The camera matrix and the distortion terms whose keys end so."""
        return self.find(f"(?:{MATRIX}){end}"), self.find(f"(?:{TERMS}){end}")

    @property
    def ends(self) -> tuple[str, str] | None:
        """How the keys of its two lenses end."""
        return next((ends for ends in _ENDS if all(_count(self.lens(end)[0]) == 9 for end in ends)), None)

    @property
    def has_pose(self) -> bool:
        return _count(self.find(TURN)) in (3, 9) and _count(self.find(SHIFT)) == 3

    @property
    def is_rectified(self) -> bool:
        return _count(self.find("p0")) == _count(self.find("p1")) == 12

    @property
    def is_ros(self) -> bool:
        return _count(self.find("rectificationmatrix|r")) == 9 and _count(self.find("projectionmatrix|p")) == 12

    @property
    def is_ros_right(self) -> bool:
        return self.is_ros and any(cell not in (0, "0") for cell in cells(self.find("projectionmatrix|p"))[3::4])


def calibrations_in(sources: Sequence[Source]) -> list[list[Part]]:
    """The parts of each calibration, whole or not. It raises for a damaged document that looks like one."""
    parts = _archives(sources)
    for source in sources:
        with reading(source.name), suppress(NotATable):
            parts += _document(source)
    return _grouped(parts)


def rig_groups(sources: Sequence[Source]) -> dict[Source, str]:
    """For each file of a calibration that places its cameras, a name that those files share."""
    parts = _archives(sources)
    for source in sources:
        with suppress(InputError):
            parts += _document(source)
    return {
        source: group[0].name
        for group in _grouped(parts)
        if any(part.has_pose or part.is_rectified or part.is_ros_right for part in group)
        for part in group
        for source in part.sources
    }


def _grouped(parts: Sequence[Part]) -> list[list[Part]]:
    """Halves belong together if they lie in one folder."""
    whole, halves = [], defaultdict(list)
    for part in parts:
        if (part.ends and part.has_pose) or part.is_rectified:
            whole.append([part])
        elif part.ends or part.is_ros or (part.has_pose and part.lens()[0] is None):
            halves[PurePosixPath(part.name).parent, part.is_ros].append(part)
    return whole + list(halves.values())


def _document(source: Source) -> list[Part]:
    if source.is_workbook() or not _LOOK.search(head := head_text(source)) or '"lens"' in head:
        return []
    document = parse(text_of(source))
    return [Part(source.name, [source], _keys(document))] if isinstance(document, dict) else []


def _archives(sources: Sequence[Source]) -> list[Part]:
    """A .npz is a zip, so it arrives as a folder of arrays."""
    folders = defaultdict(list)
    for source in sources:
        if source.name.lower().endswith(".npy"):
            folders[PurePosixPath(source.name).parent].append(source)
    return [
        Part(str(folder) if folder.name else files[0].name, files, _keys({one.stem: _array(one) for one in files}))
        for folder, files in folders.items()
    ]


def _array(source: Source) -> Any:
    """None for pickles, and for large arrays such as rectification maps."""
    with suppress(ValueError, EOFError, OverflowError):
        array = np.lib.format.open_memmap(source.path, mode="r")
        return array.tolist() if array.size <= _MOST_NUMBERS else None
    return None


def _keys(document: dict[Any, Any]) -> Keys:
    """Without nesting, and with the side last: left_K and left: {K: ...} both give kleft."""
    keys: Keys = {}
    for name, value in document.items():
        key = re.sub(r"^(left|right)(.+)", r"\2\1", squash(str(name)))
        if isinstance(value, dict) and "data" not in value:
            side = re.fullmatch(r"(?:cam(?:era)?)?(left|right|l|r|\d)", key)
            keys = {inner + (side[1] if side else ""): one for inner, one in _keys(value).items()} | keys
        elif value is not None:
            keys[key] = value
    return keys


def _count(value: Any) -> int:
    """Of its cells, numbers or not."""
    return cells(value).size

"""Finds a chessboard's or a ChArUco board's corners in pictures, and works out which board it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from scipy.spatial import KDTree

from wingtrace.arrays import Floats, Ints
from wingtrace.vision.recording import Picture

# Each begins with the markers of its smaller namesakes.
_DICTIONARIES = ("4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "ARUCO_ORIGINAL", "APRILTAG_36h11")
_SEARCH_PX = 1600
_FEWEST_CORNERS = 12
_MOST_SQUARES = 40


@dataclass(frozen=True)
class View:
    name: str
    board: Floats
    """Each corner's column and row."""
    pixels: Floats
    sharpness: float = 0

    @property
    def points(self) -> Floats:
        """The corners in the board's own space, in squares."""
        return np.column_stack([self.board, np.zeros(len(self.board))])


@dataclass(frozen=True)
class Chessboard:
    columns: int
    rows: int
    """Of inner corners."""

    def __str__(self) -> str:
        return f"chessboard with {self.columns} x {self.rows} inner corners"

    def find(self, name: str, picture: Picture) -> View | None:
        """Only a whole board."""
        small, size = _shrunk(picture, _SEARCH_PX), (self.columns, self.rows)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, corners = cv2.findChessboardCorners(small, size, flags=flags)
        if not found:
            found, corners = cv2.findChessboardCornersSB(small, size)
        if not found:
            return None
        pixels = (corners.reshape(-1, 2) + 0.5) * np.divide(picture.shape, small.shape)[::-1] - 0.5
        return _refined(name, picture, np.mgrid[: self.columns, : self.rows].T.reshape(-1, 2), pixels, 0.25)

    def readings(self, view: View) -> list[View]:
        """Each way in which its corners can be numbered, seen from the front. The board looks the same when turned."""
        board = view.board - self.middle
        if np.linalg.det(board.T @ (view.pixels - view.pixels.mean(axis=0))) < 0:
            board = board * [1, -1]
        turned = [board, -board]
        if self.columns == self.rows:
            turned += [one[:, ::-1] * [1, -1] for one in turned]
        return [replace(view, board=one + self.middle) for one in turned]

    @property
    def middle(self) -> Floats:
        return np.array([(self.columns - 1) / 2, (self.rows - 1) / 2])


@dataclass(frozen=True)
class Charuco:
    dictionary: str
    columns: int
    rows: int
    """Of squares."""
    marker: float = 0.7
    """A marker's side over a square's."""
    legacy: bool = False
    """Before OpenCV 4.6, a board with an even number of rows began with a marker."""

    def __str__(self) -> str:
        return f"ChArUco board of {self.columns} x {self.rows} squares, DICT_{self.dictionary}"

    def pattern(self) -> cv2.aruco.CharucoBoard:
        board = cv2.aruco.CharucoBoard((self.columns, self.rows), 1, self.marker, _dictionary(self.dictionary))
        board.setLegacyPattern(self.legacy)
        return board

    def find(self, name: str, picture: Picture) -> View | None:
        """Its markers name the corners, so part of a board will do."""
        corners, ids, *_ = cv2.aruco.CharucoDetector(pattern := self.pattern()).detectBoard(picture)
        if ids is None:
            return None
        board = np.asarray(pattern.getChessboardCorners())[np.asarray(ids, int).ravel(), :2]
        if not _is_enough(board):
            return None
        return _refined(name, picture, board, np.reshape(corners, (-1, 2)), (1 - self.marker) / 2)

    def readings(self, view: View) -> list[View]:
        return [view]

    @property
    def middle(self) -> Floats:
        return np.array([self.columns / 2, self.rows / 2])


Board = Chessboard | Charuco


def matchings(board: Board, first: View, second: View) -> list[tuple[View, View]]:
    """Each way in which the corners of two views can be the same ones."""
    first = board.readings(first)[0]
    return [pair for one in board.readings(second) if (pair := _shared_corners(first, one))]


def _shared_corners(first: View, second: View) -> tuple[View, View] | None:
    """Both with only the corners that both see, in one order."""
    _, *places = np.intersect1d(first.board @ [1, 1000], second.board @ [1, 1000], return_indices=True)
    first, second = (
        replace(view, board=view.board[own], pixels=view.pixels[own])
        for view, own in zip((first, second), places, strict=True)
    )
    return (first, second) if _is_enough(first.board) else None


def _is_enough(board: Floats) -> bool:
    return len(board) >= _FEWEST_CORNERS and min(len(np.unique(axis)) for axis in board.T) >= 3


def identify(pictures: Sequence[Picture]) -> Board | None:
    return _identify_charuco([_shrunk(one, _SEARCH_PX) for one in pictures]) or _identify_chessboard(pictures)


def _identify_chessboard(pictures: Sequence[Picture]) -> Chessboard | None:
    """The largest that is seen twice, as a part of a board is a smaller one."""
    sizes: Counter[tuple[int, ...]] = Counter()
    for longest in (_SEARCH_PX // 2, _SEARCH_PX):
        for picture in pictures:
            found, _, grid = cv2.findChessboardCornersSBWithMeta(_shrunk(picture, longest), (3, 3), cv2.CALIB_CB_LARGER)
            if found and grid.size >= _FEWEST_CORNERS:
                sizes[tuple(sorted(grid.shape, reverse=True))] += 1
        if sizes and max(sizes.values()) > len(pictures) / 3:
            break
    repeated = [size for size, times in sizes.items() if times > 1] or list(sizes)
    return Chessboard(*max(repeated, key=lambda size: size[0] * size[1])) if sizes else None


def _identify_charuco(pictures: Sequence[Picture]) -> Charuco | None:
    """The layout that puts the markers where they are seen."""
    detector = cv2.aruco.ArucoDetector([_dictionary(name) for name in _DICTIONARIES])
    views: list[tuple[int, Floats, Ints]] = []
    for picture in pictures:
        corners, ids, _, kinds = detector.detectMarkersMultiDict(picture)
        if ids is not None and len(ids):
            own = np.ravel(kinds) == (kind := int(np.bincount(np.ravel(kinds)).argmax()))
            views += [(kind, np.reshape(corners, (-1, 4, 2))[own], ids.ravel()[own])] * int(own.sum() >= 6)
    if not views:
        return None
    kind, corners_seen, ids_seen = max(views, key=lambda view: len(view[2]))
    layouts = product(range(3, _MOST_SQUARES + 1), (False, True))
    fits = [(*_layout_fit(corners_seen, ids_seen, columns, legacy), columns, legacy) for columns, legacy in layouts]
    miss, marker, columns, legacy = min(fits)
    if miss > 0.4 or not 0.3 < marker < 0.95:
        return None
    ids_all = np.concatenate([view[2] for view in views if view[0] == kind])
    last = max(id for id in ids_all.tolist() if id - 1 in ids_all or id == ids_all.min())  # not a stray
    rows = int(_squares(np.array([last]), columns, legacy)[0, 1]) + 1
    return Charuco(_DICTIONARIES[kind], columns, rows + legacy * (rows % 2), marker, legacy)


def _squares(ids: Ints, columns: int, legacy: bool) -> Floats:
    """The column and row of each marker. They fill the white squares row by row."""
    row, column = np.divmod(np.arange(2 * (ids.max() + 1) + 2 * columns), columns)
    return np.asarray(np.column_stack([column, row])[(row + column + legacy) % 2 == 1][ids], float)


def _layout_fit(corners: Floats, ids: Ints, columns: int, legacy: bool) -> tuple[float, float]:
    """How far the markers are from this layout, and their size, both in squares."""
    squares = _squares(ids, columns, legacy)
    to_board = cv2.findHomography(corners.mean(axis=1), squares, cv2.LMEDS)[0]
    if to_board is None:
        return np.inf, 0
    offsets = cv2.perspectiveTransform(corners, to_board) - squares[:, None]
    shape = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    marker = float(np.median(offsets / shape))
    return float(np.linalg.norm(offsets - marker * shape, axis=2).clip(max=1).mean()), marker


def _dictionary(name: str) -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))


def _shrunk(picture: Picture, longest: int) -> Picture:
    scale = min(1, longest / max(picture.shape))
    return np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)


def _refined(name: str, picture: Picture, board: Floats, pixels: Floats, reach: float) -> View:
    """`reach` is the share of a square around a corner that holds no other edge."""
    spacing = np.quantile(KDTree(pixels).query(pixels, 2)[0][:, 1], 0.1)
    window = int(np.clip(reach * spacing, 2, max(5, max(picture.shape) / 250)))
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.001)
    inside = np.clip(pixels, 0, np.array(picture.shape[::-1]) - 1).astype(np.float32)
    pixels = np.asarray(cv2.cornerSubPix(picture, inside, (window, window), (-1, -1), stop), float).reshape(-1, 2)
    patches = np.array([cv2.getRectSubPix(picture, (11, 11), tuple(at)) for at in pixels], float)
    steepest = [np.abs(np.diff(patches, axis=axis)).max(axis=(1, 2)) for axis in (1, 2)]
    sharpness = np.median(np.minimum(*steepest) / (np.ptp(patches, axis=(1, 2)) + 1))
    return View(name, board.astype(float), pixels, float(sharpness))

"""Lenses from Argus's tables of GoPro modes, and from the camera profiles of Argus and easyWand."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.optimize import least_squares
lazy from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats
from wingtrace.errors import InputError, Question
from wingtrace.tables.names import find_column, squash
from wingtrace.vision.files.options import LensOptions, PixelOptions
from wingtrace.vision.files.text import is_numeric, numbers_in
from wingtrace.vision.lens import Lens
lazy from wingtrace.vision.lens import project

Rows = Sequence[Sequence[str]]
_OFF_CENTRE = 0.15
"""Of the picture's size. No real lens has its centre further from the middle."""
_WORST_FIT_PX = 3


def names_modes(names: Sequence[str]) -> bool:
    return {"mode", "focallength", "imagewidth"} <= set(map(squash, names))


def is_profile(rows: Rows) -> bool:
    """Its rows are numbered from 1, and have a picture's size in whole pixels."""
    data = [[cell for cell in row if cell] for row in rows if is_numeric(row)]
    return bool(data) and all(
        len(row) in (7, 12) and _whole(row[0]) == number and min(_whole(row[2]), _whole(row[3])) >= 32
        for number, row in enumerate(data, 1)
    )


def read_profile(rows: Rows, options: PixelOptions) -> dict[str, Lens]:
    lenses = {}
    values = numbers_in(rows).values
    for number, focal, *stated, cx, cy, seventh in (values := values[~np.isnan(values).all(axis=1)])[:, :7].tolist():
        width, height = options.known("width", stated[0]), options.known("height", stated[1])
        for side, size, centre in (("width", width, cx), ("height", height, cy)):
            if abs(centre / size - 0.5) > _OFF_CENTRE and not getattr(options, side):
                raise Question(
                    f"camera {number:g} has its centre at {centre:g} in a picture of {side} {size}, so that {side} "
                    "looks wrong. What is it?",
                    side,
                    example=f"{2 * centre:.0f}",
                )
        terms = values[round(number) - 1, 7:].tolist()
        matters = abs(2 * cy - height) > 1 or any(terms[2:3])
        if (options.known_origin() if matters else options.origin) == "bottom":
            cy, terms = height - cy, upside_down(terms)
        aspect = seventh or 1  # easyWand has a flag there
        lenses[f"{number:g}"] = Lens(
            width=width, height=height, fx=focal, fy=focal * aspect, cx=cx, cy=cy, distortion=tuple(terms)
        )
    return lenses


def upside_down(terms: Sequence[float]) -> list[float]:
    """A pinhole's distortion once y counts from the other edge: p1 changes its sign."""
    return [0 - term if index == 2 else term for index, term in enumerate(terms)]


def read_mode(rows: Rows, options: LensOptions, notes: list[str]) -> Lens:
    modes = {row[0]: line for line, row in enumerate(rows) if len(row) > 11 and row[0] and is_numeric(row[1:])}
    mode = find_column(list(modes), options.mode) if options.mode else next(iter(modes)) if len(modes) == 1 else None
    if mode is None:
        problem = f"it has no mode '{options.mode}'." if options.mode else "it holds the lenses of several modes."
        raise Question(f"{problem} Which one was filmed in?", "mode", {name: name for name in modes})
    values = numbers_in([*[[]] * modes[mode], rows[modes[mode]][1:]]).values[0]
    width, height = round(values[1]), round(values[2])
    if "(fisheye)" in mode.lower():
        return _fitted(mode, width, height, *_scaramuzza(values), notes)
    if "(cmei)" in mode.lower():
        return _fitted(mode, width, height, *_mei(values), notes)
    focal, _, _, cx, cy, aspect, *terms = values[:11].tolist()
    if abs(cy - width / 2) + abs(cx - height / 2) < abs(cx - width / 2) + abs(cy - height / 2):
        cx, cy = cy, cx
        notes.append(f"The table has cx and cy the wrong way round for {mode}. They were swapped back.")
    return Lens(width=width, height=height, fx=focal, fy=focal * aspect, cx=cx, cy=cy, distortion=tuple(terms))


def _whole(cell: str) -> float:
    try:
        return number if (number := float(cell.replace(",", "."))).is_integer() else 0
    except ValueError:
        return 0


def _scaramuzza(values: Floats) -> tuple[Floats, Floats]:
    """Rays and their pixels. After the size come c, d, e, the centre's row and column, and a polynomial's 5 terms."""
    _, width, height, c, d, e, row, column = values[:8]
    if len(values) < 13 or values[8] >= 0:
        raise InputError("this mode's polynomial is incomplete or has the wrong sign. Choose another mode.")
    pixels = np.stack(np.meshgrid(np.linspace(0, width - 1, 41), np.linspace(0, height - 1, 31)), -1).reshape(-1, 2)
    down, right = np.linalg.solve([[c, d], [e, 1]], (pixels[:, ::-1] - [row, column]).T)
    return np.column_stack([right, down, -np.polyval(values[12:7:-1], np.hypot(down, right))]), pixels


def _mei(values: Floats) -> tuple[Floats, Floats]:
    """A pinhole with distortion looks at the unit sphere from xi behind its centre."""
    focal, width, height, cx, cy, aspect, *terms, xi = values[:11].tolist()
    pinhole = Lens(width=width, height=height, fx=focal, fy=focal * aspect, cx=cx, cy=cy, distortion=tuple(terms))
    angle, bearing = (one.ravel() for one in np.meshgrid(np.linspace(0, 1.5, 60), np.arange(48) * np.pi / 24))
    rays = np.column_stack([np.sin(angle) * np.cos(bearing), np.sin(angle) * np.sin(bearing), np.cos(angle)])
    pixels = pinhole.project(rays + np.array([0, 0, xi]))
    return rays[pinhole.shows(pixels)], pixels[pinhole.shows(pixels)]


def _fitted(mode: str, width: int, height: int, rays: Floats, pixels: Floats, notes: list[str]) -> Lens:
    """The fisheye nearest to another model. It may be turned a little, which only changes its camera's pose."""

    def misses(x: Floats) -> Floats:
        return (project(np.r_[1, x[:8], 0, 0, 0, 0], Rotation.from_rotvec(x[8:]).apply(rays)) - pixels).ravel()

    fit = least_squares(misses, [width / 2, width / 2, width / 2, height / 2, *[0] * 7], x_scale="jac")
    error = float(np.sqrt(2 * np.mean(fit.fun**2)))
    if error > _WORST_FIT_PX:
        raise InputError(
            f"the mode {mode} cannot be converted: the nearest fisheye is {error:.1f} px from it. Calibrate the lens "
            "from a board with calibrate-lens."
        )
    notes.append(f"{mode} was converted to OpenCV's fisheye model, which is {error:.2f} px RMS from it.")
    fx, fy, cx, cy, *terms = fit.x[:8].tolist()
    return Lens(model="fisheye", width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=tuple(terms))

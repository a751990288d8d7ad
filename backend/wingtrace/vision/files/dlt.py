"""Between a rig and the eleven DLT coefficients of each camera, with easyWand's camera profile for the distortion."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.linalg import rq

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.files.argus import upside_down
from wingtrace.vision.files.options import Origin, PixelOptions
from wingtrace.vision.lens import Lens
from wingtrace.vision.rig import Camera, Rig


def dlt_coefficients(rig: Rig, origin: Origin) -> bytes:
    """dltCoefs.csv. They apply to the pixels of each lens without its distortion, a fisheye's included."""
    spread = np.ptp([camera.position for camera in rig.cameras], axis=0).max()
    columns = []
    for camera in rig.cameras:
        pose = np.column_stack([camera.matrix, -camera.matrix @ camera.centre])
        if abs(pose[2, 3]) <= 1e-6 * spread:
            raise InputError(
                f"DLT coefficients cannot describe {camera.name}, because the origin is neither in front of it nor "
                "behind it. Calibrate with the origin at a point that the cameras see."
            )
        matrix = _flip(origin, camera.lens.height) @ _intrinsics(camera.lens) @ pose
        columns.append((matrix / matrix[2, 3]).ravel()[:11])
    return _lines(np.transpose(columns).tolist(), ",")


def camera_profile(rig: Rig, origin: Origin) -> bytes:
    rows = []
    for number, camera in enumerate(rig.cameras, 1):
        lens = camera.lens
        if lens.model == "fisheye" or any(lens.distortion[5:]):
            raise InputError(
                f"A camera profile holds a pinhole with five distortion terms, and {camera.name} has a "
                f"{'fisheye' if lens.model == 'fisheye' else 'rational'} lens. Use the DLT coefficients with points "
                "whose distortion has been removed."
            )
        cy, terms = lens.cy, [*lens.distortion, 0, 0, 0, 0, 0][:5]
        if origin == "bottom":
            cy, terms = lens.height - cy, upside_down(terms)
        rows.append([number, lens.fx, lens.width, lens.height, lens.cx, cy, lens.fy / lens.fx, *terms])
    return _lines(rows, " ")


def rig_from_dlt(coefficients: Floats, options: PixelOptions, lenses: Sequence[Lens] = ()) -> Rig:
    """A column for each camera. `lenses` hold the distortion that is removed before the coefficients apply."""
    origin, cameras = options.known_origin(), []
    for index, column in enumerate(coefficients.T):
        height = lenses[index].height if lenses else options.known("height")
        matrix = _flip(origin, height) @ np.append(column, 1).reshape(3, 4)
        if not np.isfinite(column).all() or np.linalg.cond(matrix[:, :3]) > 1e10:
            raise InputError(f"column {index + 1} does not describe a camera. Export the coefficients again.")
        lens = lenses[index] if lenses else _lens_in(matrix[:, :3], options.known("width"), height)
        turn = np.linalg.solve(_intrinsics(lens), matrix[:, :3])
        camera = Camera(name=str(index + 1), lens=lens, position=(0, 0, 0), rotation=((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        cameras.append(
            camera.placed(turn / np.cbrt(np.linalg.det(turn)), -np.linalg.solve(matrix[:, :3], matrix[:, 3]))
        )
    notes = [] if lenses else ["DLT coefficients hold no distortion. Give their camera profile too, if there is one."]
    # Coefficients do not say which way a camera faces. That follows from the axes being right-handed, if they are.
    about = [camera.placed(-camera.matrix, camera.centre) for camera in cameras]
    if all((one.matrix @ -one.centre)[2] > 0 for one in about) and _shared_view(about) > _shared_view(cameras):
        cameras = about
        notes.append(
            f"With y counted from the {origin}, these coefficients have left-handed axes. Check the option origin: "
            "if it is right, paths are mirror images."
        )
    return Rig(cameras=cameras, notes=notes)


def _shared_view(cameras: Sequence[Camera]) -> int:
    """How many points on each camera's axis the others see."""
    depths = np.ptp([one.position for one in cameras], axis=0).max() * np.geomspace(0.2, 50, 40)[:, None]
    axes = [one.centre + depths * one.rays(np.array([one.lens.cx, one.lens.cy])) for one in cameras]
    return sum(int(one.lens.shows(one.project(np.concatenate(axes))).sum()) for one in cameras)


def _lens_in(matrix: Floats, width: int, height: int) -> Lens:
    upper = rq(matrix)[0]
    (fx, _, cx), (_, fy, cy), _ = (upper * np.sign(np.diag(upper)) / abs(upper[2, 2])).tolist()
    return Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


def _intrinsics(lens: Lens) -> Floats:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])


def _flip(origin: Origin, height: int) -> Floats:
    return np.array([[1.0, 0, 0], [0, -1, height], [0, 0, 1]]) if origin == "bottom" else np.eye(3)


def _lines(rows: Sequence[Sequence[float]], separator: str) -> bytes:
    return "".join(separator.join(f"{value:.15g}" for value in row) + "\n" for row in rows).encode()

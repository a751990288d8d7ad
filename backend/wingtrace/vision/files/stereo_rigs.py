"""Reads a stereo pair from OpenCV's, ROS's or KITTI's calibration, and writes OpenCV's."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats
from wingtrace.errors import InputError, Question, listed, reading
from wingtrace.vision.equipment import is_centred
from wingtrace.vision.files.documents import flat, opencv_lens, stated_size
from wingtrace.vision.files.lenses import well_formed
from wingtrace.vision.files.options import METRES, RigOptions
from wingtrace.vision.files.stereo_parts import SHIFT, TURN, Keys, Part
from wingtrace.vision.lens import Lens
from wingtrace.vision.rig import Rig

STEREO_FILE = "stereo.yml"
_USUAL_BASELINE_M = 0.02, 2

_Side = tuple[list[float], object, Keys]
"""A camera matrix, its distortion terms, and the keys that may give its size and model."""
_Pair = tuple[list[_Side], Floats, Floats]


def read_pair(calibrations: Sequence[Sequence[Part]], options: RigOptions) -> Rig:
    parts = [part for group in calibrations for part in group]
    with reading(listed([part.name for part in parts])), well_formed("a whole stereo calibration"):
        read = _ros if all(part.is_ros for part in parts) else _rectified if parts[0].is_rectified else _opencv
        sides, turn, shift = read(parts)
        if not (np.isfinite(shift).all() and shift.any()):
            raise InputError("its T is zero or not a number, so the cameras have no baseline. Calibrate them again.")
        if not (np.abs(turn @ turn.T - np.eye(3)).max() < 0.01 and np.linalg.det(turn) > 0):
            raise InputError("its R is not a rotation. Export the calibration again.")
        length = float(np.linalg.norm(shift))
        baseline_m, basis = _baseline(length, options, parts)
        (left, right), sized = _lenses(sides, options)
    before, _, after = np.linalg.svd(turn)  # a typed R has few decimals
    rig = Rig.pair(left, right, before @ after, shift * baseline_m / length)
    notes = [f"The cameras are {baseline_m:.4g} m apart{basis}."]
    if read is _rectified:
        notes.append("P0 and P1 were read. They hold only for those two cameras' rectified pictures.")
    if rig.cameras[1].centre[0] < -baseline_m / 2:
        notes.append("The calibration's second camera, which is called right, stands to the left of its first.")
    return rig.model_copy(update={"sized": sized, "notes": notes})


def stereo_yaml(rig: Rig) -> bytes:
    """As cv2.FileStorage writes it, with T in metres."""
    left, right = rig.cameras
    lines = ["%YAML:1.0", "---"]
    matrices: dict[str, Floats] = {}
    for number, lens in enumerate((left.lens, right.lens), 1):
        if number == 1 or (lens.width, lens.height, lens.model) != (left.lens.width, left.lens.height, left.lens.model):
            end = "_2" * (number == 2)
            lines += [f"image_width{end}: {lens.width}", f"image_height{end}: {lens.height}"] * rig.sized
            lines.append(f"model{end}: {lens.model}")
        terms = 4 if lens.model == "fisheye" else 8 if len(lens.distortion) > 5 else 5
        matrices[f"M{number}"] = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        matrices[f"D{number}"] = np.array([[*lens.distortion, *[0.0] * terms][:terms]])
    matrices |= {"R": right.matrix @ left.matrix.T, "T": (right.matrix @ (left.centre - right.centre))[:, None]}
    for name, matrix in matrices.items():
        lines += [f"{name}: !!opencv-matrix", f"   rows: {len(matrix)}", f"   cols: {matrix.shape[1]}", "   dt: d"]
        lines.append(f"   data: [ {', '.join(f'{value:.16e}' for value in matrix.ravel())} ]")
    return "\n".join([*lines, "unit: m" if rig.metric else "", ""]).encode()


def _opencv(parts: Sequence[Part]) -> _Pair:
    lenses, poses = [part for part in parts if part.ends], [part for part in parts if part.has_pose]
    if len(lenses) > 1 or len(poses) > 1:
        raise InputError("these hold several stereo calibrations. Give one.")
    if not lenses or not (ends := lenses[0].ends):
        raise InputError("it has R and T, but not two lenses. Give the file with M1, D1, M2 and D2 along with it.")
    if not poses:
        raise InputError("it has two lenses, but no R of 3 or 9 numbers and T of 3. Give their file along with it.")
    keys, sides = poses[0].keys | lenses[0].keys, []
    for end in ends:
        matrix, terms = lenses[0].lens(end)
        own = {key.removesuffix(end): value for key, value in keys.items() if key.endswith(end)}
        sides.append((flat(matrix), terms, keys | own))
    turn = np.array(flat(poses[0].find(TURN)))
    if len(turn) == 3:
        turn = Rotation.from_rotvec(turn).as_matrix()
    return sides, turn.reshape(3, 3), np.array(flat(poses[0].find(SHIFT)))


def _ros(parts: Sequence[Part]) -> _Pair:
    parts = sorted(parts, key=lambda part: part.is_ros_right)
    if [part.is_ros_right for part in parts] != [False, True]:
        raise InputError(
            "ROS calibrates a pair as left.yaml and right.yaml, with the baseline in the second. Give both."
        )
    left, right = (np.reshape(flat(part.find("rectificationmatrix|r")), (3, 3)) for part in parts)
    sides: list[_Side] = [(flat(part.lens()[0]), part.lens()[1], part.keys) for part in parts]
    return sides, right.T @ left, right.T @ _projection(parts[1].find("projectionmatrix|p"))[1]


def _rectified(parts: Sequence[Part]) -> _Pair:
    if len(parts) > 1:
        raise InputError("these hold several stereo calibrations. Give one.")
    (left, start), (right, end) = (_projection(parts[0].keys[key]) for key in ("p0", "p1"))
    return [(left, [], parts[0].keys), (right, [], parts[0].keys)], np.eye(3), end - start


def _projection(value: object) -> tuple[list[float], Floats]:
    matrix = np.reshape(flat(value), (3, 4))
    return matrix[:, :3].ravel().tolist(), np.linalg.solve(matrix[:, :3], matrix[:, 3])


def _lenses(sides: Sequence[_Side], options: RigOptions) -> tuple[list[Lens], bool]:
    """And whether their size is known."""
    bare = [opencv_lens(*side, (1, 1), options) for side in sides]
    guess = round(bare[0].cx + bare[1].cx + 1), round(bare[0].cy + bare[1].cy + 1)
    sizes = [stated_size(keys) for *_, keys in sides]
    if not (options.width or options.height or np.any(sizes)):
        return [opencv_lens(*side, guess, options) for side in sides], False
    # An array's shape is often saved as the size, and has the height first.
    sizes = [size[::-1] if is_centred(guess, size[::-1]) and not is_centred(guess, size) else size for size in sizes]
    return [opencv_lens(*side, size, options) for side, size in zip(sides, sizes, strict=True)], True


def _baseline(length: float, options: RigOptions, parts: Sequence[Part]) -> tuple[float, str]:
    """In metres, and what that rests on."""
    if options.unit and options.baseline_m:
        raise InputError("`unit` and `baseline_m` each set its scale. Give only one.")
    if options.baseline_m:
        return options.baseline_m, ""
    stated = [unit for part in parts for unit in METRES if part.find("units?") == unit]
    if unit := options.unit or next(iter(stated), None):
        return length * METRES[unit], ""
    if _USUAL_BASELINE_M[0] <= length <= _USUAL_BASELINE_M[1]:
        return length, ", if the calibration is in metres. If not, give its reading option unit or baseline_m"
    raise Question(
        f"its cameras are {length:.4g} apart, and it does not say in which unit. If that is chessboard squares, give "
        "the distance between the lenses as baseline_m instead.",
        "unit",
        {unit: f"{length * metres:.4g} m apart" for unit, metres in METRES.items()},
    )

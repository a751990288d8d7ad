"""Whether a camera has stayed where it was."""

import base64
import io
import math

import cv2
import numpy as np
from PIL import Image

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.recording import Picture

BUMP = 1 / 800
"""A shift of this share of the picture's width counts."""
_WIDTH = 480
_SURE = 0.2


class Reference:
    """One view of the scene, against which others are measured."""

    def __init__(self, picture: Picture | Floats) -> None:
        self._shrink = max(1, round(picture.shape[1] / _WIDTH))
        self._halves = self._cut(picture)
        self._window = cv2.createHanningWindow(self._halves[0].shape[::-1], cv2.CV_32F)

    def shift_px(self, picture: Picture | Floats) -> float:
        """How far the scene has moved, by the half that shows it less; NaN if it is too dark or too changed to tell."""
        pairs = zip(self._halves, self._cut(picture), strict=True)
        shifts = [shift for known, seen in pairs if (shift := self._shift(known, seen)) is not None]
        return self._shrink * min(shifts) if shifts else np.nan

    def _shift(self, known: Floats, seen: Floats) -> float | None:
        shift, response = cv2.phaseCorrelate(known.copy(), seen, self._window)
        return math.hypot(*shift) if response > _SURE else None

    def _cut(self, picture: Picture | Floats) -> list[Floats]:
        small = cv2.resize(picture, None, fx=1 / self._shrink, fy=1 / self._shrink, interpolation=cv2.INTER_AREA)
        # Only sizes that the transform need not pad, and even ones, which it centres exactly.
        rows, half = (
            max(n for n in range(2, most + 1, 2) if cv2.getOptimalDFTSize(n) == n)
            for most in (len(small), small.shape[1] // 2)
        )
        return [part.astype(np.float32) for part in (small[:rows, :half], small[:rows, -half:])]


class DimReference(Reference):
    """Phase correlation weighs the finest detail as much as any, and in a dim picture that is all noise."""

    def _shift(self, known: Floats, seen: Floats) -> float | None:
        stop = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 20, 1e-4
        first, second = cv2.pyrDown(cv2.pyrDown(known)), cv2.pyrDown(cv2.pyrDown(seen))
        try:
            alike, move = cv2.findTransformECC(
                first, second, np.eye(2, 3, dtype=np.float32), cv2.MOTION_TRANSLATION, stop
            )
        except cv2.error:  # nothing in common
            return None
        return 4 * math.hypot(*move[:, 2]) if alike > 0.95 else None


def keepsake(picture: Picture) -> str:
    small = cv2.resize(picture, (_WIDTH, round(_WIDTH * len(picture) / picture.shape[1])), interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()


def check_unmoved(name: str, kept: str, picture: Picture) -> None:
    """Against the keepsake of its calibration."""
    then, now = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(one))).convert("L")) for one in (kept, keepsake(picture))
    )
    if then.shape == now.shape and (shift := Reference(then).shift_px(now) / _WIDTH) > BUMP:
        raise InputError(
            f"{name} was moved since the rig was calibrated: its view has shifted by "
            f"{shift * picture.shape[1]:.0f} px. "
            "Calibrate this recording itself, with `lenses` and `distances`, or leave that camera out."
        )

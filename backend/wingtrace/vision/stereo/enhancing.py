"""The power transform (Eq. 2.60), denoising, and the residual that denoising leaves."""

from dataclasses import dataclass

import cv2
import numpy as np

from wingtrace.arrays import Floats
from wingtrace.vision.recording import Picture
from wingtrace.vision.stereo.stages import Look

_LEVELS = np.linspace(0, 1, 256)


@dataclass(frozen=True)
class Enhanced:
    """In grey levels, which may pass 255: nothing is clipped."""

    raised: Floats
    denoised: Floats

    @property
    def residual(self) -> Floats:
        return self.raised - self.denoised


def enhance(picture: Picture, look: Look) -> Enhanced:
    rows, columns = (side // look.shrink for side in picture.shape)
    picture = picture[: rows * look.shrink, : columns * look.shrink]
    small = cv2.resize(picture, (columns, rows), interpolation=cv2.INTER_AREA)
    raised = np.asarray(cv2.LUT(small, (look.alpha * 255 * _LEVELS**look.gamma).astype(np.float32)), np.float32)
    return Enhanced(raised, _denoised(raised, look))


def _denoised(raised: Floats, look: Look) -> Floats:
    if look.denoise == "none":
        return raised
    box = np.asarray(cv2.blur(raised, (3, 3)), np.float32)
    if look.denoise == "box":
        return box
    # OpenCV's take bytes, so a dark picture is first spread over their range.
    spread = 255 / max(float(raised.max()), 1)
    result = levels = cv2.convertScaleAbs(raised, alpha=spread)
    if look.denoise == "nlm":
        noise = 1.6 * spread * float(np.abs(raised - box)[::4, ::4].mean())
        result = cv2.fastNlMeansDenoising(levels, None, max(1.5 * noise, 1), 5, 11)
    else:
        cv2.denoise_TVL1([levels], result := np.empty_like(levels), 1.0, 30)
    return np.asarray(result / np.float32(spread), np.float32)

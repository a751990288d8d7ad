"""A frame for the eye."""

import cv2
import numpy as np

from wingtrace.vision.recording import Picture

_NARROWEST_RANGE = 24
"""In grey levels. Stretching less than this would show only noise."""


def as_jpeg(picture: Picture, width: int | None = None, stretch: bool = False) -> bytes:
    rows, columns = picture.shape
    shown: cv2.typing.MatLike = picture
    if width and width < columns:
        shown = cv2.resize(shown, (width, max(1, round(rows * width / columns))), interpolation=cv2.INTER_AREA)
    if stretch:
        low, high = np.percentile(picture[::8, ::8], [0.5, 99.8])
        share = np.clip((np.arange(256) - low) / max(high - low, _NARROWEST_RANGE), 0, 1)
        shown = cv2.LUT(shown, np.round(255 * share**0.7).astype(np.uint8))
    return cv2.imencode(".jpg", shown, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()

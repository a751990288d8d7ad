"""One camera's frames against Zivkovic's adaptive mixture of Gaussians (section 2.3.2), which is OpenCV's MOG2."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from wingtrace.arrays import Floats
from wingtrace.vision.background import fit_lighting
from wingtrace.vision.recording import Picture
from wingtrace.vision.stereo.enhancing import Enhanced, enhance
from wingtrace.vision.stereo.stages import Look

LEARNING_FRAMES, _LEARNING_STEP = 45, 4
_RATE = 1 / 400
_DEVIATIONS = 3.5
_REFRESH = 16
_PROBES = 2000
_CHANGED_SHARE, _CHANGED_FRAMES = 0.2, 12


@dataclass(frozen=True)
class Seen:
    enhanced: Enhanced
    picture: Floats
    """Denoised, and lit as the background is."""
    background: Floats
    mask: Picture
    """Not zero where no background component explains the pixel."""
    noise: float
    brightening: float
    """Since the frame before, in grey levels of the video."""


def watch(pictures: Iterable[Picture], look: Look) -> Iterator[Seen]:
    waiting = (enhance(picture, look) for picture in pictures)
    while first := list(islice(waiting, LEARNING_FRAMES)):
        mixture, changed = (
            _Mixture([one.denoised for one in first[:: _LEARNING_STEP if len(first) > 20 else 1]], look),
            0,
        )
        for number, enhanced in enumerate(chain(first, waiting)):
            yield (seen := mixture.see(enhanced))
            # After a change of light or a bump it learns afresh.
            changed = (changed + 1) * mixture.is_lost(seen)
            if changed > _CHANGED_FRAMES and number >= len(first):
                break


class _Mixture:
    def __init__(self, pictures: list[Floats], look: Look) -> None:
        """It starts from their median, so an animal that is there from the first frame leaves no ghost."""
        count, self._look, self._frames = len(pictures), look, 0
        self._background = np.sort(pictures, axis=0)[count // 3 : count - count // 3].mean(axis=0)
        self._probes = np.sort(np.random.default_rng(0).integers(self._background.size, size=_PROBES))
        self._least = 0.25 * look.alpha
        """Compression can leave a still picture with no noise at all."""
        self._noise = float(np.median([self._lighting(picture)[2] for picture in pictures]))
        self._usual, self._brightness = float(self._background.mean()), np.nan
        self._model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self._model.setNMixtures(3)
        self._model.setVarInit((1.3 * self._noise) ** 2)
        self._model.setVarMin(self._noise**2)
        self._model.setVarMax((4 * self._noise) ** 2)
        self._model.setVarThresholdGen(_DEVIATIONS**2)
        self._model.apply(self._background, learningRate=1)

    def see(self, enhanced: Enhanced) -> Seen:
        gain, lift, noise = self._lighting(enhanced.denoised)
        picture = np.asarray(
            cv2.addWeighted(enhanced.denoised, 1 / gain, enhanced.denoised, 0, -lift / gain), np.float32
        )
        # A key frame brings back the noise that the frames before it had smoothed away.
        self._model.setVarThreshold((_DEVIATIONS * max(noise / self._noise, 1) / self._look.sensitivity) ** 2)
        mask = np.asarray(self._model.apply(picture, learningRate=_RATE), np.uint8)
        self._frames += 1
        if self._frames % _REFRESH == 0:
            self._background = np.asarray(self._model.getBackgroundImage(), np.float32)
        before, self._brightness = self._brightness, (gain * self._usual + lift) / self._look.alpha
        brightening = float(np.nan_to_num(self._brightness - before))
        return Seen(enhanced, picture, self._background, mask, max(noise, self._noise), brightening)

    def is_lost(self, seen: Seen) -> bool:
        unlike = seen.noise > 3 * self._noise + 16 * self._least
        return unlike or bool(np.count_nonzero(seen.mask.ravel()[self._probes]) > _CHANGED_SHARE * _PROBES)

    def _lighting(self, picture: Floats) -> tuple[float, float, float]:
        gain, lift, noise = fit_lighting(
            *(one.ravel()[self._probes].astype(float) for one in (picture, self._background))
        )
        return max(gain, 0.2), lift, max(noise, self._least)

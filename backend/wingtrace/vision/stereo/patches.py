"""The dense stages on one pair of frames: disparity and scene flow, each only around the foreground."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.vision.recording import Picture
from wingtrace.vision.stereo.belief import MOST_LABELS, propagate
from wingtrace.vision.stereo.foreground import Seen
from wingtrace.vision.stereo.matching_costs import background_cost
from wingtrace.vision.stereo.rectification import Box, Rectified
from wingtrace.vision.stereo.scene_flow import dis_flow, scene_flow
from wingtrace.vision.stereo.stages import Stages

_MOST_PATCHES, _FEWEST_PIXELS, _LARGEST_SHARE = 16, 6, 0.05
_NEAR = np.ones((9, 9), np.uint8)
_MARGIN = 14
"""Around the foreground, so that the animal is still inside in the next frame."""
_SURE = 4


@dataclass(frozen=True)
class Patch:
    """Foreground that hangs together in the left picture."""

    box: Box
    disparity: Floats
    """For each pixel of the box; NaN off the foreground."""
    flow: Floats
    """u, v and p, in pixels a frame; NaN if they are not worked out."""
    strength: Floats
    """The difference from the background, over the noise."""

    @cached_property
    def pixels(self) -> Ints:
        """x and y of those that have a disparity."""
        return np.asarray(np.argwhere(np.isfinite(self.disparity))[:, ::-1] + self.box[:2])


class DenseStages:
    def __init__(self, rectified: Rectified, stages: Stages) -> None:
        self.rectified, self._stages = rectified, stages
        self._before = np.full((rectified.height, rectified.width), np.nan, np.float32)

    def patches(self, now: Sequence[Seen], later: Sequence[Seen] | None) -> list[Patch]:
        """Of consecutive pairs in turn, since each disparity leans on the one before."""
        found = [patch for box, own in self._boxes(now[0]) if (patch := self._patch(box, own, now, later))]
        self._before.fill(np.nan)
        for patch in found:
            self._before[tuple(patch.pixels.T[::-1])] = patch.disparity[np.isfinite(patch.disparity)]
        return found

    def _boxes(self, seen: Seen) -> list[tuple[Box, Picture]]:
        """Each with a mask of its own foreground alone."""
        rectified, solid = self.rectified, _solid(seen.mask)
        outlines = cv2.findContours(cv2.dilate(solid, _NEAR), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        sizes = [cv2.contourArea(outline) for outline in outlines]
        boxes = []
        for index in np.argsort(sizes)[::-1][:_MOST_PATCHES]:
            x, y, width, height = cv2.boundingRect(outlines[index])
            count = cv2.countNonZero(solid[y : y + height, x : x + width])
            corners = np.array([(x, y), (x + width, y), (x, y + height), (x + width, y + height)])
            corners = rectified.pixels(0, corners * rectified.shrink)
            if count >= _FEWEST_PIXELS and sizes[index] < _LARGEST_SHARE * solid.size and np.isfinite(corners).all():
                ends = np.concatenate([corners.min(axis=0) - _MARGIN + 4, corners.max(axis=0) + _MARGIN - 4])
                left, top, right, bottom = ends.clip(0, (rectified.width, rectified.height) * 2).astype(int).tolist()
                own = cv2.drawContours(np.zeros_like(solid), outlines, int(index), (255,), cv2.FILLED)
                if min(right - left, bottom - top) >= _MARGIN:
                    boxes.append(((left, top, right, bottom), np.asarray(own, np.uint8) & solid))
        return boxes

    def _patch(self, box: Box, own: Picture, now: Sequence[Seen], later: Sequence[Seen] | None) -> Patch | None:
        cut, stages, (left, top, right, bottom) = self.rectified.cut, self._stages, box
        active, others = cut(0, own, box) > 127, _solid(cut(1, now[1].mask, (0, top, right, bottom)) // 128)
        labels = _labels(active, others)
        if not len(labels):
            return None
        # The right picture's box starts further left, by the largest disparity.
        start = max(left - int(labels[-1]), 0)
        boxes, shift = (box, (start, top, right, bottom)), left - start
        pictures = [self._matched(side, now[side], boxes[side]) for side in (0, 1)]
        off = [self._off(side, now[side], boxes[side]) for side in (0, 1)]
        if stages.disparity == "sgbm":
            disparity, (y, x) = _semi_global(off, labels, shift), np.indices(active.shape)
            matched = others[y, (left + x - np.nan_to_num(disparity)).round().astype(int).clip(0)]
            disparity = np.where(active & (matched > 0), disparity, np.nan)
        else:
            found = propagate(
                pictures[0],
                pictures[1],
                labels - shift,
                active=active,
                noise=now[0].noise,
                smoothness=stages.smoothness,
                iterations=stages.iterations,
                tolerance=stages.tolerance_px,
                background=background_cost(off[1], others[:, start:]),
                before=self._before[top:bottom, left:right] - shift,
            )
            disparity = np.where(found.margin >= _SURE, found.pixels + shift, np.nan)
        if np.isfinite(disparity).sum() < _FEWEST_PIXELS:
            return None
        flow = np.full((*active.shape, 3), np.nan, np.float32)
        if later and stages.flow != "none":
            flow = self._flow(box, disparity, now, later)
        return Patch(box, disparity, flow, off[0])

    def _flow(self, box: Box, disparity: Floats, now: Sequence[Seen], later: Sequence[Seen]) -> Floats:
        """Of what differs from the background, since the still wall would hold it back."""
        shift = min(int(np.nanmedian(disparity)), box[0])
        boxes = box, (box[0] - shift, box[1], box[2] - shift, box[3])
        first, second = ([2 * self._off(side, pair[side], boxes[side]) for side in (0, 1)] for pair in (now, later))
        if self._stages.flow == "dis":
            return dis_flow(first, second, disparity - shift)
        return scene_flow(first, second, disparity - shift, self._stages.flow_weight, small=True)

    def _off(self, side: int, seen: Seen, box: Box) -> Floats:
        cut = self.rectified.cut
        return np.asarray((cut(side, seen.picture, box) - cut(side, seen.background, box)) / np.float32(seen.noise))

    def _matched(self, side: int, seen: Seen, box: Box) -> Floats:
        """The residual gives back some of the detail that denoising took."""
        raised, denoised = (
            self.rectified.cut(side, one, box) for one in (seen.enhanced.raised, seen.enhanced.denoised)
        )
        return np.asarray(denoised + np.float32(self._stages.residual) * (raised - denoised))


def _solid(mask: Picture) -> Picture:
    """Without lone specks."""
    return np.asarray(cv2.medianBlur(mask, 3), np.uint8)


def _labels(active: np.ndarray, others: Picture) -> Ints:
    """The disparities at which most of a patch falls on the right picture's foreground, in `others`, which ends at
    the patch's last column."""
    columns = active.shape[1]
    near = cv2.copyMakeBorder(others.astype(np.float32), 0, 0, columns, 0, cv2.BORDER_CONSTANT)
    overlap = cv2.dilate(cv2.matchTemplate(near, active.astype(np.float32), cv2.TM_CCORR), _NEAR)[0, ::-1]
    overlap[0] = 0
    best = np.argsort(-overlap, kind="stable")[:MOST_LABELS]
    return np.sort(best[overlap[best] > max(0.2 * overlap.max(), _FEWEST_PIXELS / 2)])


def _semi_global(pictures: Sequence[Floats], labels: Ints, shift: int) -> Floats:
    """OpenCV's SGBM answers only right of its range of disparities, so both pictures are padded on the left."""
    low, high = min(one.min() for one in pictures), max(one.max() for one in pictures)
    count = -((labels[0] - labels[-1] - 1) // 16) * 16
    rim = int(labels[0] + count)
    padded = [
        cv2.copyMakeBorder(
            cv2.convertScaleAbs(one - low, alpha=255 / float(high - low + 1e-6)), 0, 0, pad, 0, cv2.BORDER_REPLICATE
        )
        for one, pad in zip(pictures, (rim + shift, rim), strict=True)
    ]
    matcher = cv2.StereoSGBM.create(int(labels[0]), int(count), 5, 200, 800, uniquenessRatio=10)
    found = matcher.compute(*padded)[:, rim + shift :] / np.float32(16)
    return np.where(found >= labels[0], found, np.nan)

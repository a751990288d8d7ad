"""Pictures of what each stage makes of a few frames. All are rectified, so they can be laid side by side."""

import base64
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from wingtrace.errors import InputError
from wingtrace.vision.recording import Stream
from wingtrace.vision.rig import SIDES, Camera
from wingtrace.vision.showing import as_jpeg
from wingtrace.vision.stereo.bodies import CONTRAST
from wingtrace.vision.stereo.components import thinning
from wingtrace.vision.stereo.foreground import LEARNING_FRAMES
from wingtrace.vision.stereo.patches import DenseStages
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.search import Frame, Pair, ahead, frames_of, pairs
from wingtrace.vision.stereo.shown import Shown, StagedFrame
from wingtrace.vision.stereo.stages import Stages

# Okabe and Ito's, as blue, green and red.
_PARTS = np.array([(178, 114, 0), (115, 158, 0), (167, 121, 204), (233, 180, 86), (0, 94, 213)], np.uint8)
_BODY, _ORANGE, _BLUE = (66, 228, 240), (0, 159, 230), (233, 180, 86)


def draw_stages(
    streams: Sequence[Stream], cameras: Sequence[Camera], stages: Stages, time_s: float, count: int
) -> list[StagedFrame]:
    """From this time on the first stream's clock. The background is learnt from the frames just before."""
    if cameras[0].name != SIDES[0]:
        return _of_swapped(streams, cameras, stages, time_s, count)
    starts = [time_s, float(cameras[1].clock.own(np.array(time_s)))]
    firsts = [stream.frame_at(start) for stream, start in zip(streams, starts, strict=True)]
    every = stages.model_copy(
        update={"disparity": stages.disparity if stages.dense else "bp"}
        | {"flow": stages.flow if stages.flow != "none" else "variational"}
        | {"body": stages.body if stages.body != "core" else "motion"}
    )
    frames = []
    for stream, first in zip(streams, firsts, strict=True):
        start = max(first - LEARNING_FRAMES, 0)
        span = range(start, min(max(first + 2 * count + 2, start + LEARNING_FRAMES), stream.info.frames))
        frames.append(ahead(_from(first - 1, stream, span, stages)))
    dense, drawn = DenseStages(Rectified(cameras, stages.shrink), every), []
    for pair in pairs(streams, frames, dense, every):
        if pair.frames[0].number >= firsts[0]:
            drawn.append(_drawn(pair, dense.rectified, stages, streams[0]))
        if len(drawn) == count:
            break
    if not drawn:
        raise InputError(f"The two cameras are not both filming at {time_s:.2f} s. Choose another time.")
    return drawn


def _of_swapped(
    streams: Sequence[Stream], cameras: Sequence[Camera], stages: Stages, time_s: float, count: int
) -> list[StagedFrame]:
    """Rectified in the order given, they would be upside down."""
    (right, left), clock = cameras, cameras[1].clock
    inverse = {"offset_s": float(clock.own(np.array(0))), "drift": 1 / (1 + clock.drift) - 1}
    upright = [
        camera.model_copy(update={"clock": camera.clock.model_copy(update=change)})
        for camera, change in ((left, {"offset_s": 0, "drift": 0}), (right, inverse))
    ]
    drawn = draw_stages(streams[::-1], upright, stages, float(clock.own(np.array(time_s))), count)
    return [one.model_copy(update={"time_s": float(clock.common(np.array(one.time_s)))}) for one in drawn]


def _from(first: int, stream: Stream, span: range, stages: Stages) -> Iterator[Frame]:
    return (frame for frame in frames_of(stream, span, stages) if frame.number >= first)


def _drawn(pair: Pair, rectified: Rectified, stages: Stages, stream: Stream) -> StagedFrame:
    pictures = [_enhanced(side, frame, rectified) for side, frame in enumerate(pair.frames)]
    pictures += [_foreground(side, frame, rectified) for side, frame in enumerate(pair.frames)]
    seen = pair.frames[0].seen
    residual = 128 + 20 * rectified.cut(0, seen.enhanced.residual) / seen.noise
    pictures += [
        Shown(
            stage="residual",
            title="Residual",
            caption="What denoising took from the left picture.",
            used=stages.dense and stages.residual > 0,
            image=_url(as_jpeg(residual.clip(0, 255).astype(np.uint8)), "jpeg"),
        ),
        _depth(pair, rectified, stages),
        _flow(pair, rectified, stages),
        _components(pair, rectified, stages),
    ]
    boxes = np.reshape([patch.box for patch in pair.patches], (-1, 4))
    shifts = np.array([np.nanmax(patch.disparity, initial=0) for patch in pair.patches], int)
    boxes[:, 0] = (boxes[:, 0] - shifts).clip(0)  # to hold them in the right picture too
    return StagedFrame(
        frame=pair.frames[0].number,
        time_s=stream.times[pair.frames[0].number],
        width=rectified.width,
        height=rectified.height,
        focus=(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()) if len(boxes) else None,
        pictures=pictures,
    )


def _enhanced(side: int, frame: Frame, rectified: Rectified) -> Shown:
    denoised = frame.seen.enhanced.denoised
    grey = cv2.convertScaleAbs(rectified.cut(side, denoised), alpha=min(1, 140 / float(denoised.mean() + 1)))
    return Shown(
        stage=f"enhanced-{rectified.cameras[side].name}",
        title=f"Enhanced, {rectified.cameras[side].name}",
        caption="After the power transform and denoising; dimmed to be shown, if it is bright.",
        used=True,
        image=_url(as_jpeg(np.asarray(grey, np.uint8)), "jpeg"),
    )


def _foreground(side: int, frame: Frame, rectified: Rectified) -> Shown:
    canvas = np.repeat((rectified.cut(side, frame.seen.mask) > 127).astype(np.uint8)[..., None] * 150, 3, axis=2)
    places = np.nan_to_num(rectified.pixels(side, frame.bodies[:, :2]), nan=-9).round().astype(int)
    for place, contrast in zip(places.tolist(), frame.bodies[:, CONTRAST], strict=True):
        cv2.drawMarker(canvas, place, _ORANGE if contrast > 0 else _BLUE, cv2.MARKER_CROSS, 4)
    return Shown(
        stage=f"foreground-{rectified.cameras[side].name}",
        title=f"Foreground, {rectified.cameras[side].name}",
        caption="Crosses are possible bodies: orange if brighter than the wall, blue if darker.",
        used=True,
        image=_png(canvas),
    )


def _depth(pair: Pair, rectified: Rectified, stages: Stages) -> Shown:
    values = [stages.shrink * patch.disparity[np.isfinite(patch.disparity)] for patch in pair.patches]
    low, high = np.percentile(np.concatenate(values), [1, 99]) + np.array([-3, 3]) if values else (0, 1)
    ramp = cv2.applyColorMap(np.arange(40, 256, dtype=np.uint8), cv2.COLORMAP_VIRIDIS).reshape(-1, 3)
    shades = [ramp[np.interp(one, (low, high), (0, len(ramp) - 1)).astype(int)] for one in values]
    metres = stages.shrink * rectified.focal * rectified.baseline
    return Shown(
        stage="disparity",
        title="Disparity",
        caption=f"In pixels of the video. The depth is {metres:.0f} m divided by this.",
        used=stages.dense,
        image=_png(_painted(rectified, [patch.pixels for patch in pair.patches], shades)),
        colours=[
            "#{2:02x}{1:02x}{0:02x}".format(*colour) for colour in ramp[np.linspace(0, -1 + len(ramp), 8, dtype=int)]
        ],
        scale=(round(low), round(high)) if values else None,
    )


def _flow(pair: Pair, rectified: Rectified, stages: Stages) -> Shown:
    flows = [np.nan_to_num(patch.flow[np.isfinite(patch.disparity), :2]) for patch in pair.patches]
    fastest = max((float(np.percentile(np.hypot(*flow.T), 95)) for flow in flows), default=0) + 0.1
    shades = []
    for flow in flows:
        hue, value = (
            np.arctan2(flow[:, 1], flow[:, 0]) % (2 * np.pi) * 90 / np.pi,
            70 + 185 * np.hypot(*flow.T) / fastest,
        )
        hsv = np.column_stack([hue, 255 + 0 * hue, value.clip(0, 255)]).astype(np.uint8)
        shades.append(cv2.cvtColor(hsv[None], cv2.COLOR_HSV2BGR)[0])
    return Shown(
        stage="flow",
        title="Scene flow",
        caption=f"Red moves right, green down, cyan left and violet up; the brightest by {stages.shrink * fastest:.0f} "
        "px a frame.",
        used=stages.flow != "none",
        image=_png(_painted(rectified, [patch.pixels for patch in pair.patches], shades)),
    )


def _components(pair: Pair, rectified: Rectified, stages: Stages) -> Shown:
    parts = [(part, n == one.body) for one in pair.animals for n, part in enumerate(one.parts)]
    shades = [np.array(_BODY) if body else _PARTS[n % len(_PARTS)] for n, (_, body) in enumerate(parts)]
    canvas = _painted(rectified, [part[:, :2].astype(int) for part, _ in parts], shades)
    for patch in pair.patches:  # a large one was thinned, so each of its pixels takes the colour of the last sample
        x, y = patch.pixels.T
        canvas[y, x] = canvas[y, x][np.arange(len(x)) // thinning(patch) * thinning(patch)]
    for animal in pair.animals:
        pixels = np.concatenate(animal.parts)[:, :2].astype(int)
        cv2.rectangle(canvas, (pixels.min(axis=0) - 3).tolist(), (pixels.max(axis=0) + 3).tolist(), (130, 130, 130))
    depths = ", ".join(f"{one.place[2]:.1f}" for one in sorted(pair.animals, key=lambda one: one.pixel[0]))
    return Shown(
        stage="components",
        title="Motion components",
        caption="A box is an animal, and yellow its body." + f" From the left, at {depths} m." * bool(depths),
        used=stages.body != "core",
        image=_png(canvas),
    )


def _painted(rectified: Rectified, pixels: Sequence[np.ndarray], shades: Sequence[np.ndarray]) -> np.ndarray:
    canvas = np.zeros((rectified.height, rectified.width, 3), np.uint8)
    for where, shade in zip(pixels, shades, strict=True):
        canvas[where[:, 1], where[:, 0]] = shade
    return canvas


def _png(canvas: np.ndarray) -> str:
    return _url(cv2.imencode(".png", canvas)[1].tobytes(), "png")


def _url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

"""What the parameters of `stereo-flights` come to: two streams, two cameras and the stages to run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from wingtrace.analysis.catalogue.stereo_flights import StereoParameters
from wingtrace.errors import InputError
from wingtrace.vision import frames
from wingtrace.vision.equipment import cameras_for
from wingtrace.vision.recording import Recording, Stream
from wingtrace.vision.rig import SIDES, Camera, Clock, Rig
from wingtrace.vision.stereo.footage import pair_of
from wingtrace.vision.stereo.stages import Stages

_HALVED_ROWS = 600


@dataclass(frozen=True)
class Setup:
    streams: tuple[Stream, Stream]
    inputs: tuple[str, str]
    """The parameter that each stream came in."""
    orders: list[list[Camera]]
    """The cameras as given, and then swapped if the pictures' sizes allow it. Their world is the left one's frame."""
    stages: Stages
    rig: Rig

    @classmethod
    def of(cls, parameters: StereoParameters, left: Recording, right: Recording | None, rig: Rig) -> Self:
        right = None if parameters.right == parameters.left else right
        streams = pair_of(left, right, parameters.side_by_side)
        if not rig.metric:
            raise InputError("This rig has no scale. Calibrate it again with a known length.")
        names = [camera.name for camera in rig.cameras] if len(rig.cameras) == 2 else [one.info.name for one in streams]
        orders = [_cameras(names, streams, rig)]
        with suppress(InputError):
            orders.append(_cameras(names, streams[::-1], rig)[::-1])
        rows = min(min(one.info.width, one.info.height) for one in streams)
        return cls(streams, ("left", "right" if right else "left"), orders, _stages(parameters, rows), rig)

    def cameras(self, swapped: bool, offset_s: float, drift: float = 0) -> list[Camera]:
        first, second = self.orders[-1 if swapped else 0]
        clock = second.clock.model_copy(update={"offset_s": offset_s, "drift": drift})
        return [first, second.model_copy(update={"clock": clock})]


def _cameras(names: Sequence[str], streams: Sequence[Stream], rig: Rig) -> list[Camera]:
    cameras = cameras_for(names, [(one.info.width, one.info.height) for one in streams], rig)
    return [
        camera.model_copy(
            update={"name": side, "clock": Clock(readout_s=camera.clock.readout_s or stream.info.readout_s or 0)}
        )
        for camera, side, stream in zip(
            frames.moved(cameras, cameras[0].matrix, cameras[0].centre), SIDES, streams, strict=True
        )
    ]


def _stages(parameters: StereoParameters, rows: int) -> Stages:
    """A stage that is asked for brings those that it needs."""
    thesis = parameters.method == "ardakani"
    body = parameters.body or ("motion" if thesis else "core")
    flow = parameters.flow or ("variational" if thesis or body == "motion" else "none")
    disparity = parameters.disparity or ("bp" if flow != "none" or body != "core" or thesis else "bodies")
    if body == "motion" and flow == "none":
        raise InputError("body=motion needs the scene flow. Choose a `flow`, or another `body`.")
    if disparity == "bodies" and (flow != "none" or body != "core"):
        raise InputError("A scene flow, and any `body` but the core, need disparity=bp or disparity=sgbm.")
    if parameters.method == "markers" and disparity != "bodies":
        raise InputError("Markers are paired as points. Leave out `disparity`, `flow` and `body`.")
    size = parameters.size or ("half" if rows >= _HALVED_ROWS else "full")
    denoise = parameters.denoise or ("none" if parameters.method == "markers" else "box")
    chosen = {"size": size, "denoise": denoise, "disparity": disparity, "flow": flow, "body": body}
    return Stages.model_validate(parameters.model_dump(include=set(Stages.model_fields)) | chosen)

"""The smallest simulated recording that gives a path, with its true rig, so that nothing needs calibrating."""

from wingtrace.demo.cave import Scene
from wingtrace.vision.rig import Camera, Rig

SCENE = Scene(size=(480, 270), fps=30, offsets_s=0, light_s=0, sound="none", claps_s=(), bats=1, moths=0)


def film(folder):
    """Returns the videos and the rig's file."""
    cameras = [
        Camera(name=one.name, lens=one.lens, position=one.position.tolist(), rotation=one.rotation.tolist())
        for one in SCENE.rig
    ]
    Rig(cameras=cameras).save(folder)
    return SCENE.write(folder), folder / "rig.json"

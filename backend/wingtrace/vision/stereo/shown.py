"""The pictures of the stages, as the server describes them before it has loaded OpenCV."""

from pydantic import BaseModel


class Shown(BaseModel):
    stage: str
    title: str
    caption: str
    """How to read it."""
    used: bool
    """Whether a run with these settings has this stage. Those that it lacks are shown as the thesis has them."""
    image: str
    """A data URL."""
    colours: list[str] = []
    scale: tuple[float, float] | None = None
    """What the first and the last of the colours stand for, in the caption's unit."""


class StagedFrame(BaseModel):
    frame: int
    time_s: float
    width: int
    height: int
    focus: tuple[int, int, int, int] | None
    """Left, top, right and bottom of the foreground that both cameras see."""
    pictures: list[Shown]

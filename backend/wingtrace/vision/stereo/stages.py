"""Which stages run, and how."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Size = Literal["full", "half"]
Denoising = Literal["box", "nlm", "tvl1", "none"]
Matching = Literal["bodies", "bp", "sgbm"]
Flow = Literal["none", "variational", "dis"]
Body = Literal["core", "motion", "centroid"]


class Look(BaseModel):
    """All that the search of one camera depends on."""

    model_config = ConfigDict(frozen=True)

    size: Size = "half"
    gamma: float = 0.8
    alpha: float = 2.2
    denoise: Denoising = "box"
    sensitivity: float = 1

    @property
    def shrink(self) -> int:
        return 2 if self.size == "half" else 1


class Stages(Look):
    disparity: Matching = "bodies"
    flow: Flow = "none"
    body: Body = "core"
    residual: float = 0.5
    smoothness: float = 1
    tolerance_px: int = 1
    iterations: int = 2
    flow_weight: float = 0.3
    wingspan_m: float = 0.35

    @property
    def dense(self) -> bool:
        return self.disparity != "bodies"

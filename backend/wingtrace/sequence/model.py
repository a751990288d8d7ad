"""A movement model as it is saved."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from pydantic import BaseModel

from wingtrace.learning import load_weights, weights_of
from wingtrace.saved_model import Model, ModelInfo, under, unpacking, within
from wingtrace.sequence.inputs import Scaling
from wingtrace.sequence.networks import Network, network_of
from wingtrace.sequence.options import NetworkOptions
from wingtrace.vision.paths import Up

MADE_BY = "train-movement"


class Settings(BaseModel):
    options: NetworkOptions
    scaling: Scaling
    inputs: int
    by: str | None
    """The attribute whose classes it knows."""
    up: Up
    horizon: int
    """The steps ahead that it was tested at."""
    stationary_ms: float
    learned_from: list[str]


@dataclass(frozen=True)
class MovementModel:
    settings: Settings
    network: Network
    real: pl.DataFrame
    """The `habits` of the real tracks, with each one's class as `kind`, and its first `time` and `place`."""

    def saved(self, about: str) -> Model:
        arrays = under("network", weights_of(self.network)) | under(
            "real", {one.name: one.to_numpy() for one in self.real}
        )
        return Model(ModelInfo(made_by=MADE_BY, about=about, settings=self.settings.model_dump()), arrays)

    @classmethod
    def restore(cls, model: Model) -> MovementModel:
        with unpacking():
            settings = Settings.model_validate(model.info.settings)
            network = network_of(settings.inputs, settings.scaling.dimensions, settings.options).eval()
            load_weights(network, within("network", model.arrays))
            real = {name: np.array(values) for name, values in within("real", model.arrays).items()}
            return cls(settings, network, pl.DataFrame(real))

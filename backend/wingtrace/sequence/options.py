"""The settings of a movement model. They are parameters of `train-movement`, and the saved model keeps them."""

from typing import Literal

from pydantic import BaseModel, Field

from wingtrace.fields import EXPERT, Seed


class NetworkOptions(BaseModel):
    kind: Literal["mixture", "predictor", "autoencoder"] = Field(
        "mixture",
        description="'mixture' gives the odds of each next step, for forecasts and simulations. A predictor gives one "
        "future, and an autoencoder only hidden states.",
    )
    cell: Literal["lstm", "gru", "bilstm"] = Field(
        "lstm", description="A bidirectional LSTM can only be an encoder.", json_schema_extra=EXPERT
    )
    peepholes: bool = Field(
        False,
        description="Let an LSTM's gates see its cells. It trains several times slower.",
        json_schema_extra=EXPERT,
    )
    layers: int = Field(1, ge=1, le=8, description="Recurrent layers; up to 3 for a mixture.", json_schema_extra=EXPERT)
    width: int = Field(128, ge=2, le=1024, description="The cells in each layer.", json_schema_extra=EXPERT)
    components: int = Field(8, ge=1, le=40, description="The mixture's Gaussians.", json_schema_extra=EXPERT)
    knows_place: bool = Field(
        True,
        description="Give a mixture the position and the hour. Turn it off for a model that is meant for other areas.",
        json_schema_extra=EXPERT,
    )
    cells: Literal["none", "arrival", "thesis"] = Field(
        "none",
        title="Steer by grid cells",
        description="Lets `simulate` lead trips through places. The soft window moves on as the animal arrives in each "
        "cell or, far more slowly learned, as the thesis has it.",
    )
    history: int | None = Field(
        None,
        ge=2,
        le=1000,
        description="The steps that it reads at a time. Default: 120 for a mixture, and otherwise 20.",
        json_schema_extra=EXPERT,
    )
    ahead: int = Field(
        10, ge=1, le=300, description="The steps that a predictor gives at once.", json_schema_extra=EXPERT
    )
    decoder: Literal["conditional", "unconditional"] = Field(
        "conditional", description="Whether a decoder is fed its own last step.", json_schema_extra=EXPERT
    )
    reverse: bool = Field(True, description="An autoencoder gives the last step first.", json_schema_extra=EXPERT)
    dropout: float = Field(
        0, ge=0, le=0.9, description="On the inputs, and before the top layer.", json_schema_extra=EXPERT
    )
    weight_decay: float = Field(0.05, ge=0, le=10, description="Decoupled from the gradient.", json_schema_extra=EXPERT)
    optimiser: Literal["adam", "rmsprop"] = Field("adam", description="Adam or RMSProp.", json_schema_extra=EXPERT)
    learning_rate: float = Field(
        0.004, gt=0, le=1, description="It halves whenever the held-out loss stalls.", json_schema_extra=EXPERT
    )
    clip: float = Field(1, gt=0, le=1e6, description="The gradient's greatest length.", json_schema_extra=EXPERT)
    seed: Seed = Field(0, description="With the same seed and `steps`, it repeats.")

    @property
    def span(self) -> int:
        return self.history or (120 if self.kind == "mixture" else 20)

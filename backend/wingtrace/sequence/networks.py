"""The mixture-density network of Ardakani's 5.3.3, and the autoencoders and predictors of 5.3.2."""

from wingtrace.learning import torch
from wingtrace.sequence import cells, mixture
from wingtrace.sequence.layers import Layer, Stack, State
from wingtrace.sequence.options import NetworkOptions

_GAUSSIANS = 3
_CELL_VECTOR = 16


class MixtureNetwork(torch.nn.Module):
    def __init__(self, inputs: int, dimensions: int, options: NetworkOptions) -> None:
        super().__init__()
        self.steering, self.components = options.cells, options.components
        told = {"none": 0, "arrival": cells.FEATURES, "thesis": _CELL_VECTOR}[options.cells]
        self.first, self.dropout = Layer(inputs + told, options), torch.nn.Dropout(options.dropout)
        self.rest = Stack(options.width + told, options.layers - 1, options)
        top = options.width + told * (options.layers == 1)
        self.out = torch.nn.Linear(top, mixture.parameters(dimensions) * options.components)
        # The components start at many widths, from a drift's to a flight's.
        self.out.bias.data.view(-1, options.components)[1 + dimensions : 1 + 2 * dimensions] += (
            torch.arange(options.components) % 4
        )
        if told:
            self.window = torch.nn.Linear(options.width, 3 * _GAUSSIANS)
        if options.cells == "thesis":
            self.vectors = torch.nn.Embedding(cells.NO_CELL + 1, told, cells.NO_CELL)  # the one-hot vectors' weights
            self.window.bias.data[-_GAUSSIANS:] = -4

    def forward(
        self, inputs: torch.Tensor, route: torch.Tensor | None = None, states: list[State] | None = None
    ) -> tuple[torch.Tensor, list[State]]:
        """The mixtures, with time and case as one axis.

        `route` is `CellGrid.ahead` for each place or, for the thesis's window, each case's cells.
        """
        values, own = self.read(inputs, route, states[:2] if states else [])
        values, above = self.rest(values, states[len(own) :] if states else None)
        # The linear layer as a convolution, which PyTorch's CPU build does faster.
        output = torch.conv2d(values[:, :, None].permute(0, 3, 1, 2), self.out.weight[..., None, None], self.out.bias)
        return output.transpose(0, 1).reshape(-1, self.components, values[..., 0].numel()).contiguous(), own + above

    def read(
        self, inputs: torch.Tensor, route: torch.Tensor | None, states: list[State]
    ) -> tuple[torch.Tensor, list[State]]:
        """The first layer's outputs, and then what the window shows."""
        inputs, state = self.dropout(inputs), states[0] if states else None
        if self.steering == "none":
            outputs, state = self.first(inputs, state)
            return outputs, [state]
        if self.steering == "arrival":
            route = inputs.new_zeros(*inputs.shape[:2], cells.AHEAD, cells.FEATURES) if route is None else route
            outputs, state = self.first(torch.cat([inputs, route[:, :, 0]], dim=-1), state)
            weights, _ = self._weights(outputs, inputs.new_tensor(-1), cells.AHEAD)
            return torch.cat([outputs, (weights[..., None] * route).sum(dim=2)], dim=-1), [state]
        cases, steps = inputs.shape[1], []
        vectors = inputs.new_zeros(cases, 1, _CELL_VECTOR) if route is None else self.vectors(route)
        shown, offsets = states[1] if states else (vectors[None, :, 0], inputs.new_zeros(1, cases, _GAUSSIANS))
        for given in inputs.split(1):
            output, state = self.first(torch.cat([given, shown], dim=-1), state)
            weights, offsets = self._weights(output, offsets, vectors.shape[1])
            shown = (weights[..., None] * vectors).sum(dim=2)
            steps.append(torch.cat([output, shown], dim=-1))
        return torch.cat(steps), [state or (), (shown, offsets)]

    def _weights(self, outputs: torch.Tensor, offsets: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Eqs. 5.46 to 5.50."""
        importance, sharpness, advance = self.window(outputs).clamp(max=4).exp()[..., None].chunk(3, dim=-2)
        offsets = offsets[..., None] + advance
        apart = offsets - torch.arange(count, device=outputs.device)
        return (importance * (-sharpness * apart**2).exp()).sum(dim=-2), offsets[..., 0]


class EncoderDecoder(torch.nn.Module):
    def __init__(self, inputs: int, dimensions: int, options: NetworkOptions) -> None:
        super().__init__()
        self.conditional, self.dimensions = options.decoder == "conditional", dimensions
        self.predicts, self.reverse = options.kind == "predictor", options.kind == "autoencoder" and options.reverse
        self.length = options.ahead if self.predicts else options.span
        self.encoder = Stack(inputs, options.layers, options, options.cell == "bilstm")
        self.decoder = Stack(dimensions, options.layers, options.model_copy(update={"dropout": 0}))
        self.out = torch.nn.Linear(options.width, dimensions)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """The steps that follow or, from an autoencoder, those that it was given, in their own order."""
        states, last = self.encoder(inputs)[1], inputs[-1:, :, : self.dimensions] * self.predicts
        if self.conditional:
            made = []
            for _ in range(self.length):
                output, states = self.decoder(last, states)
                made.append(last := self.out(output))
            steps = torch.cat(made)
        else:
            steps = self.out(self.decoder(last.new_zeros(self.length, *last.shape[1:]), states)[0])
        return steps.flip(0) if self.reverse else steps


Network = MixtureNetwork | EncoderDecoder


def network_of(inputs: int, dimensions: int, options: NetworkOptions) -> Network:
    torch.manual_seed(options.seed)
    return (MixtureNetwork if options.kind == "mixture" else EncoderDecoder)(inputs, dimensions, options)

"""Stacks of recurrent layers. Sequences are shaped (time, case, feature)."""

from typing import Any

from wingtrace.learning import torch
from wingtrace.sequence.options import NetworkOptions

State = tuple[torch.Tensor, ...]
"""One layer's: its output and, for an LSTM, its cells. Each is shaped (1, case, cell)."""


class Peephole(torch.nn.Module):
    """An LSTM whose gates read its cells; the output gate reads the new ones (Ardakani's Eqs. 5.3 to 5.8)."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.given, self.recurrent = torch.nn.Linear(inputs, 4 * width), torch.nn.Linear(width, 4 * width, bias=False)
        self.peeps = torch.nn.Parameter(torch.zeros(3, width))
        self.given.bias.data[width : 2 * width] = 1

    def forward(self, inputs: torch.Tensor, state: State | None) -> tuple[torch.Tensor, State]:
        output, cells = (part[0] for part in state or [inputs.new_zeros(1, inputs.shape[1], self.peeps.shape[1])] * 2)
        outputs = []
        for given in self.given(inputs).unbind():
            admit, keep, new, show = (given + self.recurrent(output)).chunk(4, dim=1)
            cells = (keep + self.peeps[1] * cells).sigmoid() * cells + (
                admit + self.peeps[0] * cells
            ).sigmoid() * new.tanh()
            outputs.append(output := (show + self.peeps[2] * cells).sigmoid() * cells.tanh())
        return torch.stack(outputs), (output[None], cells[None])


class Layer(torch.nn.Module):
    def __init__(self, inputs: int, options: NetworkOptions) -> None:
        super().__init__()
        self.gru, width = options.cell == "gru", options.width
        self.cell: Any = (torch.nn.GRU if self.gru else Peephole if options.peepholes else torch.nn.LSTM)(inputs, width)
        if isinstance(self.cell, torch.nn.LSTM):
            self.cell.get_parameter("bias_hh_l0").data[width : 2 * width] = 1  # so that it starts by remembering

    def forward(self, inputs: torch.Tensor, state: State | None = None) -> tuple[torch.Tensor, State]:
        outputs, after = self.cell(inputs, state[0] if self.gru and state else state)
        return outputs, (after,) if self.gru else after


class Stack(torch.nn.Module):
    """With `both_ways`, each layer's output and state are the sums of a forward and a backward one's."""

    def __init__(self, inputs: int, count: int, options: NetworkOptions, both_ways: bool = False) -> None:
        super().__init__()
        sizes = [inputs, *[options.width] * count][:count]
        self.onward = torch.nn.ModuleList(Layer(size, options) for size in sizes)
        self.back = torch.nn.ModuleList(Layer(size, options) for size in sizes * both_ways)
        self.dropout = torch.nn.Dropout(options.dropout)

    def forward(self, values: torch.Tensor, states: list[State] | None = None) -> tuple[torch.Tensor, list[State]]:
        after = []
        for n, layer in enumerate(self.onward):
            given = self.dropout(values) if n in (0, len(self.onward) - 1) else values
            values, state = layer(given, states[n] if states else None)
            if self.back:
                reverse, other = self.back[n](given.flip(0))
                values, state = values + reverse.flip(0), tuple(map(torch.add, state, other, strict=True))
            after.append(state)
        return values, after

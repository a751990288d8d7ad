"""PyTorch, which only the `learn` extra installs, and what its users share."""

from wingtrace.errors import InputError
from wingtrace.saved_model import Arrays, unpacking

try:
    import torch
except ModuleNotFoundError as error:
    raise InputError("This needs PyTorch. Install it where Wingtrace runs: pip install torch") from error

__all__ = ["load_weights", "torch", "weights_of"]

# Its own threads spin while they wait, so two jobs on two cores crawl, and their number changes how sums are rounded.
# Work is shared among Python's threads instead.
torch.set_num_threads(1)


def weights_of(network: torch.nn.Module) -> Arrays:
    return {name: values.detach().cpu().numpy().copy() for name, values in network.state_dict().items()}


def load_weights(network: torch.nn.Module, arrays: Arrays) -> None:
    with unpacking():
        network.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})

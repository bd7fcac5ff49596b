"""Two ways around torch's overhead, which on networks this small is most of the time.

Neither changes the arithmetic: tests hold both to a stock model.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.policies import BasePolicy
from torch import nn
from torch.nn.utils import parameters_to_vector

Singles = NDArray[np.float32]


class Layers:
    """Torch layers run by numpy, on the weights that they have now."""

    def __init__(self, modules: Iterable[nn.Module]) -> None:
        self._linear: list[tuple[Singles, Singles]] = []
        self._activation: Any = None
        for module in modules:
            if isinstance(module, nn.Linear):
                self._linear.append((module.weight.data.numpy().T, module.bias.data.numpy()))
            else:
                self._activation = {nn.Tanh: np.tanh, nn.ReLU: _relu}[type(module)]

    def __call__(self, values: Singles) -> Singles:
        for depth, (weight, bias) in enumerate(self._linear):
            values = (self._activation(values) if depth else values).dot(weight)
            values += bias
        return values


def _relu(values: Singles) -> Singles:
    return np.maximum(values, 0)


class JoinedWeights(BasePolicy):
    """A policy whose weights can be parts of one tensor.

    Clearing the gradient, clipping it and the optimiser's step then take one call each, and not
    one for every weight and bias.
    """

    def __init__(self, *arguments: Any, join_weights: bool, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if join_weights:
            self._join()

    def _join(self) -> None:
        """Keep the optimiser that SB3 chose, and give it the one tensor."""
        stock: Any = self.optimizer
        self._parts = stock.param_groups[0]["params"]
        whole = parameters_to_vector(self._parts).detach().requires_grad_()
        options = stock.defaults | ({"fused": True} if "fused" in stock.defaults else {})
        self.optimizer = type(stock)([whole], **options)
        self._share_memory()

    def _share_memory(self) -> None:
        (whole,) = self.parameters()
        whole.grad = torch.zeros_like(whole)
        sizes = [part.numel() for part in self._parts]
        pieces = torch.split(whole.data, sizes), torch.split(whole.grad, sizes)
        for part, weights, gradient in zip(self._parts, *pieces, strict=True):
            part.data, part.grad = weights.view_as(part), gradient.view_as(part)
        # Torch's own would drop the gradient, and with it the link to the parts.
        self.optimizer.zero_grad = whole.grad.zero_  # type: ignore[method-assign,assignment]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In a copy, the parts have memory of their own."""
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        if hasattr(self, "_parts"):
            self._share_memory()

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        """What the optimiser moves, which is what SB3 clips."""
        if not hasattr(self, "optimizer"):
            return super().parameters(recurse)
        moved: list[nn.Parameter] = self.optimizer.param_groups[0]["params"]
        return iter(moved)

    def set_training_mode(self, mode: bool) -> None:
        """No layer here has modes, and walking through them all is slow."""

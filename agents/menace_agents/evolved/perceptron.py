"""A network of sigmoid units with one hidden layer, trained by back-propagation."""

import numpy as np

from menace_gym.arrays import Floats

MOMENTUM = 0.9
CLOSE_ENOUGH = 0.3
"""Training stops once every output is this near its target."""


class Perceptron:
    """The last row of each matrix holds the biases."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> None:
        self.first = rng.uniform(-0.5, 0.5, (inputs + 1, hidden))
        self.second = rng.uniform(-0.5, 0.5, (hidden + 1, outputs))

    def __call__(self, inputs: Floats) -> Floats:
        return fire(fire(inputs, self.first), self.second)

    def train(self, inputs: Floats, targets: Floats, rate: float, epochs: int) -> None:
        """Gradient descent on the cross-entropy of all the examples together."""
        speeds = np.zeros_like(self.first), np.zeros_like(self.second)
        for _ in range(epochs):
            hidden = fire(inputs, self.first)
            error = targets - fire(hidden, self.second)
            if np.abs(error).max(initial=0) < CLOSE_ENOUGH:
                return
            blame = error @ self.second[:-1].T * hidden * (1 - hidden)
            layers = (self.first, inputs, blame), (self.second, hidden, error)
            for (weights, below, delta), speed in zip(layers, speeds, strict=True):
                speed *= MOMENTUM
                speed[:-1] += below.T @ delta / len(inputs)
                speed[-1] += delta.mean(axis=0)
                weights += rate * speed


def fire(inputs: Floats, weights: Floats) -> Floats:
    """The logistic function, written with tanh so that it cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh((inputs @ weights[:-1] + weights[-1]) / 2))

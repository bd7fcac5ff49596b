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
        return sigmoid_layer(sigmoid_layer(inputs, self.first), self.second)

    def train(self, inputs: Floats, targets: Floats, rate: float, epochs: int) -> None:
        """Gradient descent on the cross-entropy of all the examples together."""
        velocities = np.zeros_like(self.first), np.zeros_like(self.second)
        for _ in range(epochs):
            hidden = sigmoid_layer(inputs, self.first)
            error = targets - sigmoid_layer(hidden, self.second)
            if np.abs(error).max(initial=0) < CLOSE_ENOUGH:
                return
            hidden_error = error @ self.second[:-1].T * hidden * (1 - hidden)
            layers = (self.first, inputs, hidden_error), (self.second, hidden, error)
            for (weights, below, delta), velocity in zip(layers, velocities, strict=True):
                velocity *= MOMENTUM
                velocity[:-1] += below.T @ delta / len(inputs)
                velocity[-1] += delta.mean(axis=0)
                weights += rate * velocity


def sigmoid_layer(inputs: Floats, weights: Floats) -> Floats:
    """A layer's outputs. The logistic function is written with tanh, so that it cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh((inputs @ weights[:-1] + weights[-1]) / 2))

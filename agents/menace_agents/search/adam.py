"""AdamW: Kingma and Ba's optimiser with decoupled weight decay, and AlphaZero's constants.

The Adam of `networks/` is torch's, which has other constants, clips the gradient, and has no decay.
"""

import numpy as np

from menace_agents.networks.lanes import Singles

BETA_1, BETA_2, EPSILON, WEIGHT_DECAY = 0.9, 0.99, 1e-3, 0.01


class Adam:
    def __init__(self, weights: Singles, learning_rate: float) -> None:
        self.weights, self.learning_rate = weights, learning_rate
        self.mean, self.square, self.steps = np.zeros_like(weights), np.zeros_like(weights), 0

    def step(self, gradient: Singles) -> None:
        """Change the weights in place."""
        self.steps += 1
        self.mean += (1 - BETA_1) * (gradient - self.mean)
        self.square += (1 - BETA_2) * (gradient**2 - self.square)
        # Rare patterns would decay into subnormal numbers, on which a processor is very slow.
        self.mean[np.abs(self.mean) < 1e-20] = 0
        np.maximum(self.square, 1e-20, out=self.square)
        mean, square = self.mean / (1 - BETA_1**self.steps), self.square / (1 - BETA_2**self.steps)
        direction = mean / (np.sqrt(square) + EPSILON) + WEIGHT_DECAY * self.weights
        self.weights -= self.learning_rate * direction

"""A multilayer perceptron from a position to a few numbers, and its gradient.

A `Network` is a plan and some room to work in. The weights lie elsewhere, in one flat array that
several networks can share, so that an optimiser's step is a single loop.

Some positions are entered together, and go through one layer after another, which keeps that layer
in the processor's cache. Most inputs are 0, and so are most ReLUs and most errors of the outputs.
Every product skips those.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

import numpy as np

from menace_agents.networks.algebra import (
    add_columns,
    add_products,
    affine,
    dot,
    padded,
    scale_by_dots,
    tanh,
    zeros,
)
from menace_agents.networks.compiling import entry, routine
from menace_agents.networks.lanes import (
    LANES,
    Block,
    Singles,
    as_matrix,
    at_least,
    exceeds,
    load,
    minus,
    repeat,
    store,
    times,
)
from menace_gym import Game
from menace_gym.arrays import Floats, Ints, Position, Positions
from menace_gym.jit import inlined, rule
from menace_gym.opponents.policies import PolicyError

DIVERGED = "The network has diverged: its numbers are no longer finite. Try a lower learning_rate."

ROOM = 32
"""How many positions go through a network together. It is at most `LANES`."""

INPUTS, OUTPUTS, ROWS, COLUMNS, START, END = range(6)
"""The columns of `Network.layers`."""


class Network(NamedTuple):
    layers: Ints
    """For each layer: its size, its matrix's shape, and where that and then its bias are kept.

    A hidden layer's matrix has a row for each input, and the last layer's has one for each output.
    So all rows are long. They are padded to whole blocks, with weights that stay 0.
    """
    relu: bool
    """Whether the hidden units are ReLUs, or else tanh."""
    features: Singles
    """`features[k, entry]` is an entry's kth input. Entries count as bytes, so -1 is 255."""
    units: Singles
    """`units[depth, i]` is for the ith position: the inputs at depth 0, and then hidden layers."""
    outputs: Singles
    """A row for each position."""
    errors: Singles
    """The loss's derivative by what each unit takes in."""
    output_errors: Singles
    """The same for the outputs. A learner adds to these, and `backward` sets them back to 0."""
    no_errors: Singles
    """Zeros, as many as the last layer has inputs."""
    column: Singles
    """Room for `add_products`."""


def make_network(
    game: Game, hidden: Sequence[int], outputs: int, relu: bool, start: int = 0
) -> Network:
    """A network for one-hot positions, whose weights will lie from `start` on."""
    entries = np.arange(game.low, game.high + 1)
    features = zeros(game.features.shape[1], 256)
    features[:, entries] = game.features[entries].T
    sizes = [len(game.start) * len(features), *hidden, outputs]
    layers = []
    for depth, (below, above) in enumerate(pairwise(sizes)):
        if depth == len(hidden):
            rows, columns = above, padded(below)
        else:
            rows = below if depth == 0 else padded(below)
            columns = padded(above)
        end = start + rows * columns + padded(above)
        layers.append((below, above, rows, columns, start, end))
        start = end
    widest = padded(max(sizes[:-1]))
    return Network(
        layers=np.array(layers),
        relu=relu,
        features=features,
        units=zeros(len(layers), ROOM, widest),
        outputs=zeros(ROOM, outputs),
        errors=zeros(len(layers), ROOM, widest),
        output_errors=zeros(ROOM, padded(outputs)),
        no_errors=zeros(padded(sizes[-2])),
        column=zeros(LANES),
    )


def end_of(network: Network) -> int:
    """One past the place of its last weight."""
    return int(network.layers[-1, END])


@rule
def layer(network: Network, weights: Singles, depth: int) -> tuple[Singles, Singles]:
    """A layer's matrix and bias, as views of the flat weights, or of their gradient."""
    plan = network.layers[depth]
    middle = plan[START] + plan[ROWS] * plan[COLUMNS]
    matrix = as_matrix(weights, plan[START], plan[ROWS], plan[COLUMNS])
    return matrix, as_matrix(weights, middle, 1, plan[END] - middle)[0]


def linear_layers(network: Network, weights: Singles) -> list[tuple[Singles, Singles]]:
    """Views of each layer as torch has it: a matrix with a row for each output, and a bias."""
    found = []
    for depth, plan in enumerate(network.layers):
        matrix, bias = np.split(weights[plan[START] : plan[END]], [plan[ROWS] * plan[COLUMNS]])
        matrix = matrix.reshape(plan[ROWS], plan[COLUMNS])
        by_output = matrix if depth == len(network.layers) - 1 else matrix.T
        found.append((by_output[: plan[OUTPUTS], : plan[INPUTS]], bias[: plan[OUTPUTS]]))
    return found


@rule
def enter(network: Network, i: int, position: Position) -> None:
    """Make a position the ith of those that go through the network next."""
    inputs, width = network.units[0, i], len(network.features)
    for k in range(width):
        for square in range(len(position)):
            byte = np.uint8(position[square])
            inputs[np.uint64(square * width + k)] = network.features[k, byte]


@routine
def forward(network: Network, weights: Singles, count: int) -> None:
    """Work out the `outputs` for the first so many positions."""
    forward_hidden(network, weights, count)
    for i in range(count):
        for k in range(network.outputs.shape[1]):
            network.outputs[i, k] = output(network, weights, i, k)


@routine
def forward_hidden(network: Network, weights: Singles, count: int) -> None:
    """Work out the `units` for the first so many positions."""
    for depth in range(len(network.layers) - 1):
        matrix, bias = layer(network, weights, depth)
        for i in range(count):
            below, above = network.units[depth, i], network.units[depth + 1, i]
            affine(above, bias, below, matrix)
            for start in range(0, len(bias), LANES):
                sums = load(above, start)
                store(above, start, at_least(sums, repeat(0)) if network.relu else tanh(sums))


@rule
def output(network: Network, weights: Singles, i: int, k: int) -> np.float32:
    """The kth output for the ith position, from its `units`."""
    last = len(network.layers) - 1
    matrix, bias = layer(network, weights, last)
    value: np.float32 = dot(matrix[k], network.units[last, i]) + bias[k]
    if not isfinite(value):
        raise PolicyError(DIVERGED)
    return value


@inlined
def forward_one(network: Network, weights: Singles, position: Position) -> None:
    """`forward` for one position, which gets the first row of the `outputs`."""
    enter(network, 0, position)
    forward(network, weights, 1)


@inlined
def forward_from(network: Network, weights: Singles, positions: Positions, first: int) -> int:
    """`forward` for as many positions as there is room for, from the `first`. Says how many."""
    count = min(len(positions) - first, ROOM)
    for i in range(count):
        enter(network, i, positions[first + i])
    forward(network, weights, count)
    return count


@entry
def forward_all(network: Network, weights: Singles, positions: Positions, outputs: Floats) -> None:
    """Write a row of outputs for each position."""
    for first in range(0, len(positions), ROOM):
        for i in range(forward_from(network, weights, positions, first)):
            for k in range(outputs.shape[1]):
                outputs[first + i, k] = network.outputs[i, k]


@routine
def backward(network: Network, weights: Singles, count: int, gradient: Singles) -> None:
    """Carry the `output_errors` of the latest `forward` back, and add to the gradient."""
    units, errors, last = network.units, network.errors, len(network.layers) - 1
    output_errors = network.output_errors[:count]
    matrix, _ = layer(network, weights, last)
    matrix_gradient, bias_gradient = layer(network, gradient, last)
    add_products(matrix_gradient, output_errors, units[last], network.column)
    add_columns(bias_gradient, output_errors)
    for i in range(count):
        affine(errors[last, i], network.no_errors, output_errors[i], matrix)
        for start in range(0, matrix.shape[1], LANES):
            slope = _slope(load(units[last, i], start), network.relu)
            store(errors[last, i], start, times(load(errors[last, i], start), slope))
        for start in range(0, len(bias_gradient), LANES):
            store(output_errors[i], start, repeat(0))

    for depth in range(last - 1, -1, -1):
        matrix, _ = layer(network, weights, depth)
        matrix_gradient, bias_gradient = layer(network, gradient, depth)
        add_products(matrix_gradient, units[depth, :count], errors[depth + 1], network.column)
        add_columns(bias_gradient, errors[depth + 1, :count])
        if depth > 0:
            for i in range(count):
                for start in range(0, len(matrix), LANES):
                    slope = _slope(load(units[depth, i], start), network.relu)
                    store(errors[depth, i], start, slope)
                scale_by_dots(errors[depth, i], matrix, errors[depth + 1, i])


@rule
def _slope(units: Block, relu: bool) -> Block:
    """The activation's derivative, from its result."""
    return exceeds(units, repeat(0)) if relu else minus(repeat(1), times(units, units))


def initialise_uniformly(network: Network, weights: Singles, rng: np.random.Generator) -> None:
    """torch's default: every weight and bias is within 1 / sqrt(the layer's inputs) of 0."""
    for matrix, bias in linear_layers(network, weights):
        bound = matrix.shape[1] ** -0.5
        matrix[:] = rng.uniform(-bound, bound, matrix.shape)
        bias[:] = rng.uniform(-bound, bound, bias.shape)


def initialise_orthogonally(
    network: Network, weights: Singles, last_gain: float, rng: np.random.Generator
) -> None:
    """Random orthogonal matrices, times a gain that is sqrt(2) in the hidden layers."""
    layers = linear_layers(network, weights)
    for depth, (matrix, _) in enumerate(layers, start=1):
        wide = matrix if matrix.shape[0] < matrix.shape[1] else matrix.T
        rows = rng.normal(size=wide.shape)
        _orthonormalise(rows)
        wide[:] = rows * (last_gain if depth == len(layers) else 2**0.5)


@entry
def _orthonormalise(rows: Floats) -> None:
    """Gram and Schmidt's method. It gives what torch takes from a QR decomposition."""
    for i in range(len(rows)):
        for j in range(i + 1):
            overlap = 0.0
            for k in range(rows.shape[1]):
                overlap += rows[i, k] * rows[j, k]
            for k in range(rows.shape[1]):
                if j < i:
                    rows[i, k] -= overlap * rows[j, k]
                else:
                    rows[i, k] /= overlap**0.5

"""The few sums that a network needs, on rows whose length is a whole number of blocks.

They use no BLAS, so no result depends on the number of threads or on the size of a batch.
"""

import numpy as np

from menace_agents.networks.compiling import routine
from menace_agents.networks.lanes import (
    LANES,
    Block,
    Singles,
    at_least,
    at_most,
    divide,
    load,
    lowest_bit,
    multiply_add,
    nonzero_bits,
    plus,
    repeat,
    store,
    times,
    total,
)
from menace_gym.jit import rule

CACHE_LINE = 64

TANH_LIMIT = 9.0
"""Beyond this, tanh is 1 in single precision."""
NUMERATOR = (1.34198249e-8, 2.06612646e-5, 3.4989962e-3, 0.133839804, 1.0)
DENOMINATOR = (7.80473057e-7, 3.29103858e-4, 2.58902068e-2, 0.467173019, 1.0)
"""tanh(x) / x as a ratio of polynomials in x². Its relative error is 2e-8, before rounding."""


def padded(length: int) -> int:
    """A length, rounded up to whole blocks."""
    return -(-length // LANES) * LANES


def zeros(*shape: int) -> Singles:
    """Zeros that start on a cache line, as a block is then twice as quick to read."""
    size = int(np.prod(shape))
    room = np.zeros(size + CACHE_LINE, np.float32)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[start : start + size].reshape(shape)


@rule
def tanh(x: Block) -> Block:
    x = at_most(at_least(x, repeat(-TANH_LIMIT)), repeat(TANH_LIMIT))
    square, numerator, denominator = times(x, x), repeat(NUMERATOR[0]), repeat(DENOMINATOR[0])
    for k in range(1, len(NUMERATOR)):
        numerator = multiply_add(numerator, square, repeat(NUMERATOR[k]))
        denominator = multiply_add(denominator, square, repeat(DENOMINATOR[k]))
    return divide(times(x, numerator), denominator)


@rule
def dot(left: Singles, right: Singles) -> float:
    """The dot product, over the length of `left`."""
    products = times(load(left, 0), load(right, 0))
    for block in range(1, len(left) // LANES):
        products = multiply_add(load(left, block * LANES), load(right, block * LANES), products)
    return total(products)


@rule
def affine(result: Singles, base: Singles, vector: Singles, matrix: Singles) -> None:
    """result = base + vector @ matrix, skipping the rows for which the vector is 0."""
    in_fours = len(base) - len(base) % (4 * LANES)
    for start in range(0, in_fours, 4 * LANES):
        _four_blocks(result, base, vector, matrix, start)
    for start in range(in_fours, len(base), LANES):
        _one_block(result, base, vector, matrix, start)


@rule
def _one_block(result: Singles, base: Singles, vector: Singles, matrix: Singles, at: int) -> None:
    sums = load(base, at)
    for first in range(0, len(matrix), LANES):
        bits = nonzero_bits(load(vector, first))
        while bits:
            row, bits = np.uint64(first + lowest_bit(bits)), bits & (bits - 1)
            sums = multiply_add(repeat(vector[row]), load(matrix[row], at), sums)
    store(result, at, sums)


@rule
def _four_blocks(result: Singles, base: Singles, vector: Singles, matrix: Singles, at: int) -> None:
    """Nearly twice as quick, as the processor works on the other sums while it waits for one."""
    a, b = load(base, at), load(base, at + LANES)
    c, d = load(base, at + 2 * LANES), load(base, at + 3 * LANES)
    for first in range(0, len(matrix), LANES):
        bits = nonzero_bits(load(vector, first))
        while bits:
            row, bits = np.uint64(first + lowest_bit(bits)), bits & (bits - 1)
            factor = repeat(vector[row])
            a = multiply_add(factor, load(matrix[row], at), a)
            b = multiply_add(factor, load(matrix[row], at + LANES), b)
            c = multiply_add(factor, load(matrix[row], at + 2 * LANES), c)
            d = multiply_add(factor, load(matrix[row], at + 3 * LANES), d)
    store(result, at, a)
    store(result, at + LANES, b)
    store(result, at + 2 * LANES, c)
    store(result, at + 3 * LANES, d)


@routine
def add_products(matrix: Singles, left: Singles, right: Singles, column: Singles) -> None:
    """matrix += left.T @ right. `column` is a block of room, for one column of `left`."""
    store(column, 0, repeat(0))
    for row in range(len(matrix)):
        for i in range(len(left)):
            column[i] = left[i, row]
        affine(matrix[row], matrix[row], column, right)


@rule
def add_columns(sums: Singles, matrix: Singles) -> None:
    """sums += the sum of each column."""
    for start in range(0, len(sums), LANES):
        block = load(sums, start)
        for row in range(len(matrix)):
            block = plus(block, load(matrix[row], start))
        store(sums, start, block)


@rule
def scale_by_dots(target: Singles, matrix: Singles, vector: Singles) -> None:
    """target *= matrix @ vector, skipping the rows for which the target is 0."""
    for first in range(0, len(matrix), LANES):
        bits = nonzero_bits(load(target, first))
        while bits:
            row, bits = np.uint64(first + lowest_bit(bits)), bits & (bits - 1)
            target[row] *= dot(matrix[row], vector)

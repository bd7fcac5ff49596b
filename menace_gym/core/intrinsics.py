"""Operations that a processor does in an instruction or two, and numba has no name for.

They run in compiled code only, and check no bounds.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from menace_gym.jit import rule

T = TypeVar("T")

WORD = 8
"""How many bytes `copy_word` copies."""
NARROW, WIDE = 9, 32
"""The commonest lengths of a row: a 3 × 3 board or its mask, and Quarto's mask."""


def with_usual_widths(function: Callable[..., T]) -> Callable[..., T]:
    """A rule of `(width, ...)` for rows of any length, with quicker copies for the usual ones.

    Code for a known length is twice as fast, yet a new length must cost no compilation.
    """
    plain = rule(function)

    @rule
    def any_width(width: int, *others: Any) -> T:
        if width == NARROW:
            return plain(NARROW, *others)
        if width == WIDE:
            return plain(WIDE, *others)
        return plain(width, *others)

    return any_width


@rule
def address(array: Any) -> Any:
    """Where an array's first byte is."""
    return np.int64(array.ctypes.data)


def _count(_: object, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


count: Callable[[int], int] = intrinsic(_count)
"""How many bits are set."""


def _bits_at(_: object, address: Any, length: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        return None
    n = length.literal_value

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = builder.load(_pointer(builder, args[0], n), align=1)
        marked = builder.icmp_unsigned("!=", loaded, ir.Constant(loaded.type, None))
        return builder.zext(builder.bitcast(marked, ir.IntType(n)), ir.IntType(64))

    return types.int64(types.int64, length), emit


bits_at: Callable[[int, int], int] = intrinsic(prefer_literal=True)(_bits_at)
"""`(address, constant length)`: those bytes as a number, with a bit for each that is not 0."""


def _copy_word(_: object, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = builder.load(_pointer(builder, args[1]), align=1)
        builder.store(word, _pointer(builder, args[0]), align=1)
        return args[0]

    return types.int64(types.int64, types.int64), emit


copy_word: Callable[[int, int], object] = intrinsic(_copy_word)
"""`(target, source)`: copy the bytes at one address to another."""


def _pointer(builder: Any, address: Any, length: int = WORD) -> Any:
    return builder.inttoptr(address, ir.VectorType(ir.IntType(8), length).as_pointer())

"""Operations that a processor does in an instruction or two, and numba has no name for.

They run in compiled code only, and check no bounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

WORD = 8
"""How many bytes `bits_at` reads, and `copy_word` copies."""


def _address(array: Any) -> Any:
    return np.int64(array.ctypes.data)


address: Callable[[Any], int] = register_jitable(forceinline=True)(_address)
"""Where an array's first byte is."""


def _count(_: object, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


count: Callable[[int], int] = intrinsic(_count)
"""How many bits are set."""


def _bits_at(_: object, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = builder.load(_pointer(builder, args[0]), align=1)
        marked = builder.icmp_unsigned("!=", word, ir.Constant(word.type, None))
        return builder.zext(builder.bitcast(marked, ir.IntType(WORD)), ir.IntType(64))

    return types.int64(types.int64), emit


bits_at: Callable[[int], int] = intrinsic(_bits_at)
"""The bytes at an address as a number, with a bit for each that is not 0."""


def _copy_word(_: object, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = builder.load(_pointer(builder, args[1]), align=1)
        builder.store(word, _pointer(builder, args[0]), align=1)
        return args[0]

    return types.int64(types.int64, types.int64), emit


copy_word: Callable[[int, int], object] = intrinsic(_copy_word)
"""`(target, source)`: copy the bytes at one address to another."""


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, ir.VectorType(ir.IntType(8), WORD).as_pointer())

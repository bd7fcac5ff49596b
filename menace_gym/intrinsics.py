"""Three operations that a processor does in an instruction or two, and numba has no name for.

They run in compiled code only, and check no bounds. A `width` must be a constant.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import raw_memcpy
from numba.extending import intrinsic


def _count(_: object, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


count: Callable[[int], int] = intrinsic(_count)
"""How many bits are set."""


def _bits_of(_: object, array: Any, row: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    n = width.literal_value

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(8), n)
        first = _row(context, builder, array, args[0], args[1], n)
        loaded = builder.load(builder.bitcast(first, lanes.as_pointer()), align=1)
        marked = builder.icmp_unsigned("!=", loaded, ir.Constant(lanes, None))
        return builder.zext(builder.bitcast(marked, ir.IntType(n)), ir.IntType(64))

    return types.int64(array, types.int64, width), emit


bits_of: Callable[[Any, int, int], int] = intrinsic(prefer_literal=True)(_bits_of)
"""`(masks, row, width)`: a row of up to 63 bytes as a number, with a bit for each that is set."""


def _copy_row(_: object, target: Any, i: Any, source: Any, j: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    n = width.literal_value

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = _row(context, builder, target, args[0], args[1], n)
        origin = _row(context, builder, source, args[2], args[3], n)
        raw_memcpy(builder, to, origin, ir.IntType(64)(n), 1)
        return context.get_dummy_value()

    return types.void(target, types.int64, source, types.int64, width), emit


copy_row: Callable[[Any, Any, Any, Any, int], None] = intrinsic(prefer_literal=True)(_copy_row)
"""`(target, i, source, j, width)`: `target[i] = source[j]`, for rows of `width` bytes."""


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any, width: int) -> Any:
    """The address of a row in a C-ordered array of bytes."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [builder.mul(row, row.type(width))])

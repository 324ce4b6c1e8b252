"""Short vectors of floats that numba compiles to the processor's SIMD instructions.

LLVM does not vectorise the simulator's scattered additions by itself. It does split a vector to fit
any processor. A vector's width is given by a tuple of that length, whose type numba knows when it
compiles. A mask is an integer with one bit per element.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

CHUNK = 16
WHOLE_CHUNK = (0,) * CHUNK


class SimdVector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"SimdVector({dtype}, {width})")


@register_model(SimdVector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: SimdVector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Callers pass run-time values; the function itself receives their types."""
    compiled: Callable[..., Any] = intrinsic(typer)
    return compiled


def _address(
    context: Any, builder: Any, array_type: Any, array: Any, at: Any, vector: SimdVector
) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), context.get_value_type(vector).as_pointer())


@_instruction
def load(_: Any, array: Any, at: Any, width: Any) -> Any:
    """The vector that starts at array[at]."""
    vector = SimdVector(array.dtype, len(width))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, array, args[0], args[1], vector)
        return builder.load(address, align=4, typ=context.get_value_type(vector))

    return vector(array, types.intp, width), generate


@_instruction
def load_counts(_: Any, array: Any, at: Any, like: Any) -> Any:
    """The small whole numbers that start at array[at], as a vector of the same kind as `like`."""
    narrow = SimdVector(array.dtype, like.width)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, array, args[0], args[1], narrow)
        counts = builder.load(address, align=1, typ=context.get_value_type(narrow))
        return builder.sitofp(counts, context.get_value_type(like))

    return like(array, types.intp, like), generate


@_instruction
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], vector), align=4)

    return types.void(array, types.intp, vector), generate


@_instruction
def filled(_: Any, value: Any, like: Any) -> Any:
    """A vector of the same kind as `like`, with `value` in every element."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        blank = ir.Constant(context.get_value_type(like), None)
        first = builder.insert_element(blank, args[0], ir.IntType(32)(0))
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), like.width), None)
        return builder.shuffle_vector(first, blank, everywhere)

    return like(like.dtype, like), generate


@_instruction
def at_least(_: Any, left: Any, right: Any) -> Any:
    """The mask of left >= right."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *args), ir.IntType(left.width))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, right), generate


@_instruction
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bits = builder.trunc(args[0], ir.IntType(chosen.width))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), chosen.width))
        return builder.select(flags, args[1], args[2])

    return chosen(types.int64, chosen, otherwise), generate


@_instruction
def larger(_: Any, left: Any, right: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return left(left, right), generate


@_instruction
def square_root(_: Any, vector: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind, name = args[0].type, f"llvm.sqrt.v{vector.width}f{vector.dtype.bitwidth}"
        function = get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(function, args)

    return vector(vector), generate


@_instruction
def lowest_bit(_: Any, mask: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@_instruction
def bit_count(_: Any, mask: Any) -> Any:
    return mask(mask), lambda _, builder, __, args: builder.ctpop(args[0])


def _define(operation: Any, instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, SimdVector) and left == right else None

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, SimdVector, SimdVector)(
        lambda _, builder, __, args: getattr(builder, instruction)(*args)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

"""A vector of `LANES` floats for compiled code, held in the processor's registers.

It has + − * /, `min`, `max` and comparisons, lane by lane, and a number beside it stands for all lanes.
Left to vectorise a loop itself, the compiler keeps sums in memory, checks arrays for overlap, adds a loop for
the remainder, and takes long over it. Here arrays are `padded` instead, since no index is checked.
"""

import math
import operator
import platform
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import config, extending, types
from numba.core import cgutils

from .._jit import compiled

LANES = 16
Vector = Any
# Whether four vectors fit in the registers with room to spare. It changes the speed, never a result.
_IS_X86 = platform.machine() in ("x86_64", "AMD64") and not cast(Any, config).CPU_NAME
ROOMY = _IS_X86 and binding.get_host_cpu_features().get("avx512f", False)

_FLOATS, _WORDS, _FLAGS = (ir.VectorType(t, LANES) for t in (ir.DoubleType(), ir.IntType(64), ir.IntType(1)))
_TAG = (1 << 16) - 1
_numba: Any = extending  # its type hints count the typing context as an argument of each call


class _Lanes(types.Type):
    pass


_VECTOR, _MASK = _Lanes("vector"), _Lanes("mask")


@_numba.register_model(_Lanes)
class _Model(_numba.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _VECTOR else _FLAGS)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(order))(order))


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), [0] * LANES)


@_numba.lower_cast(types.Number, _Lanes)
def _spread(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    return _repeat(builder, context.cast(builder, value, kind, types.float64))


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered(sign, a, b)


def _pick(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _overload(function: Any, operand: _Lanes, result: _Lanes, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = zip(args, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, value, kind, operand) for value, kind in both))

    _numba.type_callable(function)(lambda context: lambda a, b: result if operand in (a, b) else None)
    for kinds in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        _numba.lower_builtin(function, *kinds)(lower)


for _name, _emit in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    for _form in _name, "i" + _name:
        _overload(getattr(operator, _form), _VECTOR, _VECTOR, getattr(ir.IRBuilder, _emit))
for _test, _choice, _sign in (operator.lt, min, "<"), (operator.gt, max, ">"):
    _overload(_test, _VECTOR, _MASK, partial(_compare, _sign))
    _overload(_choice, _VECTOR, _VECTOR, partial(_pick, _sign))
_overload(operator.and_, _MASK, _MASK, ir.IRBuilder.and_)


def load(array: np.ndarray, *index: Any) -> Vector:
    """The vector that starts at `array[index]`."""


def store(vector: Vector, array: np.ndarray, *index: Any) -> None:
    """Write a vector, or one number to all lanes, from `array[index]` on."""


_numba.type_callable(load)(lambda context: lambda array, i, j=None, k=None: _VECTOR)
_numba.type_callable(store)(lambda context: lambda vector, array, i, j=None, k=None: types.void)


def _address(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, args[0])
    index = [context.cast(builder, i, kind, types.intp) for i, kind in zip(args[1:], kinds[1:], strict=True)]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kinds[0], array, index), _FLOATS.as_pointer()
    )


@_numba.lower_builtin(load, types.Array, types.VarArg(types.Integer))
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature.args, args), align=8)


@_numba.lower_builtin(store, types.Any, types.Array, types.VarArg(types.Integer))
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.cast(builder, args[0], signature.args[0], _VECTOR)
    builder.store(vector, _address(context, builder, signature.args[1:], args[1:]), align=8)
    return context.get_dummy_value()


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for compiled code out of one that emits its instructions."""

    def define(emit: Callable[..., Any]) -> Any:
        typed = signature, lambda context, builder, _, args: emit(builder, *args)
        by_count = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
        return _numba.intrinsic(by_count[len(signature.args) - 1])

    return define


def _fold(combine: Callable[..., Any], builder: Any, vector: Any) -> Any:
    """Halves are combined, so every processor rounds alike."""
    while (half := vector.type.count // 2) > 0:
        vector = combine(builder, *(_shuffle(builder, vector, list(range(k, k + half))) for k in (0, half)))
    return builder.extract_element(vector, ir.IntType(32)(0))


total, smallest, largest = (
    _instruction(types.float64(_VECTOR))(partial(_fold, combine))
    for combine in (ir.IRBuilder.fadd, partial(_pick, "<"), partial(_pick, ">"))
)
spread = _instruction(_VECTOR(_VECTOR))(lambda builder, vector: vector)
where = _instruction(_VECTOR(_MASK, _VECTOR, _VECTOR))(ir.IRBuilder.select)


@_instruction(_MASK(types.int64))
def first_lanes(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _WORDS(list(range(LANES))), _repeat(builder, count))


@_instruction(types.int64(_MASK))
def bits(builder: Any, mask: Any) -> Any:
    """A bit for each lane."""
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))


@_instruction(_VECTOR(_VECTOR, types.int64))
def tagged(builder: Any, vector: Any, first: Any) -> Any:
    """The lanes with `first`, `first` + 1 … in their last 16 bits, so that a maximum tells where it is.

    Those bits are lost, so measure the values from somewhere near the winner.
    """
    kept = builder.and_(builder.bitcast(vector, _WORDS), _WORDS([~_TAG] * LANES))
    places = builder.add(_repeat(builder, first), _WORDS(list(range(LANES))))
    return builder.bitcast(builder.or_(kept, places), _FLOATS)


@compiled(forceinline=True)
def winner(best: Vector, n: int) -> int:
    """The place of the largest `tagged` lane. It is below n, whatever the values were."""
    return min(int(np.float64(largest(best)).view(np.int64)) & _TAG, n - 1)


@_instruction(_VECTOR(_VECTOR))
def _as_exponent(builder: Any, vector: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(vector, _WORDS), _WORDS([52] * LANES)), _FLOATS)


_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
_ROUNDER = 2.0**52 + 1023  # adding it leaves a whole number, and its biased exponent, in the last bits


@compiled(fastmath={"contract"}, forceinline=True)
def power_of_two(x: Vector) -> Vector:
    """2ˣ for x ≤ 0."""
    x = min(max(x, -300.0), 0.0)
    whole = x + _ROUNDER
    rest, value = x - (whole - _ROUNDER), spread(_SERIES[0])
    for term in _SERIES[1:]:
        value = value * rest + term
    return value * _as_exponent(whole)


@compiled(fastmath={"contract"}, forceinline=True)
def squared_gaps(A: np.ndarray, s: int, i: int, B: np.ndarray, t: int, j: int, depth: int) -> Vector:
    """‖A[s, :depth, i] − B[t, :depth, j : j + LANES]‖², from the differences, so that nothing cancels."""
    sums = spread(0.0)
    for k in range(depth):
        gaps = load(B, t, k, j) - A[np.uint64(s), k, np.uint64(i)]
        sums += gaps * gaps
    return sums


@compiled(forceinline=True)
def padded(n: int) -> int:
    """n rounded up to whole vectors."""
    return (n + LANES - 1) & -LANES


@compiled(forceinline=True)
def on_a_line(room: np.ndarray) -> np.ndarray:
    """All but 8 of some 8-byte items, starting on a cache line, so that a vector touches as few as it can."""
    start = -np.int64(room.ctypes.data) % 64 // 8
    return room[start : start + len(room) - 8]


@compiled
def aligned(size: int) -> np.ndarray:
    """Empty floats `on_a_line`."""
    return on_a_line(np.empty(size + 8))

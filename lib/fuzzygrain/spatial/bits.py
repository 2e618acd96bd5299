"""Sets of rows held as bits."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._jit import compiled
from .vectors import on_a_line

WORDS = 16  # in one set of `keep_between`
_intrinsic: Any = intrinsic  # its type hints count the typing context as an argument of each call


def empty_sets(count: int, words: int) -> np.ndarray:
    """Room for `count` sets, starting on a cache line."""
    return on_a_line.py_func(np.empty(count * words + 8, np.int64)).reshape(count, words)


@_intrinsic
def popcount(typing: Any, word: Any) -> Any:
    """The number of bits set in a 64-bit word. For compiled code only."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@compiled(forceinline=True)
def lowest_bit(word: int) -> int:
    """The place of the lowest bit that is set."""
    return popcount((word & -word) - 1)


@_intrinsic
def keep_between(typing: Any, kept: Any, i: Any, sets: Any, a: Any, b: Any) -> Any:
    """`kept[i] &= sets[a] ^ sets[b]`, given the arrays' `ctypes`.

    Numba would do so short a loop word by word, which takes half as long again.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def words(array: Any, row: Any) -> list[Any]:
            first = builder.gep(array, [builder.mul(row, row.type(WORDS))])
            return [builder.gep(first, [row.type(w)]) for w in range(WORDS)]

        def vector(places: list[Any]) -> Any:  # the compiler merges these loads into one
            value = ir.VectorType(ir.IntType(64), WORDS)(ir.Undefined)
            for w, place in enumerate(places):
                value = builder.insert_element(value, builder.load(place), ir.IntType(32)(w))
            return value

        kept, i, sets, a, b = args
        between = builder.xor(vector(words(sets, a)), vector(words(sets, b)))
        result = builder.and_(vector(words(kept, i)), between)
        for w, place in enumerate(words(kept, i)):
            builder.store(builder.extract_element(result, ir.IntType(32)(w)), place)

    array = types.CPointer(types.int64)
    return types.void(array, types.int64, array, types.int64, types.int64), emit


@_intrinsic
def keep_and_count(typing: Any, kept: Any, i: Any, sets: Any, j: Any) -> Any:
    """`kept[i] &= sets[j]` on sets of four words, given the arrays' `ctypes`. Returns the rows left."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(64), 4)

        def place(array: Any, row: Any) -> Any:
            return builder.gep(builder.bitcast(array, vector.as_pointer()), [row])

        def call(name: str, result: Any, value: Any) -> Any:
            kind = ir.FunctionType(result, [vector])
            return builder.call(builder.module.declare_intrinsic(f"llvm.{name}.v4i64", fnty=kind), [value])

        target, source = place(*args[:2]), place(*args[2:])
        left = builder.and_(builder.load(target, align=8), builder.load(source, align=8))
        builder.store(left, target, align=8)
        return call("vector.reduce.add", vector.element, call("ctpop", vector, left))

    array = types.CPointer(types.int64)
    return types.int64(array, types.int64, array, types.int64), emit

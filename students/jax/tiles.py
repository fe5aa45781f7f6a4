"""A matrix product whose right factor is put in order once and used many times. XLA and BLAS do that at every call."""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ued.core.kernels import inner

# A tile of the product is eight registers, which keeps two multipliers busy. Its shape changes no result.
ROWS, COLUMNS = 4, 32 if binding.get_host_cpu_features().get("avx512f") else 16


def in_strips(matrix: np.ndarray) -> np.ndarray:
    """[strip, row, column], each strip being `COLUMNS` wide."""
    return np.ascontiguousarray(matrix.reshape(len(matrix), -1, COLUMNS).swapaxes(0, 1))


@intrinsic
def _multiply_tile(typing_context: Any, left: Any, strip: Any, product: Any, row: Any, column: Any) -> Any:
    vector = ir.VectorType(ir.FloatType(), COLUMNS)
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), COLUMNS), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[:3], arguments[:3], strict=True)
        left, strip, product = (context.make_array(kind)(context, builder, each) for kind, each in arrays)
        first_row, first_column = arguments[3:]
        rows = [builder.add(first_row, first_row.type(offset)) for offset in range(ROWS)]

        def address(array: Any, row: Any, column: Any) -> Any:
            width = builder.extract_value(array.shape, 1)
            return builder.gep(array.data, [builder.add(builder.mul(row, width), column)])

        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, builder.extract_value(strip.shape, 0)) as loop:
            start = builder.gep(strip.data, [builder.mul(loop.index, loop.index.type(COLUMNS))])
            weights = builder.load(builder.bitcast(start, vector.as_pointer()), align=4)
            for row, total in zip(rows, totals, strict=True):
                value = builder.load(address(left, row, loop.index))
                in_first_lane = builder.insert_element(vector(None), value, cgutils.int32_t(0))
                in_every_lane = builder.shuffle_vector(in_first_lane, in_first_lane, everywhere)
                term = builder.fmul(in_every_lane, weights, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for row, total in zip(rows, totals, strict=True):
            target = builder.bitcast(address(product, row, first_column), vector.as_pointer())
            builder.store(builder.load(total), target, align=4)

    return types.void(left, strip, product, types.int64, types.int64), generate


@inner()
def multiply(left: np.ndarray, strips: np.ndarray, product: np.ndarray) -> None:
    """Writes `left @ right` to `product`. All are contiguous, and `left` has a multiple of `ROWS` rows."""
    for strip in range(len(strips)):
        for row in range(0, len(left), ROWS):
            _multiply_tile(left, strips[strip], product, row, strip * COLUMNS)

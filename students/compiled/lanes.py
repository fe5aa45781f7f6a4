"""A weighted sum of a matrix's rows that stays in the processor's registers, which numba's own loops do not."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _adder_of(lanes: int) -> Any:
    """It adds `inputs[row] * matrix[row]` to `outputs` for each of `rows`, in `lanes` columns from `first`."""
    vector = ir.VectorType(ir.FloatType(), lanes)
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[:-1], arguments[:-1], strict=True)
        matrix, inputs, rows, outputs = (context.make_array(kind)(context, builder, each) for kind, each in arrays)
        first, width = arguments[-1], builder.extract_value(matrix.shape, 1)

        def lanes_at(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(lanes_at(outputs, first), align=4))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), width.type)
            value = builder.load(builder.gep(inputs.data, [row]))
            in_first_lane = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            in_every_lane = builder.shuffle_vector(in_first_lane, in_first_lane, everywhere)
            weights = builder.load(lanes_at(matrix, builder.add(builder.mul(row, width), first)), align=4)
            product = builder.fmul(in_every_lane, weights, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), lanes_at(outputs, first), align=4)

    @intrinsic
    def add_rows(typing_context: Any, matrix: Any, inputs: Any, rows: Any, outputs: Any, first: Any) -> Any:
        floats = types.float32[::1]
        return types.void(types.float32[:, ::1], floats, types.uint32[::1], floats, types.int64), generate

    return add_rows


add_rows_by_64, add_rows_by_32, add_rows_by_1 = map(_adder_of, (64, 32, 1))

"""What a layer's step is written with. Most inputs are zero, and their rows of a matrix are never read."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from ued.core.kernels import inner

FLOATS = types.float32[::1]
_ZERO = np.float32(0)


def _on_the_stack(kind: Any) -> Any:
    @intrinsic
    def allocate(typing_context: Any, size: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            array = context.make_array(kind)(context, builder)
            data = builder.alloca(context.get_data_type(kind.dtype), size=arguments[0])
            data.align = 64
            item = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
            populate_array(array, data=data, shape=[arguments[0]], strides=[item], itemsize=item, meminfo=None)
            return array._getvalue()

        return kind(types.intp), generate

    return allocate


scratch = _on_the_stack(FLOATS)  # of a size: numbers to work in, not cleared, that last until the function returns
_indices = _on_the_stack(types.uint32[::1])


def _adder_of(lanes: int) -> Any:
    """It adds `inputs[row] * matrix[row]` to `outputs` for each of `rows`, in `lanes` columns from `first`.

    The sums stay in the processor's registers, which in numba's own loops they do not.
    """
    vector = ir.VectorType(ir.FloatType(), lanes)
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[:-1], arguments[:-1], strict=True)
        matrix, inputs, rows, outputs = (context.make_array(kind)(context, builder, each) for kind, each in arrays)
        first, width = arguments[-1], outputs.nitems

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
        return types.void(FLOATS, FLOATS, types.uint32[::1], FLOATS, types.int64), generate

    return add_rows


_add_rows_by_64, _add_rows_by_32, _add_rows_by_1 = map(_adder_of, (64, 32, 1))


@inner()
def copy_into(target: Any, source: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inner()
def linear(weights: Any, inputs: Any, outputs: Any) -> int:
    """Apply the `Linear` that `weights` begin with. Returns its size, which is where the next begins."""
    used = _indices(len(inputs))
    count = first = 0
    for row in range(len(inputs)):
        used[count] = row
        count += inputs[row] != 0
    size = (len(inputs) + 1) * len(outputs)
    copy_into(outputs, weights[size - len(outputs) : size])
    while first + 64 <= len(outputs):
        _add_rows_by_64(weights, inputs, used[:count], outputs, first)
        first += 64
    if first + 32 <= len(outputs):
        _add_rows_by_32(weights, inputs, used[:count], outputs, first)
        first += 32
    for column in range(first, len(outputs)):
        _add_rows_by_1(weights, inputs, used[:count], outputs, column)
    return size


@inner()
def rectify(values: Any) -> None:
    for index in range(len(values)):
        values[index] = max(values[index], _ZERO)


@intrinsic
def call_step(typing_context: Any, address: Any, weights: Any, inputs: Any, memory: Any, outputs: Any) -> Any:
    """A layer's step is called by its address, so no list of layers makes the game compile again."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(types.none), [each.type for each in arguments[1:]])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.void(types.int64, FLOATS, FLOATS, FLOATS, FLOATS), generate

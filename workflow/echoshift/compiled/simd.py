"""Packs of eight numbers for numba, so that kernels are vectorised by construction.

LLVM does not vectorise a loop over a dozen complex streams by itself. A pack is one LLVM vector of
16 floats, which it maps to whatever SIMD registers the processor has. A complex pack interleaves
real and imaginary parts, as in memory. A real pack holds each number twice, so that multiplying
the two kinds is one instruction. Scalars broadcast, and comparisons give 0 or 1.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload_attribute,
    register_model,
    type_callable,
)

LANES = 8
_FLOATS = range(2 * LANES)
_INDEX = ir.IntType(32)


class Pack(types.Type):  # type: ignore[misc]
    def __init__(self, real: Any, is_complex: bool) -> None:
        self.real = real
        self.is_complex = is_complex
        super().__init__(f"Pack({real}, complex={is_complex})")


@register_model(Pack)
class _PackModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pack: Pack) -> None:
        element = manager.lookup(pack.real).get_value_type()
        super().__init__(manager, pack, ir.VectorType(element, len(_FLOATS)))


def _shuffle(builder: Any, a: Any, order: Iterable[int]) -> Any:
    indices = list(order)
    mask = ir.Constant(ir.VectorType(_INDEX, len(indices)), indices)
    return builder.shuffle_vector(a, a, mask)


def _times_i(builder: Any, value: Any) -> Any:
    swapped = _shuffle(builder, value, (i ^ 1 for i in _FLOATS))
    return builder.fmul(swapped, ir.Constant(value.type, [-1.0, 1.0] * LANES))


def _is_complex(kind: Any) -> bool:
    return kind.is_complex if isinstance(kind, Pack) else isinstance(kind, types.Complex)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, pack: Pack) -> Any:
    if isinstance(kind, Pack):
        return value
    if _is_complex(kind):
        number = context.make_complex(builder, kind, value)
        parts, kind = (number.real, number.imag), kind.underlying_float
    else:
        parts = (value, value)
    vector = ir.Constant(context.get_value_type(pack), ir.Undefined)
    for lane, part in enumerate(parts):
        part = context.cast(builder, part, kind, pack.real)
        vector = builder.insert_element(vector, part, _INDEX(lane))
    return _shuffle(builder, vector, (i % 2 for i in _FLOATS))


def _complex_product(builder: Any, a: Any, b: Any) -> Any:
    real = _shuffle(builder, a, (i & ~1 for i in _FLOATS))
    imaginary = _shuffle(builder, a, (i | 1 for i in _FLOATS))
    return builder.fadd(builder.fmul(real, b), builder.fmul(imaginary, _times_i(builder, b)))


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(symbol, a, b), a.type)


def _define(
    function: Any,
    emit: Callable[[Any, Any, Any], Any],
    allowed: Callable[[bool, bool], bool],
    emit_complex: Callable[[Any, Any, Any], Any] | None = None,
) -> None:
    """Teach numba a binary function. `allowed` is told which of its operands are complex."""

    def result(left: Any, right: Any) -> Pack | None:
        packs = [kind for kind in (left, right) if isinstance(kind, Pack)]
        if not packs or not allowed(_is_complex(left), _is_complex(right)):
            return None
        return Pack(packs[0].real, _is_complex(left) or _is_complex(right))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (
            _broadcast(context, builder, value, kind, signature.return_type)
            for value, kind in zip(values, signature.args, strict=True)
        )
        both_complex = all(map(_is_complex, signature.args))
        return (emit_complex if both_complex and emit_complex else emit)(builder, a, b)

    type_callable(function)(lambda context: result)
    for scalar in (types.Number, types.Boolean):
        lower_builtin(function, Pack, scalar)(lower)
        lower_builtin(function, scalar, Pack)(lower)
    lower_builtin(function, Pack, Pack)(lower)


def _both_real(left: bool, right: bool) -> bool:
    return not (left or right)


_define(operator.add, ir.IRBuilder.fadd, operator.eq)
_define(operator.sub, ir.IRBuilder.fsub, operator.eq)
_define(operator.mul, ir.IRBuilder.fmul, lambda left, right: True, _complex_product)
_define(operator.truediv, ir.IRBuilder.fdiv, lambda left, right: not right)
_define(operator.eq, _comparison("=="), _both_real)
_define(operator.gt, _comparison(">"), _both_real)
_define(operator.le, _comparison("<="), _both_real)

type_callable(operator.neg)(lambda context: lambda a: a if isinstance(a, Pack) else None)
lower_builtin(operator.neg, Pack)(lambda context, builder, _, values: builder.fneg(values[0]))


def _unary(emit: Callable[[Any, Any], Any], is_complex: bool) -> Any:
    def typer(typing_context: Any, pack: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, values[0])

        return Pack(pack.real, is_complex)(pack), lower

    return intrinsic(typer)


def _conjugate(builder: Any, value: Any) -> Any:
    return builder.fmul(value, ir.Constant(value.type, [1.0, -1.0] * LANES))


times_i = _unary(_times_i, is_complex=True)
conjugate = _unary(_conjugate, is_complex=True)
backwards = _unary(lambda builder, a: _shuffle(builder, a, (i ^ 14 for i in _FLOATS)), True)
as_floats = _unary(lambda builder, value: value, is_complex=False)  # 16 unrelated real numbers.
_real = _unary(lambda builder, a: _shuffle(builder, a, (i & ~1 for i in _FLOATS)), False)
_imag = _unary(lambda builder, a: _shuffle(builder, a, (i | 1 for i in _FLOATS)), False)
overload_attribute(Pack, "real")(lambda pack: lambda pack: _real(pack))
overload_attribute(Pack, "imag")(lambda pack: lambda pack: _imag(pack))


def element_pointer(context: Any, builder: Any, signature: Any, values: Any, first: int = 0) -> Any:
    """The address of a flat index into an array, which are arguments `first` and `first + 1`."""
    array = context.make_array(signature.args[first])(context, builder, values[first])
    return builder.gep(array.data, [values[first + 1]])


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """Eight numbers of a contiguous array, from a flat index. Bounds are not checked."""
    is_complex = _is_complex(array.dtype)
    pack = Pack(array.dtype.underlying_float if is_complex else array.dtype, is_complex)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(pack)
        stored = vector if is_complex else ir.VectorType(vector.element, LANES)
        pointer = element_pointer(context, builder, signature, values)
        value = builder.load(builder.bitcast(pointer, stored.as_pointer()), align=4)
        return value if is_complex else _shuffle(builder, value, (i // 2 for i in _FLOATS))

    return pack(array, types.intp), lower


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a pack, or a scalar eight times, at a flat index of a contiguous complex array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pack = Pack(array.dtype.underlying_float, True)
        vector = _broadcast(context, builder, values[2], signature.args[2], pack)
        pointer = element_pointer(context, builder, signature, values)
        builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=4)

    return types.void(array, types.intp, types.unliteral(value)), lower


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start moving the cache line at a flat index into the second-level cache."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        pointer = element_pointer(context, builder, signature, values)
        arguments = [builder.bitcast(pointer, cgutils.voidptr_t), _INDEX(0), _INDEX(2), _INDEX(1)]
        builder.call(function, arguments)

    return types.void(array, types.intp), lower


@intrinsic
def larger(typing_context: Any, a: Any, b: Any) -> Any:
    """The larger of two real packs, float by float."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return a(a, b), lower


@intrinsic
def lane(typing_context: Any, pack: Any, index: Any) -> Any:
    """One of a pack's 16 floats."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return pack.real(pack, types.intp), lower

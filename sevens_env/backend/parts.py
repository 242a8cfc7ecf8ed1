"""One rule made of a list of parts to write, since a compiled loop cannot go over functions."""

from collections.abc import Callable, Sequence
from typing import Any

from numba import types

from sevens_env.backend.compiling import fused

Rule = Callable[..., Any]


def part_writer(locate: Rule, parts: Sequence[tuple[tuple[int, ...], Rule, Rule]]) -> Rule:
    """For parts that are ``(key, value, write)``. A part that `locate` puts below 0 is skipped."""

    def write_parts(source: Any, offsets: Any, out: Any) -> None:
        for key, value, write in parts:
            if (at := locate(source, offsets, *key)) >= 0:
                write(source, out, at, value(source))

    @fused(write_parts, types.none)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def call(function: Rule, *typed: tuple[Any, Any]) -> tuple[Any, Any]:
            kinds, values = zip(*typed, strict=True)
            kind = context.typing_context.resolve_value_type(function)
            found = kind.get_call_type(context.typing_context, kinds, {})
            return found.return_type, context.get_function(kind, found)(builder, values)

        source, offsets, out = zip(signature.args, arguments, strict=True)
        for key, value, write in parts:
            numbers = [(types.int64, context.get_constant(types.int64, n)) for n in key]
            at = call(locate, source, offsets, *numbers)
            with builder.if_then(builder.icmp_signed(">=", at[1], at[1].type(0))):
                call(write, source, out, at, call(value, source))
        return context.get_dummy_value()

    return write_parts

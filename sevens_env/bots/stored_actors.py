"""Finding the actor in a bot file that ``sevens train`` made."""

import functools
from collections import defaultdict
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.compiled_actor import CompiledActor

_FIRST_LAYER = b"patterns.0.weight"
# ONNX's numbers for the fields of a model, a graph, a node, an attribute and a tensor. The package
# that knows them by name takes a second to import, and would follow a tensor into another file.
_GRAPH = 7
_NODE, _INITIALIZER = 1, 5
_INPUT, _OUTPUT, _OPERATION, _ATTRIBUTE = 1, 2, 4, 5
_TENSOR = 5
_SHAPE, _TYPE, _NAME, _BYTES = 1, 2, 8, 9
_DTYPES = {1: "<f4", 6: "<i4"}


def _fields(message: bytes) -> dict[int, list[Any]]:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    found = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):
        found[field.field_number].append(field.data)
    return found


def _array(tensor: dict[int, list[Any]]) -> Array:
    return np.frombuffer(tensor[_BYTES][0], _DTYPES[tensor[_TYPE][0]]).reshape(tensor[_SHAPE])


def stored_arrays(data: bytes) -> tuple[dict[str, Array], dict[str, Array]]:
    """An actor's parameters by their names in torch, and its constants.

    Any other network raises ``LookupError`` or ``ValueError``, or lacks some.
    """
    graph, weights, nameless, places = _fields(_fields(data)[_GRAPH][0]), {}, {}, {}
    for tensor in map(_fields, graph[_INITIALIZER]):
        # The exporter transposes the one layer that has no bias, and drops its name.
        if (name := tensor[_NAME][0].decode()).startswith("onnx::MatMul"):
            weights["moves.weight"] = _array(tensor).T
        else:
            weights[name.removeprefix("network.")] = _array(tensor)
    for node in map(_fields, graph[_NODE]):
        operation, inputs = node[_OPERATION][0], node[_INPUT]
        if operation == b"Constant":
            nameless[node[_OUTPUT][0]] = node[_ATTRIBUTE][0]
        elif operation == b"Gather" and inputs[0] in nameless:
            places["of_code"] = inputs[0]
        elif operation == b"Gemm" and inputs[1].endswith(_FIRST_LAYER):
            places["features"] = inputs[0]
        elif operation == b"MatMul":
            places["to_actions"] = inputs[1]
    tensors = {name: _fields(nameless[place])[_TENSOR][0] for name, place in places.items()}
    return weights, {name: _array(_fields(tensor)) for name, tensor in tensors.items()}


def stored_actor(data: bytes) -> CompiledActor | None:
    """What the file's arrays make, if they make an actor. Its graph may still do something else."""
    return _stored_actor(data) if _FIRST_LAYER in data else None


@functools.lru_cache(maxsize=16)
def _stored_actor(data: bytes) -> CompiledActor | None:
    try:
        weights, constants = stored_arrays(data)
        hidden = constants["features"] @ weights["patterns.0.weight"].T + weights["patterns.0.bias"]
        encoded = np.maximum(hidden, 0) @ weights["patterns.2.weight"].T
        encoded += weights["patterns.2.bias"]
        return CompiledActor(weights, encoded, constants["of_code"], constants["to_actions"])
    except (LookupError, TypeError, ValueError):
        return None

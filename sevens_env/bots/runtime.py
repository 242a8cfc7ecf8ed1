"""Running a bot file's network in onnxruntime."""

import math
import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.backend import Array, in_threads
from sevens_env.engine.limits import thread_limit

INPUT, OUTPUT = "observations", "scores"
MEMORY, NEW_MEMORY = "memory", "new_memory"
# A larger batch runs in pieces, whose activations stay in the processor's cache.
_ROWS_AT_ONCE = 512


class OnnxNetwork:
    """The network in an ONNX file's bytes. Several threads may use it at once."""

    def __init__(self, data: bytes) -> None:
        self._session = _session(data)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        shapes = {given.name: given.shape for given in self._session.get_inputs()}
        self.memory_size = int(shapes[MEMORY][1]) if MEMORY in shapes else 0
        self._per_thread = threading.local()

    def run(self, observations: Array) -> Array:
        """`scores` in one plain call."""
        return self._session.run([OUTPUT], {INPUT: observations})[0]  # type: ignore[no-any-return]

    def scores(self, observations: Array) -> Array:
        """[N, A] the output for [N, F] int8 observations."""
        size = len(observations)
        if size == 1 and isinstance(observations, np.ndarray):
            return self._for_one_game(observations)
        if size <= _ROWS_AT_ONCE:
            return self.run(observations)
        return np.concatenate(_in_pieces(self.run, observations))

    def step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        """The scores and the new memory, for a network with memory."""
        if len(observations) <= _ROWS_AT_ONCE:
            return self._step(observations, memory)
        scores, memories = zip(*_in_pieces(self._step, observations, memory), strict=True)
        return np.concatenate(scores), np.concatenate(memories)

    def _step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        inputs = {INPUT: observations, MEMORY: memory}
        scores, memory = self._session.run([OUTPUT, NEW_MEMORY], inputs)
        return scores, memory

    def _for_one_game(self, observations: Array) -> Array:
        """Through arrays that stay bound to the session, which saves a third of the time."""
        bound = getattr(self._per_thread, "bound", None)
        if bound is None:
            bound = self._per_thread.bound = self._bind(np.array(observations, order="C"))
        binding, seen, scores = bound
        if observations.shape != seen.shape or observations.dtype != seen.dtype:
            return self.run(observations)  # which says what is wrong with them
        seen[...] = observations
        self._session.run_with_iobinding(binding)
        return scores.copy()

    def _bind(self, seen: Array) -> tuple[Any, Array, Array]:
        binding, scores = self._session.io_binding(), np.array(self.run(seen))
        binding.bind_input(INPUT, "cpu", 0, seen.dtype, seen.shape, seen.ctypes.data)
        binding.bind_output(OUTPUT, "cpu", 0, scores.dtype, scores.shape, scores.ctypes.data)
        return binding, seen, scores


def _in_pieces(run: Callable[..., Any], *arrays: Array) -> list[Any]:
    # The pieces are the same on any number of threads, and so are a network's roundings.
    starts = range(0, len(arrays[0]), _ROWS_AT_ONCE)
    pieces = [[array[at : at + _ROWS_AT_ONCE] for array in arrays] for at in starts]
    per_thread = math.ceil(len(pieces) / thread_limit.get())
    shares = [pieces[at : at + per_thread] for at in range(0, len(pieces), per_thread)]
    results = in_threads(lambda share: [run(*piece) for piece in share], shares)
    return [result for share in results for result in share]


def _session(data: bytes) -> Any:
    # Without this, importing onnxruntime starts a thread that reports usage to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Its own pool of threads would spin between moves, and would not survive a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # ONNX lets a tensor name another file to read. Nothing can lie inside the null device.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return onnxruntime.InferenceSession(
        data, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )

"""Bot files: one ``.onnx`` network that says inside what it was made for."""

import functools
import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from sevens_env.backend import CAN_COMPILE, Array
from sevens_env.bots.cell_sums import cell_sums
from sevens_env.bots.compiled_actor import CompiledNetwork
from sevens_env.bots.coverage import Tables, checked_tables, covers
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.runtime import INPUT, MEMORY, NEW_MEMORY, OUTPUT, OnnxNetwork
from sevens_env.bots.stored_actors import stored_actor
from sevens_env.bots.summaries import SUMMARY_VERSION, summariser
from sevens_env.bots.trial_games import same_scores, trial_games
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import PLAIN, layout
from sevens_env.engine.observation.schema import OBSERVATION_VERSION
from sevens_env.rules import Rules
from sevens_env.support import printable

FORMAT_VERSION = 2
METADATA_KEY = "sevens_env"
# How ONNX encodes a metadata entry with this key, up to its value of 64 characters.
_CHECKSUM_ENTRY = b"\x72\x55\x0a\x11sevens_env_sha256\x12\x40"
KEPT_AT = "kept_at_step"
"""In the recipe of a file that a run of ``sevens train`` wrote."""
MAX_BYTES = 256 << 20
_MAKE_ONE = "`sevens train` and `sevens export` make bot files."


def metadata_text(
    rules: Rules,
    recipe: Any,
    seed: int | None,
    *,
    observation: str = PLAIN,
    tables: Tables | None = None,
) -> str:
    """What a bot file holds under `METADATA_KEY`. With `tables`, its network reads summaries."""
    return json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "rules": {"game": rules.game, **rules.options},
            "observation": observation,
            "observation_version": OBSERVATION_VERSION,
            "recipe": recipe,
            "seed": seed,
        }
        | ({} if tables is None else {"tables": tables, "summary_version": SUMMARY_VERSION})
    )


def with_checksum(model: bytes) -> bytes:
    """An ONNX model's bytes, ended by one more metadata entry: their SHA-256."""
    return model + _CHECKSUM_ENTRY + hashlib.sha256(model).hexdigest().encode()


class FileAgent(NetworkAgent):
    """The bot in the bytes of a bot file, which it refuses unless they were made for `rules`.

    With ``None`` it takes the file's own. ``metadata`` is the file's description of itself, and
    ``sha256`` the digest of its bytes.

    It can be pickled, deep-copied and used after a fork. It shares a large batch between the cores,
    up to the environment's ``threads`` or else ``NUMBA_NUM_THREADS``.
    """

    def __init__(self, data: bytes, rules: Rules | None, name: str, sample: bool = False) -> None:
        _check_size(len(data), name)
        has_checksum = _verified(data, name)
        self.data, self.sha256 = data, hashlib.sha256(data).hexdigest()
        try:
            self._network = OnnxNetwork(data)
            text = self._network.metadata.get(METADATA_KEY)
        except ImportError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise ValueError(
                f"{name} is damaged, or is not a self-contained ONNX file. {_MAKE_ONE}"
                f" ({error!s:.200})"
            ) from None
        if text is None:
            raise ValueError(f"{name} is an ONNX file but not a bot file. {_MAKE_ONE}")
        self.metadata = _checked_metadata(text, rules, name, has_checksum)
        network = self._network.memory_size, self.metadata.get("observation", PLAIN)
        super().__init__(rules or Rules(**self.metadata["rules"]), name, sample, *network)
        self._summarise = summariser(self.rules) if "summary_version" in self.metadata else None
        self._check_network()

    def _check_network(self) -> None:
        size, actions, kind = self._layout.size, self.rules.num_actions, "int8"
        if self._summarise:
            size, kind = self._summarise.size, "float32"
        problem = (
            f"{self.name} is damaged: its network must turn {kind} {INPUT} [N, {size}] into"
            f" float32 {OUTPUT} [N, {actions}]."
        )
        for games in (1, 2):
            try:
                blank = np.zeros((games, self.memory_size), np.float32)
                scores, memory = map(np.asarray, self._step(np.zeros((games, size), kind), blank))
            except Exception as error:
                raise ValueError(f"{problem} ({error!s:.200})") from None
            if scores.shape != (games, actions) or scores.dtype != np.float32:
                raise ValueError(f"{problem} It gives {scores.dtype} {list(scores.shape)}.")
            if (memory.shape, memory.dtype) != (blank.shape, blank.dtype):
                raise ValueError(f"{problem} Its {NEW_MEMORY} must be shaped as its {MEMORY} is.")

    def scores(self, observations: Array) -> Array:
        """[N, A] the network's output for [N, F] int8 observations."""
        self._require_no_memory()
        if may_compile.get() and (compiled := self._compiled):
            return compiled.scores(observations)
        return self.graph_scores(observations)

    def graph_scores(self, observations: Array) -> Array:
        """`scores` from onnxruntime, whatever the network."""
        summarise = self._summarise
        return self._network.scores(summarise(observations) if summarise else observations)

    @property
    def compiled_network(self) -> CompiledNetwork | None:
        """What gives its `scores`, if ``sevens train`` made it and no subclass has a say."""
        is_ours = getattr(self.scores, "__func__", None) is FileAgent.scores
        return self._compiled if is_ours else None

    @functools.cached_property
    def _compiled(self) -> CompiledNetwork | None:
        recipe = self.metadata.get("recipe")
        is_a_runs = isinstance(recipe, dict) and KEPT_AT in recipe and self.observation == PLAIN
        if not (CAN_COMPILE and is_a_runs and (actor := stored_actor(self.data))):
            return None
        network = CompiledNetwork(self._summarise or cell_sums(self.rules), actor)
        fits = actor.reads(network.reader) and actor.num_actions == self.rules.num_actions
        return network if fits and not self.memory_size and self._is_the_graph(network) else None

    def _is_the_graph(self, network: CompiledNetwork) -> bool:
        observations = np.concatenate(trial_games(self.rules)[0])
        return same_scores(network.scores(observations), self.graph_scores(observations))

    def step(self, observations: Array, memory: Array) -> tuple[Array, Array]:
        """The network's scores, and its new memory."""
        summarise = self._summarise
        return self._step(summarise(observations) if summarise else observations, memory)

    def _step(self, inputs: Array, memory: Array) -> tuple[Array, Array]:
        if not self.memory_size:
            return self._network.run(inputs), memory
        return self._network.step(inputs, memory)

    def __reduce__(self) -> tuple[Any, ...]:
        # A session does not pickle, so a copy builds its own from the bytes.
        return type(self), (self.data, self.rules, self.name, self.sample)

    def __repr__(self) -> str:
        return f"FileAgent({self.name!r}, {self.rules!r})"


def load_bot_file(
    path: str | os.PathLike[str], rules: Rules | None = None, *, sample: bool = False
) -> FileAgent:
    """The bot in a ``.onnx`` file. Loading runs no code of the file's, and reads no other file."""
    name = os.fspath(path)
    if not os.path.isfile(name):
        raise FileNotFoundError(f"There is no bot file {name!r:.200}. {_MAKE_ONE}")
    _check_size(os.path.getsize(name), printable(name))
    return FileAgent(Path(name).read_bytes(), rules, printable(name), sample)


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{name} is larger than a bot file may be, {MAX_BYTES >> 20} MiB.")


def _verified(data: bytes, name: str) -> bool:
    """Whether the file has a checksum. A wrong one is refused before onnxruntime reads a byte."""
    model, found, _ = data.rpartition(_CHECKSUM_ENTRY)
    if found and with_checksum(model) != data:
        raise ValueError(f"{name} is damaged, or was edited: it does not match its checksum.")
    return bool(found)


def _checked_metadata(
    text: str, rules: Rules | None, name: str, has_checksum: bool
) -> dict[str, Any]:
    try:
        metadata: dict[str, Any] = json.loads(text)
        version = metadata["format_version"]
        if known := version in range(1, FORMAT_VERSION + 1):
            # An option that the game has gained since takes its default.
            made_for, sees = Rules(**metadata["rules"]), metadata["observation_version"]
            layout(made_for, observation=metadata.get("observation", PLAIN))
            tables = checked_tables(made_for, metadata["tables"]) if "tables" in metadata else {}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"{name} has damaged metadata ({type(error).__name__}: {error!s:.200}). {_MAKE_ONE}"
        ) from None
    if not known:
        raise ValueError(
            f"{name} has format version {version!r:.20}, but this release of sevens-env reads"
            f" format versions 1 to {FORMAT_VERSION}."
        )
    if version > 1 and not has_checksum:
        raise ValueError(f"{name} is damaged, or was edited: its checksum is missing.")
    if rules is not None and not covers(made_for, tables, rules):
        others = "".join(f", with {option} in {values}" for option, values in tables.items())
        raise ValueError(f"{name} was made for {made_for}{others}, not for {rules}.")
    if (summary := metadata.get("summary_version", SUMMARY_VERSION)) != SUMMARY_VERSION:
        raise ValueError(
            f"{name} was made for summary version {summary!r:.20}, but this release of sevens-env"
            f" gives summary version {SUMMARY_VERSION}."
        )
    if sees != OBSERVATION_VERSION:
        raise ValueError(
            f"{name} was made for observation version {sees!r:.20}, but this release of sevens-env"
            f" gives observation version {OBSERVATION_VERSION}."
        )
    return metadata

"""`export`: a torch network or an SB3 model as a bot file."""

import io
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.files import METADATA_KEY, FileAgent, metadata_text, with_checksum
from sevens_env.bots.runtime import INPUT, MEMORY, NEW_MEMORY, OUTPUT
from sevens_env.bots.trial_games import same_scores, trial_games
from sevens_env.cards import is_whole_number
from sevens_env.engine.observation.layout import PLAIN, layout, with_scores
from sevens_env.engine.rules.match import MATCH, rules_and_match_options
from sevens_env.rules import Rules
from sevens_env.support import atomic_path, exit_is_an_error, require_extra, user_path

require_extra("train", "torch", "onnx", "onnxscript")

import onnx  # noqa: E402
import torch  # noqa: E402

from sevens_env.bots.torch_networks import Scorer, uncompiled  # noqa: E402

# The oldest onnxruntime that we admit reads these.
_OPSET, _IR_VERSION = 18, 10


@exit_is_an_error("While it was being exported, a network")
def export(
    module: Any,
    rules: Rules | str,
    path: str | os.PathLike[str],
    *,
    observation: str | None = None,
    recipe: Any = None,
    seed: int | None = None,
    **options: Any,
) -> Path:
    """Write a bot file, once it has given the same scores as torch, and return its path.

    It needs the ``train`` extra. A copy of the network is exported on the CPU, in evaluation mode
    and without ``torch.compile``. The scores are compared over successive moves of real games, and
    the file appears whole or not at all.

    A network that would play differently as a bot is refused, here and as an opponent:

    - A module that keeps a state in an attribute, mixes the games of a batch or draws random
      numbers. Make its scores depend on its arguments alone.
    - An SB3 policy whose ``predict``, ``forward`` or distribution does more than its layers, such
      as adding a prior. Put that in a layer, such as ``action_net``.
    - An SB3 model that learned from rescaled observations. Give ``VecNormalize``
      ``norm_obs=False``. SB3's ``load(env=...)`` erases the proof of that, so a model that had
      ``VecNormalize`` is then refused unless it is given it again. A DQN keeps no sign of it, so
      load one without ``env=``.

    The state of a module with memory is a tensor, an LSTM's pair, or any tuple, list or dict of
    tensors, each with the games along one axis. A game's first state is ``None``, which must stand
    for zeros, as in torch's own layers. For any other start, give the module a method
    ``initial_state(n)``. The bot is called once at each of its own turns, forced ones included.

    A bot that takes a match's scores is refused in a single game of ``joker``. One made for
    ``joker`` plays the match too, without the scores.

    Args:
        module: An SB3 model, or a torch module that turns float observations [N, F] into scores:
            [N, A], or [N, 9] for arm actions. One with memory takes its state too, and returns
            ``(scores, new state)``. It is left as it is.
        rules: The rules that the bot plays: `Rules`, a game's name, or "match".
        path: The file, whose name ends in ``.onnx``. An existing one is replaced.
        observation: The kind that the network takes, as for `layout`. ``None`` is the one that
            an SB3 model's space or a module's attribute ``observation`` shows, or else what the
            game's environment gives by default.
        recipe: How it was trained, as anything that JSON can hold.
        seed: The seed of its training.
        options: The game's options, such as ``players=3``.
    """
    for_match, rules = rules == MATCH, rules_and_match_options(rules, options, ())[0]
    if not os.fspath(path).lower().endswith(".onnx"):
        raise ValueError(f"A bot file's name ends in .onnx, and {os.fspath(path)!r} does not.")
    if seed is not None and not is_whole_number(seed):
        raise TypeError(f"seed must be a whole number or None, not {seed!r:.60}.")
    scorer = _scorer(module, rules, observation, for_match)
    kind, seed = scorer.observation, None if seed is None else int(seed)
    try:
        metadata = metadata_text(rules, recipe, seed, observation=kind)
    except TypeError as error:
        raise TypeError(f"recipe must be something that JSON can hold. {error}.") from None
    moves = trial_games(rules, kind)[0]
    observations, memory = np.concatenate(moves), np.concatenate(scorer.trial(moves)[1])

    def checked_file(dynamo: bool) -> bytes:
        data = finished(converted(scorer, observations[:2], memory[:2], dynamo), metadata)
        _compare(scorer, FileAgent(data, rules, "The exported network"), observations, memory)
        return data

    # Tracing takes a fraction of a second. Dynamo takes many, but knows more operations.
    try:
        data = checked_file(dynamo=False)
    except Exception:
        data = checked_file(dynamo=True)
    final = user_path(path)
    with atomic_path(final) as partial:
        partial.write_bytes(data)
    return final


def _scorer(module: Any, rules: Rules, observation: str | None, for_match: bool) -> Scorer:
    if observation is None and isinstance(own := getattr(module, "observation", None), str):
        kind = layout(rules, observation=own).kind
    else:
        kind = layout(rules, observation=PLAIN if observation is None else observation).kind
        kind = with_scores(kind) if for_match else kind
    # An SB3 policy can only exist once SB3 is imported, and importing it takes seconds.
    sb3 = sys.modules.get("stable_baselines3.common.policies")
    # A module of the user's that holds a policy has a `forward` of its own, which is what plays.
    policy = module if isinstance(module, torch.nn.Module) else getattr(module, "policy", None)
    if sb3 and isinstance(uncompiled(policy), sb3.BasePolicy):
        from sevens_env.bots.sb3 import sb3_scorer

        scorer = sb3_scorer(module, rules)
        if observation is not None and scorer.observation != kind:
            raise ValueError(
                f"This model takes the kind of observation {scorer.observation!r}, not {kind!r}."
            )
        return scorer
    if not isinstance(module, torch.nn.Module):
        raise TypeError(f"export takes a torch.nn.Module or an SB3 model, not {module!r:.60}.")
    if isinstance(module, torch.jit.ScriptModule):
        raise TypeError("export takes the torch.nn.Module itself, not its TorchScript.")
    return Scorer(module, rules, kind)


def converted(
    scorer: torch.nn.Module, observations: Array, memory: Array, dynamo: bool
) -> onnx.ModelProto:
    """The module as ONNX, for any number of rows like these. A memory may have no columns."""
    used = 2 if memory.size else 1
    inputs = (torch.from_numpy(observations), torch.from_numpy(memory))[:used]
    given, returned = [INPUT, MEMORY][:used], [OUTPUT, NEW_MEMORY][:used]
    common: dict[str, Any] = {"input_names": given, "output_names": returned, "verbose": False}
    common |= {"opset_version": _OPSET, "dynamo": dynamo}
    # Both exporters warn of their own futures, and of risks that the comparison then tests.
    with warnings.catch_warnings(action="ignore"):
        if not dynamo:
            buffer: Any = io.BytesIO()
            axes = {name: {0: "games"} for name in given + returned}
            with scorer.register_forward_pre_hook(_silence_exporter):
                torch.onnx.export(scorer, inputs, buffer, dynamic_axes=axes, **common)
            return onnx.load_from_string(buffer.getvalue())
        try:
            program: Any = torch.onnx.export(
                scorer, inputs, dynamic_shapes=[{0: "games"}] * used, **common
            )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise ValueError(f"torch cannot turn this network into ONNX: {cause}") from error
    model: onnx.ModelProto = program.model_proto
    return model


def _silence_exporter(*_: Any) -> None:
    """Whatever `verbose` says, it starts by turning on a log, to which a failure prints a graph."""
    torch._C._jit_set_onnx_log_enabled(False)


def finished(model: onnx.ModelProto, metadata: str) -> bytes:
    """The bytes of the bot file."""
    _clear_notes(model)
    model.ir_version = min(model.ir_version, _IR_VERSION)
    model.metadata_props.add(key=METADATA_KEY, value=metadata)
    return with_checksum(model.SerializeToString())


def _clear_notes(message: Any) -> None:
    """Drop the exporter's notes at every depth: its stack traces name this machine's paths."""
    for field, value in message.ListFields():
        if field.name in ("doc_string", "metadata_props"):
            message.ClearField(field.name)
        elif field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                _clear_notes(part)


def _compare(scorer: Scorer, bot: FileAgent, observations: Array, memory: Array) -> None:
    for batch in (slice(None), slice(-1, None)):
        given = observations[batch], memory[batch]
        if not all(map(same_scores, bot.step(*given), scorer.step(*given))):
            raise ValueError(
                "The exported network's scores differ from torch's, so no bot file was written."
                " A network must not branch in Python on its input."
            )

"""The network of ``sevens train``, as one compiled loop over games.

It is so small that onnxruntime and torch spend their time between its layers, and not in them.
`training.networks.Actor` is what learns, and explains the layers. Tests hold the two alike.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sevens_env.backend import Array, Kernel, rule
from sevens_env.backend.lanes import (
    LANES,
    at_least,
    copy_floats,
    in_lanes,
    lanes,
    put_lanes,
    scratch,
    spread,
    sum_of,
)
from sevens_env.bots.arm_codes import NUM_ARMS
from sevens_env.bots.readers import Reader, run_costly

ARM_SHARE = 0.25
"""The weight of each arm in what the trunk reads."""
WIDEST_ARM, WIDEST_LAYER = 2048, 16_384
"""Anything wider might not fit on a thread's stack."""
_ROWS = 4  # that `_layer` does at once, so that it reads each weight once for them all


class CompiledActor:
    """A frozen copy of an actor. Arrays that do not fit together raise ``ValueError``.

    Args:
        weights: The actor's parameters, by their names in torch.
        encoded: [patterns, arm_width] each pattern's encoding.
        of_code: Each code's pattern.
        to_actions: [scores, A], 1 where a score is part of an action's.
    """

    def __init__(
        self, weights: Mapping[str, Array], encoded: Array, of_code: Array, to_actions: Array
    ) -> None:
        def dense(*names: str) -> Array:
            """[inputs + 1, outputs]: layers side by side, above their biases."""
            rows = []
            for name in names:
                weight = weights[f"{name}.weight"]
                rows.append(np.c_[weight, weights.get(f"{name}.bias", np.zeros(len(weight)))])
            return np.concatenate(rows).T

        marks, first, second, moves = map(dense, ("marks", "trunk.0", "trunk.2", "moves"))
        heads, arm_width, num_moves = dense("wanted", "passing"), marks.shape[1], moves.shape[1]
        self._size = NUM_ARMS * len(marks) + len(first) - 1 - arm_width
        # The kernel checks no length. Each layer has a row for each input, and one for its bias.
        if not (
            encoded.shape[1] == len(moves) - 1 == heads.shape[1] - 1 == arm_width <= WIDEST_ARM
            and arm_width < len(first) <= WIDEST_LAYER
            and len(second) - 1 == first.shape[1] <= WIDEST_LAYER
            and len(heads) - 1 == second.shape[1] <= WIDEST_LAYER
            and len(to_actions) - 1 == NUM_ARMS * num_moves <= WIDEST_LAYER
            and 0 <= of_code.min() <= of_code.max() < len(encoded)
        ):
            raise ValueError("These arrays are not those of one actor.")
        to_actions = np.r_[to_actions, np.zeros_like(to_actions[:1])]
        layers = encoded, marks, first, second, heads, moves[:-1].T, to_actions
        self.layers = np.array(of_code, np.int64).ravel(), arm_width, *map(in_lanes, layers)
        self.num_actions = to_actions.shape[1]
        self._num_marks, self._num_codes = len(marks) - 1, of_code.size

    def reads(self, reader: Reader) -> bool:
        """Whether it takes all that this reader can give."""
        fits = (reader.size, reader.num_marks) == (self._size, self._num_marks)
        return fits and reader.num_codes <= self._num_codes

    def scores(self, inputs: Array) -> Array:
        """[N, A] logits, for what a reader gave."""
        if inputs.shape[1] != self._size:
            raise ValueError(f"This actor reads {self._size} cells, not {inputs.shape[1]}.")
        out = np.empty((len(inputs), self.num_actions), np.float32)
        if run_costly(score, len(out), *self.layers, inputs, out):
            raise ValueError("This is no observation: it shows a card in several places at once.")
        return out


class CompiledNetwork(NamedTuple):
    """An actor at one table."""

    reader: Reader
    actor: CompiledActor

    def scores(self, observations: Array) -> Array:
        """[N, A] logits for [N, F] int8 observations."""
        return self.actor.scores(self.reader(observations))


@rule
def _layer(inputs: tuple[Array, ...], weights: Array, least: float, out: Array, row: int) -> None:
    """Write ``max(least, inputs @ weights + bias)`` for four inputs, from this row on."""
    (for_a, for_b, for_c, for_d), count, floor = inputs, len(weights) - 1, spread(least)
    for column in range(0, weights.shape[1], LANES):
        a = b = c = d = lanes(weights[count], column)
        for at in range(count):
            weight = lanes(weights[at], column)
            a, b = a + spread(for_a[at]) * weight, b + spread(for_b[at]) * weight
            c, d = c + spread(for_c[at]) * weight, d + spread(for_d[at]) * weight
        put_lanes(out[row], column, at_least(a, floor))
        put_lanes(out[row + 1], column, at_least(b, floor))
        put_lanes(out[row + 2], column, at_least(c, floor))
        put_lanes(out[row + 3], column, at_least(d, floor))


@rule
def _four(matrix: Array, row: int) -> tuple[Array, ...]:
    return matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]


@Kernel
def score(
    start: int,
    stop: int,
    of_code: Array,
    arm_width: int,
    encoded: Array,
    marks: Array,
    first: Array,
    second: Array,
    heads: Array,
    moves: Array,
    to_actions: Array,
    inputs: Array,
    out: Array,
) -> int:
    """Four games at a time. It counts the arms whose code no observation has."""
    num_marks, width, faults = len(marks) - 1, encoded.shape[1], 0
    arms = scratch(_ROWS * NUM_ARMS, width, np.float32)
    joined = scratch(_ROWS, len(first) + LANES, np.float32)
    hidden = scratch(_ROWS, first.shape[1], np.float32)
    context = scratch(_ROWS, second.shape[1], np.float32)
    wanted = scratch(_ROWS, heads.shape[1], np.float32)
    looked_for = scratch(1, width, np.float32)[0]
    scores = scratch(_ROWS, len(to_actions), np.float32)
    by_action = scratch(_ROWS, to_actions.shape[1], np.float32)
    for begin in range(start, stop, _ROWS):
        games = min(_ROWS, stop - begin)
        for game in range(games):
            row, own = inputs[begin + game], NUM_ARMS * game
            for arm in range(0, NUM_ARMS, _ROWS):
                marked = row[NUM_ARMS + num_marks * arm :]
                four = marked, marked[num_marks:], marked[2 * num_marks :], marked[3 * num_marks :]
                _layer(four, marks, -np.inf, arms, own + arm)
            for column in range(0, width, LANES):
                total = spread(0)
                for arm in range(NUM_ARMS):
                    is_code = 0 <= row[arm] < len(of_code)
                    faults += not is_code
                    pattern = of_code[int(row[arm]) if is_code else 0]
                    both = lanes(encoded[pattern], column) + lanes(arms[own + arm], column)
                    both = at_least(both, spread(0))
                    put_lanes(arms[own + arm], column, both)
                    total = total + both
                put_lanes(joined[game], column, total * spread(ARM_SHARE))
            numbers = row[NUM_ARMS * (1 + num_marks) :]
            copy_floats(numbers, joined[game, arm_width:], len(numbers))
        _layer(_four(joined, 0), first, 0.0, hidden, 0)
        _layer(_four(hidden, 0), second, 0.0, context, 0)
        _layer(_four(context, 0), heads, -np.inf, wanted, 0)
        for game in range(games):
            scores[game, 0] = wanted[game, arm_width]  # the pass
            for move in range(len(moves)):
                for column in range(0, width, LANES):
                    both = lanes(wanted[game], column) * lanes(moves[move], column)
                    put_lanes(looked_for, column, both)
                for arm in range(NUM_ARMS):
                    total, found = spread(0), arms[NUM_ARMS * game + arm]
                    for column in range(0, width, LANES):
                        total = total + lanes(found, column) * lanes(looked_for, column)
                    scores[game, 1 + len(moves) * arm + move] = sum_of(total)
        _layer(_four(scores, 0), to_actions, -np.inf, by_action, 0)
        for game in range(games):
            copy_floats(by_action[game], out[begin + game], out.shape[1])
    return faults

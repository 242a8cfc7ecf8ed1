"""The mask that follows from an observation."""

import numpy as np

from sevens_env.backend import Array
from sevens_env.engine import kernels
from sevens_env.engine.description import describe
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import layout
from sevens_env.rules import Rules


def mask_for(rules: Rules, observation: Array) -> Array:
    """[A] the mover's mask, from its own observation."""
    described = describe(rules)
    state = described.words, np.zeros((1, described.row_width), np.int64)
    mask, seat = np.empty((1, rules.num_actions), np.int8), np.zeros(1, np.int64)
    kernels.read.run(1, *state, layout(rules).words, observation[None], seat, jit=may_compile.get())
    kernels.masks.run(1, *state, mask, jit=may_compile.get())
    return mask.ravel()

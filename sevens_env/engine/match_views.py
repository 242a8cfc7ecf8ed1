"""Letting whatever reads a round's observations read a match's too."""

from sevens_env.backend import Array
from sevens_env.engine.match import ROUND_GAME, match_layout
from sevens_env.engine.observation.schema import layout
from sevens_env.rules import Rules


def round_part(observations: Array, rules: Rules) -> Array:
    """A match's observations without the cells for its score. Any others stay as they are."""
    if rules.game == ROUND_GAME and observations.shape[-1:] == (match_layout(rules).size,):
        return observations[..., : layout(rules).size]
    return observations

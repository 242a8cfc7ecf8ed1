"""The rule bots as agents."""

import numpy as np

from sevens_env.backend import Array, Kernel, cells_at, each, rule
from sevens_env.bots import strategies
from sevens_env.bots.agent import checked_batch
from sevens_env.bots.knowledge import known_in_game, known_in_observation
from sevens_env.engine.batch import Engine
from sevens_env.engine.chance import MOVES, branch, random_keys
from sevens_env.engine.description import describe
from sevens_env.engine.kernels import for_each_game
from sevens_env.engine.limits import may_compile
from sevens_env.engine.observation.layout import layout, offsets_at
from sevens_env.engine.state import Flags, Game, flags_at
from sevens_env.rules import Rules

RULE_BOTS = {
    "random": strategies.RANDOM,
    "easy": strategies.EASY,
    "medium": strategies.MEDIUM,
    "hard": strategies.HARD,
}


@rule
def choose_in_game(rules: Flags, game: Game, bot: int) -> int:
    """A rule bot's action for the mover, with the game's own randomness."""
    bits = branch(game.key ^ game.choice_key, MOVES + game.moves)
    return strategies.choose(rules, bot, known_in_game(rules, game), bits)


@rule
def _choose(rules: Flags, game: Game, i: int, bot: int, out: Array) -> None:
    out[i] = choose_in_game(rules, game, bot)


_CHOOSE = Kernel.tailored(for_each_game(_choose))


@Kernel
def _act(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    observations: Array,
    masks: Array,
    bot: int,
    bits_then_actions: Array,
) -> None:
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        known = known_in_observation(rules, at, cells_at(observations, i), cells_at(masks, i))
        bits_then_actions[i] = strategies.choose(rules, bot, known, bits_then_actions[i])


@Kernel
def _state_chances(
    start: int,
    stop: int,
    flags: Array,
    offsets: Array,
    observations: Array,
    masks: Array,
    bot: int,
    out: Array,
) -> None:
    rules, at = flags_at(flags, 0), offsets_at(offsets, 0)
    for i in each(start, stop):
        known = known_in_observation(rules, at, cells_at(observations, i), cells_at(masks, i))
        odds = strategies.odds(rules, bot, known)
        for action in range(rules.actions):
            out[i, action] = strategies.chance_of(odds, action)


class RuleBot:
    """``random``, ``easy``, ``medium`` or ``hard``. Environments run these inside their loop."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules, self.code = name, rules, RULE_BOTS[name]
        self._flags, self._layout = describe(rules).words, layout(rules)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions for a batch of observations and masks."""
        observations, masks = checked_batch(observations, masks, self.rules, self._layout)
        out = random_keys(rng, len(masks))
        seen = observations, masks.view(np.int8)
        words = self._flags, self._layout.words
        _act.run(len(masks), *words, *seen, self.code, out, jit=may_compile.get())
        return out

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """[N, A] the chance that `act` takes each action."""
        observations, masks = checked_batch(observations, masks, self.rules, self._layout)
        out, seen = np.empty(masks.shape), (observations, masks.view(np.int8))
        words = self._flags, self._layout.words
        _state_chances.run(len(masks), *words, *seen, self.code, out, jit=may_compile.get())
        return out

    def choose(self, games: Engine) -> Array:
        """[N] actions for an engine's movers: `act`, with no need of observations or an rng."""
        out = np.empty(games.num_games, np.int64)
        games.run(_CHOOSE, self.code, out)
        return out

    def __repr__(self) -> str:
        return f"RuleBot({self.name!r}, {self.rules!r})"

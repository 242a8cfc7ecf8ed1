"""`search`: try each move on the same sampled deals, and play them out with a guide."""

import math

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, agent_name, checked_batch, wanted_layout
from sevens_env.bots.loading import AgentSpec, load_agent
from sevens_env.bots.network import NetworkAgent, plays_best_score
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.bots.shipped import shipped_path
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import checked_count, may_compile
from sevens_env.engine.observation.layout import PLAIN, layout
from sevens_env.play.inference import plausibility
from sevens_env.play.playouts import play_out
from sevens_env.rules import Rules, round_rules

GUIDED_PLAYOUTS = 2000
RULE_BOT_PLAYOUTS = 40_000
MOST_PLAYOUTS = 10_000_000
_GAMES_AT_ONCE = 4096
# Most moves are settled by the first round, which leaves the time to the few that are in doubt.
_ROUNDS_IN_PERCENT = (10, 15, 25, 50)
_NETWORK_CANDIDATES = 4
# Spent on choosing each deal to play out. A try takes one evaluation for each other seat.
_EVALUATIONS_PER_DEAL = 9
# The sampled deals are only roughly as likely as they should be, so a smaller gain is not trusted.
_LEAST_GAIN = 0.02
# In standard errors: a move stays in the race while its mean gain plus the first is above that,
# and replaces the guide's if its mean gain minus the second is.
_HOPE, _DOUBT = 0.5, 1.0
# Counted as one more squared deviation, so that a few equal results do not pass for certainty.
_PRIOR_SQUARE = 0.25


class SearchAgent:
    """Plays its guide's move, unless playouts show that another is better.

    For each move it:

    1. Deals the hidden cards from its observation. With a network as the guide, it favours
       the deals in which the network would have made the other seats' latest moves.
    2. Tries each candidate on the same deals, and lets the guide finish them in every seat.
       The candidates are a network's four favourite moves, or else all legal ones.
    3. Drops the candidates that fall behind, and repeats with 10%, 15%, 25% and 50% of its
       budget. Most moves are settled in the first round or two.
    4. Plays the guide's move, unless another's mean gain over it, less one standard error, is
       above 0.02.

    The budget is a count and not a time, so the same batch and seed give the same moves. Early or
    doubtful moves take several times the average, and a forced move takes no playout. A large batch
    or budget is worked through in pieces, so memory is bounded.

    Args:
        rules: `Rules`, or a game's name.
        playouts: The most games to play out for one move, up to 10,000,000. The default is 40,000
            with a rule bot as the guide, and else 2,000.
        guide: Any agent without memory that takes the plain observation. ``None`` is ``trained``
            where one ships for these rules, and else ``hard``.
    """

    name = "search"

    def __init__(
        self, rules: Rules | str, playouts: int | None = None, guide: AgentSpec = None
    ) -> None:
        self.rules = round_rules(rules)
        if guide is None:
            guide = "trained" if shipped_path(self.rules) else "hard"
        self.guide = load_agent(guide, self.rules)
        if getattr(self.guide, "initial_state", None) is not None:
            raise ValueError(
                f"{agent_name(self.guide)} has memory, so it cannot guide search: a playout starts"
                " in the middle of a game."
            )
        if (kind := wanted_layout(self.guide, self.rules).kind) != PLAIN:
            raise ValueError(
                f"{agent_name(self.guide)} takes the kind of observation {kind!r}, so it cannot"
                f" guide search, whose playouts give only {PLAIN!r}."
            )
        fused = isinstance(self.guide, RuleBot)
        if playouts is None:
            playouts = RULE_BOT_PLAYOUTS if fused else GUIDED_PLAYOUTS
        self.playouts = checked_count("playouts", playouts, 1, MOST_PLAYOUTS)
        shares = (self.playouts * percent // 100 for percent in _ROUNDS_IN_PERCENT)
        self._rounds = [
            min(_GAMES_AT_ONCE, share - spent)
            for share in shares
            for spent in range(0, share, _GAMES_AT_ONCE)
        ]
        self._network = self.guide if isinstance(self.guide, NetworkAgent) else None
        skips_by_itself = fused or plays_best_score(self.guide)
        self._player = self.guide if skips_by_itself else _SkippingForcedMoves(self.guide)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """[N] actions for a batch of observations and masks."""
        seen, masks = checked_batch(observations, masks, self.rules, layout(self.rules))
        actions = np.asarray(masks.argmax(axis=1))
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        at_once = _GAMES_AT_ONCE // max(self._rounds, default=1)
        for start in range(0, len(choices), at_once):
            some = choices[start : start + at_once]
            actions[some] = self._race(seen[some], masks[some], rng)
        return actions

    def _race(self, seen: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Share each round's playouts among the moves that may yet beat the guide's."""
        usual = np.asarray(self.guide.act(seen, masks, rng))
        is_usual = usual[:, None] == np.arange(masks.shape[1])
        racing = self._candidates(seen, masks) | is_usual
        tally = _Tally(masks.shape)
        for playouts in self._rounds:
            moves = racing.sum(axis=1)
            samples = np.where(moves > 1, playouts // moves, 0)
            if samples.any():
                deals, asked, weights = self._sample(seen, samples, rng)
                deal, action = racing[asked].nonzero()
                rewards = self._play_out(deals.take(deal), action)
                gains = rewards - rewards[is_usual[asked[deal], action]][deal]
                tally.add(asked[deal], action, gains, weights[deal])
                racing &= is_usual | (tally.bound(_HOPE) > _LEAST_GAIN)
        gains = np.where(racing & ~is_usual, tally.bound(-_DOUBT), 0.0)
        return np.where(gains.max(axis=1) > _LEAST_GAIN, gains.argmax(axis=1), usual)

    def _candidates(self, seen: Array, masks: Array) -> Array:
        """[N, A]: the legal moves or, of those, a network's favourites."""
        if not self._network:
            return masks
        liking = np.where(masks, self._network.probabilities(seen, masks), -1.0)
        return np.asarray(masks & (liking >= np.sort(liking)[:, -_NETWORK_CANDIDATES, None]))

    def _sample(
        self, seen: Array, samples: Array, rng: np.random.Generator
    ) -> tuple[Engine, Array, Array]:
        """At most `samples` deals for each observation, whose each is, and each one's weight."""
        tries = max(1, _EVALUATIONS_PER_DEAL // (self.rules.players - 1))
        asked = np.repeat(np.arange(len(seen)), samples * (tries if self._network else 1))
        deals = Engine.from_observations(
            self.rules, seen[asked], rng, jit=may_compile.get(), threads=1
        )
        if not self._network:
            return deals, asked, np.ones(len(asked))
        # Systematic resampling. A deal that is drawn several times is played once, and weighs more.
        chances = plausibility(deals, self._network)
        shares = chances * samples[asked] / np.bincount(asked, chances)[asked]
        draws = np.diff(np.round(shares.cumsum()), prepend=0)
        return deals.take(draws > 0), asked[draws > 0], draws[draws > 0]

    def _play_out(self, games: Engine, actions: Array) -> Array:
        """[N] seat 0's reward, if it makes these moves and the guide makes all later ones."""
        games.step(actions)
        play_out(games, self._player)
        return games.rewards[:, 0]

    def __repr__(self) -> str:
        return f"SearchAgent({self.rules!r}, {self.playouts}, guide={agent_name(self.guide)!r})"


class _Tally:
    """For each observation and action: its gains over the guide's move, on the same deals."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape, self._sums = shape, np.zeros((5, math.prod(shape)))

    def add(self, asked: Array, actions: Array, gains: Array, weights: Array) -> None:
        cells, weighted = asked * self._shape[1] + actions, weights * gains
        terms = weights, weighted, weights**2, weights * weighted, weighted**2
        for sums, term in zip(self._sums, terms, strict=True):
            sums += np.bincount(cells, term, len(sums))

    def bound(self, errors: float) -> Array:
        """The weighted mean gain, plus this many of its standard errors."""
        weight, gain, weight_squares, products, gain_squares = self._sums.reshape(-1, *self._shape)
        weight = np.maximum(weight, 1)
        mean = gain / weight
        squares = (
            gain_squares - 2 * mean * products + (mean**2 + _PRIOR_SQUARE / weight) * weight_squares
        )
        return np.asarray(mean + errors * np.sqrt(squares) / weight)


class _SkippingForcedMoves:
    """An agent that is asked only where it has a choice."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.name = agent, agent_name(agent)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        actions = np.asarray(masks.argmax(axis=1))
        last = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        if len(choices := np.flatnonzero(actions != last)):
            actions[choices] = self.agent.act(observations[choices], masks[choices], rng)
        return actions

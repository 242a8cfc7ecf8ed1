"""The games that the learner plays: against itself, its past selves and other agents."""

import copy
import itertools

import numpy as np

from sevens_env.backend import Array
from sevens_env.bots.agent import Agent, wanted_layout
from sevens_env.bots.compiled_actor import CompiledNetwork
from sevens_env.bots.coverage import every_table
from sevens_env.bots.files import FileAgent
from sevens_env.bots.loading import load_agent
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine
from sevens_env.engine.limits import thread_limit
from sevens_env.play import turns
from sevens_env.play.lineups import Lineup
from sevens_env.play.seating import Seating
from sevens_env.rules import Rules, as_rules
from sevens_env.training.networks import Actor
from sevens_env.training.recipe import Recipe

_ROOMS_AT_ONCE = 16
_EVERY_KIND = -1
_OLDEST_GAME = 48


class Snapshot(NetworkAgent):
    """A frozen copy of an actor, as an agent."""

    def __init__(self, actor: Actor, rules: Rules, sample: bool = False) -> None:
        super().__init__(rules, "snapshot", sample)
        self.actor = copy.deepcopy(actor).requires_grad_(False)
        self._frozen = self.actor.compiled()

    def at(self, rules: Rules) -> "Snapshot":
        """The same weights, at another of the actor's tables."""
        other = copy.copy(self)
        NetworkAgent.__init__(other, rules, self.name, self.sample)
        return other

    @property
    def compiled_network(self) -> CompiledNetwork:
        """What gives its `scores`."""
        return CompiledNetwork(self.actor.reader.at(self.rules), self._frozen)

    def scores(self, observations: Array) -> Array:
        """[N, A] the actor's logits."""
        return self.compiled_network.scores(observations)


class Room:
    """A batch of games at one table, each dealt to a lineup drawn by weight.

    A lineup's kind is 0 for self-play, 1 against a past self, and from 2 against each opponent.
    """

    def __init__(
        self,
        games: Engine,
        rivals: dict[int, Agent | None],
        weights: Array,
    ) -> None:
        self.games, self._rivals, self._weights = games, rivals, weights
        self._past_self: Snapshot | None = None
        self._seating = seating = Seating(games, self._lineups())
        self.seen = seating.seen = np.empty((len(games), games.observation_size), np.int8)
        """[N, F] what each mover sees. Like `masks`, it is written anew by each `play`."""
        seating.masks = np.empty((len(games), games.num_actions), np.int8)
        self.masks = seating.masks.view(np.bool_)
        seating.take_seats()

    def _lineups(self) -> list[Lineup]:
        # A lineup's name is its kind, which it keeps when it is retired and renumbered.
        others = self.games.rules.players - 1
        return [
            Lineup([None, *[rival] * others], None, self._weights[kind], str(kind))
            for kind, rival in self._rivals.items()
        ]

    def field(self, snapshot: Snapshot | None) -> None:
        """Make this the past self of the coming deals. One at a time keeps its batches large."""
        if snapshot and snapshot is not self._past_self and 1 in self._rivals:
            self._past_self, self._rivals[1] = snapshot, snapshot.at(self.games.rules)
            self._seating.set_lineups(self._lineups())

    @property
    def kinds(self) -> Array:
        """[N] each game's kind of lineup."""
        kinds = np.array([int(lineup.name) for lineup in self._seating.lineups])
        return np.asarray(kinds[self._seating.lineup])

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Move in each game, and deal anew those that end. Return which did, and their rewards."""
        self._seating.step(actions)
        done = self._seating.done
        rewards = self.games.rewards[done]
        if len(rewards):
            self._seating.play(np.where(done, turns.DEAL, turns.SKIP))
        return done, rewards


class League:
    """The rooms of a run. One table has one room, in which every kind of lineup sits.

    With several, each table and kind has a small room, and every update visits a few of them.
    A room's games wait for its next visit.
    """

    def __init__(
        self, rules: Rules, recipe: Recipe, opponents: list[Agent], seed: np.random.SeedSequence
    ) -> None:
        self._home, self._recipe, self._opponents, self._seed = rules, recipe, opponents, seed
        self._tables = every_table(rules, recipe.tables)
        weights = np.array([recipe.self_play, recipe.past_selves, *recipe.opponents.values()])
        self._weights = weights / weights.sum()
        self._rooms: dict[tuple[Rules, int, int], Room] = {}
        self.past_self: Snapshot | None = None
        # An opponent that cannot play one of the tables is found now, and not within the run.
        for at, name in itertools.product(range(len(opponents)), recipe.tables):
            for value in recipe.tables[name]:
                self._opponent(at, as_rules(rules, **{name: value}))

    def _opponent(self, at: int, rules: Rules) -> Agent:
        """An opponent for another table. A user's bot file stays as it was when the run began."""
        loaded, spec = self._opponents[at], list(self._recipe.opponents)[at]
        if isinstance(loaded, FileAgent) and str(spec).lower().endswith(".onnx"):
            return FileAgent(loaded.data, rules, loaded.name)
        return load_agent(spec, rules)

    def visit(self, rng: np.random.Generator, at_home: bool = False) -> list[Room]:
        """The rooms of the next update."""
        keys = [(self._home, _EVERY_KIND)]
        if self._recipe.tables and not at_home:
            away = rng.random(_ROOMS_AT_ONCE) >= self._recipe.home
            drawn = rng.integers(len(self._tables), size=_ROOMS_AT_ONCE)
            kinds = rng.choice(len(self._weights), _ROOMS_AT_ONCE, p=self._weights)
            keys = [
                (self._tables[table] if gone else self._home, int(kind))
                for gone, table, kind in zip(away, drawn, kinds, strict=True)
            ]
        rooms = []
        for at, key in enumerate(keys):
            numbered = *key, keys[:at].count(key)
            if numbered not in self._rooms:
                self._rooms[numbered] = self._open(*key)
            rooms.append(self._rooms[numbered])
            rooms[-1].field(self.past_self)
        return rooms

    def _open(self, rules: Rules, kind: int) -> Room:
        rivals: dict[int, Agent | None] = dict(enumerate([None, None, *self._opponents]))
        if kind == _EVERY_KIND:
            games = Engine(rules, self._recipe.games, self._seed, threads=thread_limit.get())
            return Room(games, rivals, self._weights)
        rival = rivals[kind]
        if rival is not None and rules != self._home:
            rival = self._opponent(kind - 2, rules)
        size, (seed,) = -(-self._recipe.games // _ROOMS_AT_ONCE), self._seed.spawn(1)
        history = rival is not None and wanted_layout(rival, rules).has_history
        games = _under_way(Engine(rules, size, seed, threads=1, history=history))
        return Room(games, {kind: rival}, self._weights)


def _under_way(games: Engine) -> Engine:
    """The games at every stage, since a room may have too few visits to get past its openings."""
    bot, ages = RuleBot("medium", games.rules), np.arange(len(games)) % _OLDEST_GAME
    for age in reversed(range(_OLDEST_GAME)):
        games.step(bot.choose(games))
        games.reset(games.done | (ages == age))
    return games

"""`Seating`: an engine whose seats are shared between the caller and agents."""

import hashlib
import pickle
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, as_field
from sevens_env.bots.agent import Agent, AgentError, agent_name
from sevens_env.bots.network import NetworkAgent
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine, IllegalActionError
from sevens_env.engine.limits import may_compile, thread_limit
from sevens_env.engine.positions.deals import Deal
from sevens_env.engine.positions.dicts import Position
from sevens_env.engine.seeds import Seed
from sevens_env.engine.state import EVERY_ROW, game_at
from sevens_env.play import turns
from sevens_env.support import describe_exit, exit_is_an_error


class Lineup(NamedTuple):
    """Who sits at a game."""

    agents: Sequence[Agent | None]
    """In turn order from the seat `first`. ``None`` is a seat that the caller plays."""
    first: int | None = 0
    """The learner's seat. ``None`` draws it at each deal."""
    weight: float = 1.0
    """The lineup's share of the deals."""
    name: str = ""


class _UndoOnError:
    """A class, because for one game a generator would cost as much as the copies do."""

    def __init__(self, seating: "Seating") -> None:
        arrays = seating.games.rows, seating.next_up, seating.rewards, *seating._memories.values()
        self._seating, self._attributes = seating, seating._snapshot()
        self._arrays = [(array, array.copy("K")) for array in arrays]
        self._drawn = seating._rng and seating._rng.bit_generator.state

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        if kind is None:
            return
        vars(self._seating).update(self._attributes)
        if self._seating._rng and self._drawn:
            self._seating._rng.bit_generator.state = self._drawn
        for array, before in self._arrays:
            array[...] = before


_NOTHING_TO_UNDO = nullcontext()


class Seating:
    """Plays the agents' turns, and stops wherever a game ends or the caller is to move.

    Rule bots run inside the fused loop. Any other agent, a guest, is asked once a round for all
    the games in which it is to move. If a guest fails, the call raises and no game changes.
    Call `reset` or `take_seats` first.
    """

    def __init__(self, games: Engine, lineups: Sequence[Lineup]) -> None:
        self.games = games
        self.next_up = np.full(games.num_games, turns.NOBODY)
        self.rewards = np.zeros(games.num_games)
        """[N] the learner's reward, where the game is over. It is overwritten in place."""
        self.lineups: list[Lineup] = []
        self._guests: list[Agent] = []
        self._memories: dict[int, Array] = {}
        self._rng: np.random.Generator | None = None
        self.set_lineups(lineups)

    @property
    def done(self) -> Array:
        """[N] whether the game is over."""
        return np.asarray(self.next_up == turns.NOBODY)

    @property
    def learner(self) -> Array:
        """[N] the learner's seat."""
        return np.asarray(game_at(self.games.rows, EVERY_ROW).learner)

    @property
    def lineup(self) -> Array:
        """[N] each game's index into `lineups`."""
        return np.asarray(game_at(self.games.rows, EVERY_ROW).lineup)

    def set_lineups(self, lineups: Sequence[Lineup]) -> None:
        """Draw from these lineups from each game's next deal on. Until then it keeps its own."""
        retired = []
        if self.lineups:
            in_use, renumbered = np.unique(self.lineup, return_inverse=True)
            retired = [self.lineups[i]._replace(weight=0.0) for i in in_use]
            game_at(self.games.rows, EVERY_ROW).lineup = as_field(len(lineups) + renumbered)
        self.lineups = [*lineups, *retired]
        self.names = np.array([lineup.name for lineup in self.lineups], object)

        memories = {id(self._guests[guest]): rows for guest, rows in self._memories.items()}
        seated = (agent for lineup in self.lineups for agent in lineup.agents)
        guests = {id(a): a for a in seated if a is not None and not isinstance(a, RuleBot)}
        self._guests = list(guests.values())
        self._memories = {
            guest: memories[id(agent)] if id(agent) in memories else self._blank(agent, len(self))
            for guest, agent in enumerate(self._guests)
            if getattr(agent, "initial_state", None) is not None
        }

        codes = {key: turns.FIRST_GUEST + guest for guest, key in enumerate(guests)}
        self.table = np.zeros((len(self.lineups), turns.LINEUP_WIDTH), np.int64)
        for row, lineup in zip(self.table, self.lineups, strict=True):
            for distance, agent in enumerate(lineup.agents):
                rule_bot = isinstance(agent, RuleBot) and agent.code
                row[distance] = rule_bot or codes.get(id(agent), turns.CALLER)
            row[turns.LEARNER_COLUMN] = turns.ANY_SEAT if lineup.first is None else lineup.first
        running = np.cumsum([lineup.weight for lineup in self.lineups])
        self.table[:, turns.CHANCE_COLUMN] = np.round(running / running[-1] * 2**32)

    def __len__(self) -> int:
        return self.games.num_games

    def _blank(self, agent: Any, games: int) -> Array:
        """[games, players, …]: an agent's memory of games that have just been dealt."""
        players = self.games.rules.players
        with exit_is_an_error(agent_name(agent)):
            state = np.array(agent.initial_state(games * players))
        if state.shape[:1] != (games * players,):
            raise ValueError(
                f"{agent_name(agent)}.initial_state(n) must return an array with n rows."
            )
        return state.reshape(games, players, *state.shape[1:])

    def reset(
        self,
        where: ArrayLike | None = None,
        *,
        deals: Sequence[Deal] | None = None,
        positions: Sequence[Position] | None = None,
        seed: Seed | Sequence[Seed] = None,
    ) -> None:
        """`Engine.reset`, after which the agents play up to the caller's first turn."""
        with self.all_or_nothing():
            self.games.reset(where, deals=deals, positions=positions, seed=seed)
            if seed is not None:
                self._rng = None
            self.take_seats(where)

    def take_seats(self, where: ArrayLike | None = None) -> None:
        """Seat the agents at these games as they stand, and play up to the caller's turn."""
        selected = self.games.selection(where)
        self._forget(selected)
        self._advance(np.where(selected, turns.DEALT, turns.SKIP))

    def _forget(self, selected: Array) -> None:
        for guest, memory in self._memories.items():
            if dealt := np.count_nonzero(selected):
                memory[selected] = self._blank(self._guests[guest], int(dealt))

    def step(self, actions: ArrayLike, forfeit: bool = False) -> None:
        """Make the caller's move in each game, and let the agents answer.

        An illegal action raises or, with `forfeit`, loses its game.
        """
        self.play(self.games.checked_moves(actions, forfeit))

    def play(self, moves: Array) -> None:
        """`step` for checked moves, among which `turns.DEAL` resets a game instead."""
        if not self._guests:
            self.games.run(turns.advance, self.table, moves, self.next_up, self.rewards)
            return
        with self.all_or_nothing():
            if self._memories:
                self._forget(moves == turns.DEAL)
            self._advance(moves)

    def _advance(self, moves: Array) -> None:
        games = self.games
        while waiting := games.run(turns.advance, self.table, moves, self.next_up, self.rewards):
            if waiting == games.num_games and len(self._guests) == 1:
                moves = self._ask(0, np.arange(waiting))
                continue
            moves = np.full(len(self), turns.SKIP)
            for guest in range(len(self._guests)):
                (indices,) = (self.next_up == turns.FIRST_GUEST + guest).nonzero()
                if len(indices):
                    moves[indices] = self._ask(guest, indices)

    def _ask(self, guest: int, indices: Array) -> Array:
        agent: Any = self._guests[guest]
        games = self.games if len(indices) == self.games.num_games else self.games.take(indices)
        if self._rng is None:
            # A generator shows its seed, and a deal's key would give away every card.
            first = game_at(self.games.rows, 0)
            digest = hashlib.sha256(str(first.key ^ first.choice_key).encode()).digest()
            self._rng = np.random.default_rng(int.from_bytes(digest))
        arguments = games.observe(), games.masks(), self._rng
        actions, limit = None, thread_limit.set(games.threads)
        mode = None if games.jit else may_compile.set(False)
        try:
            if (memory := self._memories.get(guest)) is None:
                # Our own `act` would only check these arrays, and then choose a legal move.
                if getattr(agent.act, "__func__", None) is NetworkAgent.act and not agent.sample:
                    return NetworkAgent.best(agent, *arguments[:2])
                actions = agent.act(*arguments)
            else:
                slots = indices, games.seat
                actions, memory[slots] = agent.act(*arguments, memory[slots])
            return games.checked_moves(actions)
        except (Exception, SystemExit) as error:
            name = agent_name(agent)
            if isinstance(error, IllegalActionError) and actions is not None:
                position = games.take([error.index])
                reason = position.why_illegal(0, int(actions[error.index]))
                summary = f"{name} moved illegally."
                raise AgentError(f"{summary} {reason}", position, summary) from None
            reason = f"{type(error).__name__}: {error}"
            if isinstance(error, SystemExit):
                reason = f"It {describe_exit(error)}"
            position = self._failing_game(guest, games, indices)
            summary = f"{name} failed in {games.rules.game}."
            raise AgentError(f"{summary} {reason}", position, summary) from error
        finally:
            thread_limit.reset(limit)
            if mode:
                may_compile.reset(mode)

    def _failing_game(self, guest: int, games: Engine, indices: Array) -> Engine:
        """A game at which the guest raises when asked alone, or else the batch's first."""
        agent: Any = self._guests[guest]
        observations, masks, seats = games.observe(), games.masks(), games.seat
        memory = self._memories.get(guest)
        for at in range(games.num_games):
            one = slice(at, at + 1)
            remembered = () if memory is None else (memory[indices[one], seats[one]],)
            try:
                agent.act(observations[one], masks[one], np.random.default_rng(0), *remembered)
            except (Exception, SystemExit):
                return games.take([at])
        return games.take([0])

    def all_or_nothing(self) -> AbstractContextManager[None]:
        """Put everything back as it was if the block raises, as only a guest can make it do."""
        return _UndoOnError(self) if self._guests else _NOTHING_TO_UNDO

    def _snapshot(self) -> dict[str, Any]:
        """The attributes that a step may replace, as they are to be put back."""
        return {"_rng": self._rng}

    def __getstate__(self) -> bytes:
        # Plain pickle refuses lambdas, and agents that were loaded from a file of Python.
        return bytes(cloudpickle.dumps(vars(self)))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

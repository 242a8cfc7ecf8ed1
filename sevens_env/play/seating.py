"""`Seating`: an engine whose seats are shared between the caller and agents."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from sevens_env.backend import Array, Kernel, as_field
from sevens_env.bots.agent import Agent, AgentError, agent_name, wanted_layout
from sevens_env.bots.network import NetworkAgent, plays_best_score
from sevens_env.bots.readers import run_costly
from sevens_env.bots.rule_bots import RuleBot
from sevens_env.engine.batch import Engine, IllegalActionError
from sevens_env.engine.kernels import MOVER
from sevens_env.engine.limits import may_compile, thread_limit
from sevens_env.engine.observation.layout import PLAIN, Layout
from sevens_env.engine.positions.deals import Deal
from sevens_env.engine.positions.dicts import Position
from sevens_env.engine.seeds import Seed
from sevens_env.engine.state import EVERY_ROW, LEARNER_WORD, LINEUP_WORD, SEAT_WORD, game_at
from sevens_env.play import network_turns, turns
from sevens_env.play.lineups import Lineup, encode, lone_network
from sevens_env.play.memories import as_stored, blank_memory
from sevens_env.support import describe_exit


class _UndoOnError:
    """A class, because for one game a generator would cost as much as the copies do."""

    def __init__(self, seating: "Seating") -> None:
        arrays = seating.games.rows, seating.next_up, seating.rewards, *seating._memories.values()
        if len(seating) == 1:  # a batch is shown in new arrays at each step
            arrays += seating.seen, seating.masks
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
_NOWHERE = np.empty((0, 0), np.int8)


class Seating:
    """Plays the agents' turns, and stops wherever a game ends or the caller is to move.

    Rule bots run inside the fused loop, and so does a compiled network that has only them beside
    it. Any other agent is asked, once a round, for all the games in which it is to move. If one
    fails, the call raises and no game changes. Call `reset` or `take_seats` first. An illegal move
    of one that has ``forfeits_if_illegal`` loses just its game.

    A `watcher` is called before the first move and after each one, which are then made singly.
    """

    has_scores = False
    """Whether its observations can have a match's scores."""

    def __init__(
        self, games: Engine, lineups: Sequence[Lineup], watcher: Callable[[], None] | None = None
    ) -> None:
        self.games, self._watcher = games, watcher
        self.next_up = np.full(games.num_games, turns.NOBODY)
        self.rewards = np.zeros(games.num_games)
        """[N] the learner's reward, where the game is over. It is overwritten in place."""
        self.seen = self.masks = _NOWHERE
        """Given int8 [N, F] and [N, A] arrays, each game that moves is shown in them.

        It is shown as its mover sees it or, once it is over, as the learner does.
        """
        self.lineups: list[Lineup] = []
        self._asked: list[Agent] = []
        self._memories: dict[int, Array] = {}
        self._rng: np.random.Generator | None = None
        self.set_lineups(lineups)

    @property
    def done(self) -> Array:
        """[N] whether the game is over."""
        return np.asarray(self.next_up == turns.NOBODY)

    @property
    def learner(self) -> Array:
        """[N] the learner's seat, as a view that follows the games."""
        return self.games.rows[:, LEARNER_WORD]

    @property
    def lineup(self) -> Array:
        """[N] each game's index into `lineups`, as a view that follows the games."""
        return self.games.rows[:, LINEUP_WORD]

    def mover(self, index: int) -> int:
        """The seat to move in one game."""
        return self.games.rows.item(index, SEAT_WORD)  # type: ignore[no-any-return]

    def learner_and_lineup(self, index: int) -> tuple[int, str]:
        """The learner's seat in one game, and the name of its lineup."""
        word = self.games.rows.item
        return word(index, LEARNER_WORD), self.lineups[word(index, LINEUP_WORD)].name

    def names_by_seat(self, indices: Array, caller: Any = "learner") -> list[list[Any]]:
        """Who sits in each seat of these games."""
        in_turn = [
            [caller if agent is None else agent_name(agent) for agent in lineup.agents]
            for lineup in self.lineups
        ]
        seated = zip(self.lineup[indices].tolist(), self.learner[indices].tolist(), strict=True)
        return [in_turn[lineup][-first:] + in_turn[lineup][:-first] for lineup, first in seated]

    def set_lineups(self, lineups: Sequence[Lineup]) -> None:
        """Draw from these lineups from each game's next deal on. Until then it keeps its own."""
        in_use, renumbered = np.unique(self.lineup if self.lineups else [], return_inverse=True)
        everyone = [*lineups, *(self.lineups[i]._replace(weight=0.0) for i in in_use)]
        codes, asked = encode(everyone, self._asks_every_move)
        layouts = list(map(self._layout_for, asked))
        known = {id(self._asked[index]): rows for index, rows in self._memories.items()}
        memories = {
            index: known[id(agent)] if id(agent) in known else self._blank(agent, len(self))
            for index, agent in enumerate(asked)
            if getattr(agent, "initial_state", None) is not None
        }

        can_fuse = self.games.jit and not self._asks_every_move
        network = lone_network(everyone, asked) if can_fuse else None
        others = {id(agent) for agent in asked if agent is not network}
        needs_asking = np.array([not others.isdisjoint(map(id, it.agents)) for it in everyone])

        if any(parts.has_history for parts in layouts):
            self.games.keep_history()
        if self.lineups:
            game_at(self.games.rows, EVERY_ROW).lineup = as_field(len(lineups) + renumbered)
        self.lineups, self._codes, self._asked, self._layouts = everyone, codes, asked, layouts
        self._memories, self._needs_asking = memories, needs_asking
        self._network: Any = network
        """The agent that can move inside the loop, once no game's lineup needs asking."""
        self._may_fail = bool(others)
        self._bound: dict[str, Any] = {}  # one game's calls, on the arrays as they now are
        self.names = np.array([lineup.name for lineup in everyone], object)

    @property
    def _asks_every_move(self) -> bool:
        return self._watcher is not None

    def _layout_for(self, agent: Agent) -> Layout:
        parts = wanted_layout(agent, self.games.rules)
        if parts.has_scores and not self.has_scores:
            raise ValueError(
                f"{agent_name(agent)} takes the kind of observation {parts.kind!r}, but a single"
                " game gives only 'observation' and 'information_state'. It can play the match."
            )
        return parts

    def seen_by(self, viewer: int, parts: Layout, games: Engine, indices: Array | slice) -> Array:
        """`Engine.view_of`, for an engine of the games that have these indices here."""
        return self._with_scores(games.view_of(viewer, parts), viewer, parts, indices)

    def _with_scores(
        self, seen: Array, viewer: int, parts: Layout, indices: Array | slice
    ) -> Array:
        return seen

    def __len__(self) -> int:
        return self.games.num_games

    def _blank(self, agent: Agent, games: int) -> Array:
        return blank_memory(agent, games, self.games.rules.players)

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
        for which, memory in self._memories.items():
            if dealt := np.count_nonzero(selected):
                memory[selected] = self._blank(self._asked[which], int(dealt))

    def step(self, actions: ArrayLike, forfeit: bool = False) -> None:
        """Make the caller's move in each game, and let the agents answer.

        An illegal action raises or, with `forfeit`, loses its game.
        """
        self.play(self.games.checked_moves(actions, forfeit))

    def play(self, moves: Array) -> None:
        """`step` for checked moves, among which `turns.DEAL` resets a game instead."""
        if self._may_fail and self._network:
            self._may_fail = bool(self._needs_asking[self.lineup].any())
        if not self._may_fail:
            self._run(moves)
            return
        with self.all_or_nothing():
            if self._memories:
                self._forget(moves == turns.DEAL)
            self._advance(moves)

    def _loop(self, moves: Array) -> tuple[Kernel, tuple[Any, ...]]:
        """The kernel that plays on from these moves, and what it takes after the rows."""
        games, arrays = self.games, (self._codes, moves, self.next_up, self.rewards)
        shown = games.layout.words, self.seen, self.masks
        if self._network and not self._may_fail:
            reader, actor = self._network.compiled_network
            widths = games.observation_size, reader.size, games.num_actions
            network = widths, reader.table, actor.layers
            return network_turns.ADVANCE[type(reader)], (*arrays, *shown, *network)
        if len(self.seen):
            return turns.advance_and_show, (*arrays, *shown)
        return turns.advance, arrays

    def _run(self, moves: Array) -> int:
        games, (kernel, arrays) = self.games, self._loop(moves)
        if not self._network or self._may_fail:
            return games.run(kernel, *arrays)
        words = games.description.words, games.rows
        return run_costly(kernel, games.num_games, *words, *arrays, threads=games.threads)

    def _advance(self, moves: Array) -> None:
        games = self.games
        while True:
            waiting = self._run(moves)
            if self._watcher:
                self._watcher()
            if not waiting:
                return
            if waiting == games.num_games and len(self._asked) == 1:
                moves = self._ask(0, np.arange(waiting))
                continue
            moves = np.full(len(self), turns.SKIP)
            for which in range(len(self._asked)):
                (indices,) = (self.next_up == turns.FIRST_ASKED + which).nonzero()
                if len(indices):
                    moves[indices] = self._ask(which, indices)

    def _ask(self, which: int, indices: Array) -> Array:
        """One agent's checked moves in these games."""
        agent: Any = self._asked[which]
        parts, games = self._layouts[which], self.games
        whole, best_only = len(indices) == games.num_games, plays_best_score(agent)
        if best_only and len(self.seen) and parts.kind == PLAIN:
            cells, masks = self.seen, self.masks
            if not whole:
                cells, masks = cells.take(indices, axis=0), masks.take(indices, axis=0)
            seen = np.ascontiguousarray(cells[:, : parts.size]), masks.view(np.bool_)
        else:
            games = games if whole else games.with_rows(games.rows.take(indices, axis=0))
            if isinstance(agent, RuleBot):
                return agent.choose(games)
            seen = self.seen_by(MOVER, parts, games, indices), games.masks()
        actions, limit = None, thread_limit.set(games.threads)
        mode = None if games.jit else may_compile.set(False)
        try:
            if best_only:
                return NetworkAgent.best(agent, *seen)
            forfeit = getattr(agent, "forfeits_if_illegal", False)
            if (memory := self._memories.get(which)) is None:
                actions = agent.act(*seen, self._generator())
                return games.checked_moves(actions, forfeit)
            slots = indices, games.seat
            actions, new_rows = agent.act(*seen, self._generator(), old_rows := memory[slots])
            memory[slots] = as_stored(new_rows, old_rows)
            return games.checked_moves(actions, forfeit)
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
            position = self._failing_game(which, indices)
            summary = f"{name} failed in {games.rules.game}."
            raise AgentError(f"{summary} {reason}", position, summary) from error
        finally:
            thread_limit.reset(limit)
            if mode:
                may_compile.reset(mode)

    def _generator(self) -> np.random.Generator:
        if self._rng is None:
            # A generator shows its seed, and a deal's key would give away every card.
            first = game_at(self.games.rows, 0)
            digest = hashlib.sha256(str(first.key ^ first.choice_key).encode()).digest()
            self._rng = np.random.default_rng(int.from_bytes(digest))
        return self._rng

    def _failing_game(self, which: int, indices: Array) -> Engine:
        """A game at which the agent raises when asked alone, or else the batch's first."""
        if len(games := self.games.take(indices)) == 1:
            return games
        agent: Any = self._asked[which]
        observations = self.seen_by(MOVER, self._layouts[which], games, indices)
        masks, seats, memory = games.masks(), games.seat, self._memories.get(which)
        for at in range(games.num_games):
            one = slice(at, at + 1)
            remembered = () if memory is None else (memory[indices[one], seats[one]],)
            try:
                agent.act(observations[one], masks[one], np.random.default_rng(0), *remembered)
            except (Exception, SystemExit):
                return games.take([at])
        return games.take([0])

    def all_or_nothing(self) -> AbstractContextManager[None]:
        """Put everything back as it was if the block raises, as only an asked agent makes it."""
        return _UndoOnError(self) if self._may_fail else _NOTHING_TO_UNDO

    def _snapshot(self) -> dict[str, Any]:
        """The attributes that a step may replace, as they are to be put back."""
        return {"_rng": self._rng, "_may_fail": self._may_fail}

    def __getstate__(self) -> bytes:
        # Plain pickle refuses lambdas, and agents that were loaded from a file of Python.
        return bytes(cloudpickle.dumps(vars(self) | {"_bound": {}}))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

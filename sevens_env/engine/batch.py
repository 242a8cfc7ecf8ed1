"""`Engine`: a batch of games of one set of rules, with every seat played by the caller."""

import copy
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import action_name
from sevens_env.backend import CAN_COMPILE, MAX_THREADS, Array, Kernel, as_field, bytes_of
from sevens_env.backend.outputs import Outputs
from sevens_env.engine import kernels
from sevens_env.engine.chance import random_keys
from sevens_env.engine.description import describe
from sevens_env.engine.limits import checked_count as checked_count
from sevens_env.engine.limits import checked_threads, may_compile
from sevens_env.engine.observation.layout import (
    INFORMATION_STATE,
    Layout,
    checked_observations,
    layout,
)
from sevens_env.engine.positions.deals import Deal, read_deals, store_deals
from sevens_env.engine.positions.dicts import (
    Position,
    check_position,
    read_position,
    store_positions,
)
from sevens_env.engine.positions.many_deals import check_deals
from sevens_env.engine.positions.past import retell
from sevens_env.engine.positions.resampling import deal_hidden_cards
from sevens_env.engine.seeds import Seed, seed_sequence, streams
from sevens_env.engine.state import EVERY_ROW, SEAT_WORD, Game, Player, game_at, player_at
from sevens_env.presets import Ranking
from sevens_env.rules import Rules, as_rules

MAX_GAMES = 1 << 22
# With fewer games than this, waking a thread costs more than it saves.
_GAMES_PER_THREAD = 1024


class IllegalActionError(ValueError):
    """An action that the rules do not allow now. `index` is the game's place in its batch."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


class Turn(NamedTuple):
    """What `Engine.advance` returns."""

    observations: Array
    """[N, F] int8: what each game's next mover sees."""
    masks: Array
    """[N, A] bool: its legal actions."""
    seat: Array
    """[N] who that is."""
    rewards: Array
    """[N, players] of the games that this move ended, and else 0."""
    done: Array
    """[N] whether this move ended the game, which has then been dealt anew."""


def _one_each(noun: str, given: Any, indices: Array) -> Sequence[Any]:
    listed = isinstance(given, list | tuple)
    if given is not None and (not listed or len(given) != len(indices)):
        raise ValueError(
            f"{noun}s must be a list with one {noun} for each of {len(indices)} games selected,"
            f" not {f'a list of {len(given)}' if listed else f'a {type(given).__name__}'}."
        )
    return given or ()


class Engine:
    """Many games at once, already dealt.

    Args:
        rules: `Rules`, or a game's name for its defaults.
        num_games: The size of the batch.
        seed: Game ``i`` gets the same deals whatever the batch size, `jit` and `threads`.
        jit: Run the rules fused by Numba, or else by NumPy alone.
        threads: The most threads to use on a large batch. ``None`` is one for each core.
        history: Keep each game's actions, for `history` and `information_state`.

    Every array that it returns is new, and stays as it is. Use it from one thread at a time.
    """

    def __init__(
        self,
        rules: Rules | str,
        num_games: int = 1,
        seed: Seed = None,
        *,
        jit: bool = True,
        threads: int | None = None,
        history: bool = False,
    ) -> None:
        self.rules = as_rules(rules)
        self.jit = bool(jit) and CAN_COMPILE
        self.threads = checked_threads(threads)
        self.description = describe(self.rules, bool(history))
        self.layout = layout(self.rules)
        self.num_actions = self.rules.num_actions
        self.observation_size = self.layout.size
        shape = checked_count("num_games", num_games, 1, MAX_GAMES), self.description.row_width
        self._adopt(np.zeros(shape, np.int64))
        self.reset(seed=seed_sequence(None) if seed is None else seed)

    def _adopt(self, rows: Array) -> None:
        # A fused loop wants a game's words together; NumPy wants a field's.
        self.rows = np.asarray(rows, order="C" if self.jit else "F")
        self.num_games, self._flags, self.outputs = len(rows), self.description.words, Outputs()
        # 0 for a small batch, which runs the kernels that all rules have in common.
        self._threads = min(self.threads, self.num_games // _GAMES_PER_THREAD, MAX_THREADS)

    def run(self, kernel: Kernel, *arrays: Any) -> int:
        """Run ``kernel(start, stop, flags, rows, *arrays)`` over the batch."""
        if self._threads and self.jit:
            return kernel.share(self.num_games, self._threads, self._flags, self.rows, *arrays)
        # `Kernel.run`, less a call that one game would pay for several times a move.
        loop = kernel.fused if self.jit else kernel.numpy
        return loop(0, self.num_games, self._flags, self.rows, *arrays) or 0

    def __len__(self) -> int:
        return self.num_games

    def __repr__(self) -> str:
        return f"Engine({self.rules!r}, num_games={self.num_games}, jit={self.jit})"

    def reset(
        self,
        where: ArrayLike | None = None,
        *,
        deals: Sequence[Deal] | None = None,
        positions: Sequence[Position] | None = None,
        seed: Seed | Sequence[Seed] = None,
    ) -> None:
        """Start the next deal in every game, or in those that the bool array `where` selects.

        `deals` or `positions` gives one for each game selected. A `seed` restarts their streams
        of deals; in a list with a seed for every game, ``None`` leaves a stream running.
        """
        selected = self.selection(where)
        if deals is None and positions is None and seed is None:
            self.run(kernels.deal, selected, False)
            return
        if deals is not None and positions is not None:
            raise ValueError("A game starts from a deal or from a position: give only one.")
        # Everything is checked before anything is written.
        indices, described = np.flatnonzero(selected), self.description
        hands = check_deals(_one_each("deal", deals, indices), described)
        words = [check_position(p, described) for p in _one_each("position", positions, indices)]
        if seed is not None:
            self._restart_streams(indices, seed)
        if hands:
            store_deals(described, self.rows, indices, hands)
        self.run(kernels.deal, selected, bool(hands))
        if words:
            store_positions(self.rows, indices, words)

    def _restart_streams(self, indices: Array, seed: Seed | Sequence[Seed]) -> None:
        new_streams = streams(seed, self.num_games)
        if isinstance(seed, list | tuple):
            indices = indices[[seed[index] is not None for index in indices]]
        game = game_at(self.rows, indices)
        game.stream, game.deals = as_field(new_streams[indices]), 0

    def selection(self, where: ArrayLike | None) -> Array:
        """`where` as a checked bool array. ``None`` selects every game."""
        if where is None:
            return np.ones(self.num_games, np.bool_)
        selected = np.array(where)
        if selected.dtype != np.bool_ or selected.shape != (self.num_games,):
            raise ValueError(
                f"Games are selected by a bool array of shape ({self.num_games},),"
                f" not {selected.dtype} of shape {selected.shape}."
            )
        return selected

    def step(self, actions: ArrayLike) -> None:
        """Make one move in each game. Finished games ignore theirs.

        If any action is illegal, this raises `IllegalActionError` and no game changes.
        """
        self.run(kernels.apply, self.checked_moves(actions))

    def advance(self, actions: ArrayLike) -> Turn:
        """`step`, deal the finished games anew, and observe, all in one pass over the batch.

        A game that was over already is dealt anew too, with no reward.
        """
        moves, size = self.checked_moves(actions), self.num_games
        seen = self.outputs.empty(size, self.observation_size)
        masks = self.outputs.empty(size, self.num_actions)
        ends = np.empty((size, self.rules.players)), np.empty(size, np.bool_)
        self.run(kernels.advance, moves, self.layout.words, seen, masks, *ends)
        return Turn(seen, masks.view(np.bool_), moves, *ends)

    def checked_moves(self, actions: ArrayLike, forfeit: bool = False) -> Array:
        """Check actions, and return them as the moves that `kernels.apply` takes.

        With `forfeit`, an action that is within range but illegal becomes `kernels.ILLEGAL`.
        """
        given = np.asarray(actions)
        if given.dtype.kind not in "iu" and given.size:  # NumPy takes [] for floats
            raise TypeError(f"Actions in {self.rules.game} must be integers, not {given.dtype}.")
        if given.shape != (self.num_games,):
            raise ValueError(
                f"Actions in {self.rules.game} must have shape ({self.num_games},), one for each"
                f" game, not {given.shape}."
            )
        moves = np.empty(self.num_games, np.int64)
        # np.require would do, but takes longer than a small batch's whole step.
        words = given.astype(np.int64, order="C", copy=not given.flags.carray)
        if self.run(kernels.check_actions, words, moves):
            refused = moves == kernels.ILLEGAL
            if forfeit:
                refused &= (given < 0) | (given >= self.num_actions)
            if refused.any():
                index = int(refused.argmax())
                raise IllegalActionError(self.why_illegal(index, int(given[index])), index)
        return moves

    def why_illegal(self, index: int, action: int) -> str:
        """A message that names the game, the action and the legal actions."""
        game = self.take([index])
        legal = np.flatnonzero(game.masks()[0]).tolist()
        choices = ", ".join(f"{choice} ({action_name(choice, self.rules)})" for choice in legal)
        in_range = 0 <= action < self.num_actions
        fault = (
            f"({action_name(action, self.rules)}) is illegal"
            if in_range
            else f"is outside the range 0 to {self.num_actions - 1}"
        )
        return (
            f"Action {action} {fault} for seat {game.seat[0]} in game {index} of"
            f" {self.rules.game}. The legal actions are {choices}."
        )

    @property
    def seat(self) -> Array:
        """[N] who moves."""
        return self.rows[:, SEAT_WORD].copy()

    @property
    def done(self) -> Array:
        """[N] whether the game is over."""
        out = np.empty(self.num_games, np.bool_)
        self.run(kernels.done, out)
        return out

    def masks(self) -> Array:
        """[N, A] bool: the mover's legal actions. A finished game allows only the pass."""
        out = self.outputs.empty(self.num_games, self.num_actions)
        self.run(kernels.masks, out)
        return out.view(np.bool_)

    def observe(self, seat: int | None = None) -> Array:
        """[N, F] int8: what the mover sees, or what the given seat does."""
        return self.view_of(self._viewer(seat), self.layout)

    def information_state(self, seat: int | None = None) -> Array:
        """[N, I] int8: `observe`, followed by the order of all that the seat has seen.

        It needs ``history=True``.
        """
        self._require_history()
        return self.view_of(self._viewer(seat), layout(self.rules, False, INFORMATION_STATE))

    def state(self, seat: int | None = None) -> Array:
        """[N, S] int8, for a privileged critic: `observe`, followed by every hidden card."""
        return self.view_of(self._viewer(seat), layout(self.rules, True))

    def _viewer(self, seat: int | None) -> int:
        last = self.rules.players - 1
        return kernels.MOVER if seat is None else checked_count("seat", seat, 0, last)

    def view_of(self, viewer: int, parts: Layout) -> Array:
        """What a seat, `kernels.MOVER` or `kernels.LEARNER` sees, bar a match's scores."""
        out = self.outputs.empty(self.num_games, parts.size)
        self.run(kernels.observe, parts.words, viewer, out)
        if parts.has_history:
            self.run(kernels.remember, parts.words, viewer, out)
        if parts.privileged:
            self.run(kernels.reveal, parts.words, viewer, out)
        return out

    @property
    def rewards(self) -> Array:
        """[N, players], and 0 in a game that is not over."""
        out = np.zeros((self.num_games, self.rules.players))
        self.run(kernels.rewards, out)
        return out

    @property
    def places(self) -> Array:
        """[N, players], from 1; 0 while a seat's place is open."""
        return self.per_seat("place")

    @property
    def hands(self) -> Array:
        """[N, players, cards] bool, read-only."""
        return self._as_bools(self.per_seat("hand"))

    @property
    def table(self) -> Array:
        """[N, cards] bool, read-only."""
        return self._as_bools(self.per_game("table"))

    def per_game(self, field: str) -> Array:
        """[N]: one field of `Game`."""
        return self.rows[:, Game.fields.index(field)].copy()

    def fields(self, index: int) -> tuple[Game, list[Player]]:
        """A copy of one game's fields, and of each seat's, as Python's integers."""
        words = iter(self.rows[index].tolist())
        game, *players = (
            cast(Any, SimpleNamespace(**dict(zip(kind.fields, words, strict=False))))
            for kind in (Game, *[Player] * self.rules.players)
        )
        return game, players

    def per_seat(self, field: str) -> Array:
        """[N, players]: one field of `Player`."""
        game = game_at(self.rows, EVERY_ROW)
        seats = range(self.rules.players)
        return np.stack([getattr(player_at(game, seat), field) for seat in seats], axis=1)

    def _as_bools(self, cards: Any) -> Array:
        octets = cards.astype("<i8")[..., None].view(np.uint8)
        bools = np.unpackbits(octets, -1, self.rules.num_cards, "little").view(np.bool_)
        bools.flags.writeable = False
        return bools

    def deal(self, index: int = 0) -> dict[str, Any]:
        """The deal with which a game began, as `reset` takes it."""
        return self.deals(self._indices([index]))[0]

    def deals(self, indices: Array) -> list[dict[str, Any]]:
        """`deal` for each of these games."""
        return read_deals(self.description, self.rows, indices)

    def position(self, index: int = 0) -> dict[str, Any]:
        """A game as it stands, hidden cards and all, as a dict that JSON and `reset` take."""
        return read_position(self.description, self.rows[self._indices([index])])

    def history(self, index: int = 0) -> list[int]:
        """A game's actions since its deal or given position. It needs ``history=True``.

        This is privileged: it names the cards that were discarded face down.
        """
        chosen = self._indices([index])
        return list(self.logs(chosen)[0, : game_at(self.rows, chosen[0]).moves].tobytes())

    def logs(self, indices: Array | slice = EVERY_ROW) -> Array:
        """[N, longest game] int8: `history` for many games. Past a game's end it is junk."""
        self._require_history()
        described = self.description
        return bytes_of(game_at(self.rows, indices), described.flags.log_at, described.longest_game)

    def keep_history(self) -> None:
        """Keep a history from now on. It is whole only for games that have had no move yet."""
        if not self.description.history:
            self.description = describe(self.rules, True)
            more = self.description.row_width - self.rows.shape[1]
            self._adopt(np.pad(self.rows, [(0, 0), (0, more)]))

    def _require_history(self) -> None:
        if not self.description.history:
            raise ValueError("This engine keeps no actions. Build it with history=True.")

    def take(self, indices: ArrayLike) -> Self:
        """An independent engine of these games, futures included. Repeats are allowed."""
        return self.with_rows(self.rows[self._indices(indices)])

    def copy_games(self, source: Self, indices: Array) -> None:
        """Make these games what they are in another engine of the same rules."""
        self.rows[indices] = source.rows[indices, : self.rows.shape[1]]

    def followed_by(self, others: Sequence[Self]) -> Self:
        """An independent engine of these games and then those of others like it."""
        return self.with_rows(np.concatenate([games.rows for games in (self, *others)]))

    def _indices(self, indices: ArrayLike) -> Array:
        """Checked indices, from a list of them or from a bool for each game."""
        chosen = np.asarray(indices)
        if chosen.dtype == np.bool_ and chosen.ndim == 1:
            chosen = np.flatnonzero(self.selection(chosen))
        if chosen.dtype.kind not in "iu" or chosen.ndim != 1 or not 1 <= len(chosen) <= MAX_GAMES:
            raise ValueError(
                f"Games are named by a list of 1 to {MAX_GAMES:,} whole numbers, or by a bool for"
                f" each game, of which one at least is True; not by {indices!r:.60}."
            )
        for index in (int(chosen.min()), int(chosen.max())):
            if not -self.num_games <= index < self.num_games:
                raise IndexError(
                    f"There is no game {index}: this engine's are 0 to {self.num_games - 1}."
                )
        return chosen

    def resample(self, seat: int | None, rng: np.random.Generator) -> Self:
        """An engine in which the cards hidden from a seat (``None``: the mover) are dealt anew.

        Every placement of them that fits the seat's observation is equally likely. Nothing else
        that is hidden carries over: the stock's order and all later deals come from `rng`.
        A history keeps its open moves, so the seat's information state stays the same.
        """
        viewer, old = self._viewer(seat), game_at(self.rows, EVERY_ROW)
        observers = self.seat if seat is None else np.full(self.num_games, viewer)
        observations = self.view_of(viewer, self.layout)
        games = self._recalled(observations, observers)
        # These are open to all, though an observation does not show them, or not in full.
        new = game_at(games.rows, EVERY_ROW)
        new.seat, new.forfeited = old.seat, old.forfeited
        new.learner, new.lineup = old.learner, old.lineup
        for each_seat in range(self.rules.players):
            player_at(new, each_seat).passes = player_at(old, each_seat).passes
        games._deal_hidden_cards(observations, observers, rng)
        if self.description.history:
            games.run(retell, self.rows, observers)
        return games

    @classmethod
    def from_observations(
        cls,
        rules: Rules | str,
        observations: ArrayLike,
        rng: np.random.Generator,
        *,
        jit: bool = True,
        threads: int | None = None,
    ) -> Self:
        """A game for each of [N, F] observations, dealt as by `resample`, seen from seat 0."""
        model = cls(rules, seed=0, jit=jit, threads=threads)
        seen, _ = checked_observations(observations, model.rules)
        seen = np.ascontiguousarray(seen[:, : model.observation_size])
        observers = np.zeros(
            checked_count("The number of games", len(seen), 1, MAX_GAMES), np.int64
        )
        games = model._recalled(seen, observers)
        games._deal_hidden_cards(seen, observers, rng)
        ranked_at_the_end = model.rules.ranking != Ranking.GOING_OUT
        placed_early = ranked_at_the_end and games.places[~games.done].any()
        if placed_early or not np.array_equal(games.observe(0), seen):
            raise ValueError(f"An observation contradicts itself: no {model.rules} gives it.")
        return games

    def _recalled(self, observations: Array, observers: Array) -> Self:
        shape = len(observations), self.rows.shape[1]
        games = self.with_rows(np.zeros(shape, np.int64, "C" if self.jit else "F"))
        games.run(kernels.read, self.layout.words, observations, observers)
        return games

    def _deal_hidden_cards(
        self, observations: Array, observers: Array, rng: np.random.Generator
    ) -> None:
        if not isinstance(rng, np.random.Generator):
            raise TypeError(f"rng must be like numpy.random.default_rng(0), not {rng!r:.60}.")
        new_streams = random_keys(rng, self.num_games)
        if self.run(deal_hidden_cards, self.layout.words, observations, observers, new_streams):
            raise ValueError(f"An observation contradicts itself: no {self.rules} gives it.")

    def with_rows(self, rows: Array) -> Self:
        """An engine like this one that owns these rows of state."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        other._adopt(rows)
        return other

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Ray and joblib hand over large arrays read-only, and a kernel would write regardless.
        vars(self).update(state, rows=np.require(state["rows"], requirements="W"))

    def __copy__(self) -> Self:
        return self.with_rows(copy.copy(self.rows))


def mask_for(rules: Rules, observation: Array) -> Array:
    """[A] the mover's mask, from its own observation."""
    described = describe(rules)
    state = described.words, np.zeros((1, described.row_width), np.int64)
    mask, seat = np.empty((1, rules.num_actions), np.int8), np.zeros(1, np.int64)
    kernels.read.run(1, *state, layout(rules).words, observation[None], seat, jit=may_compile.get())
    kernels.masks.run(1, *state, mask, jit=may_compile.get())
    return mask.ravel()

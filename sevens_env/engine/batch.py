"""`Engine`: a batch of games of one set of rules, with every seat played by the caller."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numba import config
from numpy.typing import ArrayLike

from sevens_env.cards import action_name, is_whole_number
from sevens_env.engine import kernels
from sevens_env.engine.given_deals import Deal, check_deal, read_deals, store_deals
from sevens_env.engine.layout import layout
from sevens_env.engine.primitives import Array, Kernel, as_field
from sevens_env.engine.seeds import Seed, seed_sequence, streams
from sevens_env.engine.state import EVERY_ROW, Game, flag_words, game_at, player_at, row_width
from sevens_env.rules import Rules, as_rules

MAX_GAMES = 1 << 22
# With fewer games than this, waking a thread costs more than it saves.
_GAMES_PER_THREAD = 8192
_IN_PLAY, _SEAT = Game.fields.index("in_play"), Game.fields.index("seat")


class IllegalActionError(ValueError):
    """An action that the rules do not allow now. `index` is the game's place in its batch."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


def checked_count(name: str, value: Any, least: int, most: int) -> int:
    """The value as an int, if it is a whole number within these limits."""
    if not is_whole_number(value) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


class Engine:
    """Many games at once, already dealt.

    Args:
        rules: `Rules`, or a game's name for its defaults.
        num_games: The size of the batch.
        seed: Game ``i`` gets the same deals whatever the batch size, `jit` and `threads`.
        jit: Run the rules fused by Numba, or else by NumPy alone.
        threads: The most threads to use on a large batch. ``None`` is one for each core.
        history: Keep each game's actions, for `history`.

    Every array that it returns is new, and stays as it is.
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
        self.jit = bool(jit)
        cores = config.NUMBA_DEFAULT_NUM_THREADS
        self.threads = cores if threads is None else checked_count("threads", threads, 1, 1024)
        self.flags = flag_words(self.rules, history)
        self.layout = layout(self.rules)
        self.num_actions = self.rules.num_actions
        self.observation_size = self.layout.size
        shape = checked_count("num_games", num_games, 1, MAX_GAMES), row_width(self.rules, history)
        self._adopt(np.zeros(shape, np.int64))
        self.reset(seed=seed_sequence(None) if seed is None else seed)

    def _adopt(self, rows: Array) -> None:
        # A fused loop wants a game's words together; NumPy wants a field's.
        self.rows = np.asarray(rows, order="C" if self.jit else "F")
        self.num_games = len(rows)
        self._threads = max(1, min(self.threads, self.num_games // _GAMES_PER_THREAD))

    def run(self, kernel: Kernel, *arrays: Any) -> int:
        """Run ``kernel(start, stop, flags, rows, *arrays)`` over the batch."""
        if self.jit and self._threads == 1:
            return kernel.fused(0, self.num_games, self.flags, self.rows, *arrays) or 0
        state = self.flags, self.rows
        return kernel.run(self.num_games, *state, *arrays, jit=self.jit, threads=self._threads)

    def __len__(self) -> int:
        return self.num_games

    def __repr__(self) -> str:
        return f"Engine({self.rules!r}, num_games={self.num_games}, jit={self.jit})"

    def reset(
        self,
        where: ArrayLike | None = None,
        *,
        deals: Sequence[Deal] | None = None,
        seed: Seed | Sequence[Seed] = None,
    ) -> None:
        """Start the next deal in every game, or in those that the bool array `where` selects.

        `deals` gives one deal for each game selected. A `seed` restarts their streams of deals.
        """
        selected = self.selection(where)
        if deals is not None or seed is not None:
            self._prepare(np.flatnonzero(selected), deals, seed)
        self.run(kernels.deal, selected, deals is not None)

    def _prepare(self, indices: Array, deals: Any, seed: Seed | Sequence[Seed]) -> None:
        # Everything is checked before anything is written.
        new_streams = None if seed is None else streams(seed, self.num_games)[indices]
        if deals is not None:
            if not isinstance(deals, list | tuple) or len(deals) != len(indices):
                raise ValueError(
                    f"deals must be a list with one deal for each of {len(indices)} games selected."
                )
            if deals:
                store_deals(self.rows, indices, [check_deal(deal, self.rules) for deal in deals])
        if new_streams is not None:
            game = game_at(self.rows, indices)
            game.stream, game.deals = as_field(new_streams), 0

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
        self.run(kernels.apply, self.vet(actions))

    def vet(self, actions: ArrayLike, forfeit: bool = False) -> Array:
        """Check actions, and return them as the moves that `kernels.apply` takes.

        With `forfeit`, an action that is within range but illegal becomes `kernels.ILLEGAL`.
        """
        given = np.asarray(actions)
        if given.dtype.kind not in "iu":
            raise TypeError(f"Actions in {self.rules.game} must be integers, not {given.dtype}.")
        if given.shape != (self.num_games,):
            raise ValueError(
                f"Actions in {self.rules.game} must have shape ({self.num_games},), one for each"
                f" game, not {given.shape}."
            )
        moves = np.empty(self.num_games, np.int64)
        if self.run(kernels.vet, given.astype(np.int64, order="C"), moves):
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
        return self.rows[:, _SEAT].copy()

    @property
    def done(self) -> Array:
        """[N] whether the game is over."""
        return np.asarray(self.rows[:, _IN_PLAY] == 0)

    def masks(self) -> Array:
        """[N, A] bool: the mover's legal actions. A finished game allows only the pass."""
        out = np.empty((self.num_games, self.num_actions), np.int8)
        self.run(kernels.masks, out)
        return out.view(np.bool_)

    def observe(self, seat: int | None = None) -> Array:
        """[N, F] int8: what the mover sees, or what the given seat does."""
        return self.view_of(self._viewer(seat))

    def state(self, seat: int | None = None) -> Array:
        """[N, S] int8, for a privileged critic: `observe`, followed by every hidden card."""
        return self.view_of(self._viewer(seat), privileged=True)

    def _viewer(self, seat: int | None) -> int:
        last = self.rules.players - 1
        return kernels.MOVER if seat is None else checked_count("seat", seat, 0, last)

    def view_of(self, viewer: int, privileged: bool = False) -> Array:
        """`observe` or `state` for a seat, `kernels.MOVER` or `kernels.LEARNER`, unchecked."""
        parts = layout(self.rules, True) if privileged else self.layout
        out = np.empty((self.num_games, parts.size), np.int8)
        self.run(kernels.observe, parts.words, viewer, out)
        if privileged:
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
        return self._as_bools(game_at(self.rows, EVERY_ROW).table)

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
        return read_deals(self.rows, np.array([index]), self.rules)[0]

    def history(self, index: int = 0) -> list[int]:
        """A game's actions since its deal. It needs ``history=True``."""
        log = self.rows[index, row_width(self.rules) :].astype("<i8").view(np.uint8)
        if not log.size:
            raise ValueError("This engine keeps no actions. Build it with history=True.")
        return list(log[: game_at(self.rows, index).moves].tobytes())

    def take(self, indices: ArrayLike) -> Self:
        """An independent engine of these games, futures included. Repeats are allowed."""
        chosen = np.asarray(indices)
        if chosen.ndim != 1 or not 1 <= len(chosen) <= MAX_GAMES:
            raise ValueError(f"take needs a list of 1 to {MAX_GAMES:,} games' indices.")
        return self.with_rows(self.rows[chosen])

    def with_rows(self, rows: Array) -> Self:
        """An engine like this one that owns these rows of state."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        other._adopt(rows)
        return other

    def __copy__(self) -> Self:
        return self.with_rows(copy.copy(self.rows))

"""`Engine`: a batch of games of one set of rules, with every seat played by the caller."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sevens_env.actions import action_name
from sevens_env.backend import CAN_COMPILE, Array, as_field
from sevens_env.engine import kernels
from sevens_env.engine.chance import random_keys
from sevens_env.engine.description import describe
from sevens_env.engine.limits import (
    MAX_GAMES,
    checked_count,
    checked_indices,
    checked_selection,
    checked_threads,
    one_each,
)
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
from sevens_env.engine.rows import Rows
from sevens_env.engine.seeds import Seed, seed_sequence, streams
from sevens_env.engine.state import EVERY_ROW, SEAT_WORD, game_at, player_at
from sevens_env.presets import Ranking
from sevens_env.rules import Rules, as_rules, round_rules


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


class Engine(Rows):
    """Many games at once, already dealt.

    Args:
        rules: `Rules`, or a game's name for its defaults.
        num_games: The size of the batch, up to 4,194,304.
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

        An impossible position is refused, and no game changes. The checks cover where each card
        lies, hand sizes in ``bieqi-draw``, the lead, eliminations, places, and what forced passes
        and discards prove. They do not look for a sequence of turns that leads to the position.
        """
        selected = self.selection(where)
        if deals is None and positions is None and seed is None:
            self.run(kernels.deal, selected, False)
            return
        if deals is not None and positions is not None:
            raise ValueError("A game starts from a deal or from a position: give only one.")
        # Everything is checked before anything is written.
        indices, described = np.flatnonzero(selected), self.description
        hands = check_deals(one_each("deal", deals, indices), described)
        words = [check_position(p, described) for p in one_each("position", positions, indices)]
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
        return checked_selection(where, self.num_games)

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
        kernel = kernels.observe_and_remember if parts.has_history else kernels.observe
        self.run(kernel, parts.words, viewer, out)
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

    def _as_bools(self, cards: Any) -> Array:
        octets = cards.astype("<i8")[..., None].view(np.uint8)
        bools = np.unpackbits(octets, -1, self.rules.num_cards, "little").view(np.bool_)
        bools.flags.writeable = False
        return bools

    def deal(self, index: int = 0) -> dict[str, Any]:
        """The deal with which a game began, as `reset` takes it.

        A game that began at a position has none.
        """
        return self.deals(checked_indices([index], len(self)))[0]

    def deals(self, indices: Array) -> list[dict[str, Any]]:
        """`deal` for each of these games."""
        return read_deals(self.description, self.rows, indices)

    def position(self, index: int = 0) -> dict[str, Any]:
        """A game as it stands, hidden cards and all, as a dict that JSON and `reset` take.

        A game started from it shows every seat the same, and draws the same cards.
        """
        return read_position(self.description, self.rows[checked_indices([index], len(self))])

    def history(self, index: int = 0) -> list[int]:
        """A game's actions since its deal or given position. It needs ``history=True``.

        This is privileged: it names the cards that were discarded face down.
        """
        chosen = checked_indices([index], len(self))
        return list(self.logs(chosen)[0, : game_at(self.rows, chosen[0]).moves].tobytes())

    def take(self, indices: ArrayLike) -> Self:
        """Copy games into an independent engine, by index or by a bool for each game.

        An index may repeat. A copy has the same future: the same stock, the same later deals and
        the same choices by rule bots.
        """
        return self.with_rows(self.rows[checked_indices(indices, len(self))])

    def resample(self, seat: int | None, rng: np.random.Generator) -> Self:
        """An engine in which the cards hidden from a seat (``None``: the mover) are dealt anew.

        The seat's observation, mask and hints stay the same. The cards are read from that
        observation alone, and the stock's order and all later deals come from `rng`, so nothing can
        leak.

        Every placement of the hidden cards is equally likely, if it fits these facts:

        - The size of each hand, each pile of discards and the stock.
        - A seat that was forced to pass or discard, or that used a "when_stuck" Joker, holds none
          of the cards that were playable then.
        - Such a card is among its discards only if it could have been discarded earlier.
        - The Joker is with its known holder, and is never the only card of a seat in play.
        - The first mover holds the lead, in ``paiqi`` and in ``fantan`` with ``lead``.
        - In ``bieqi-draw`` somebody holds a playable card, unless the game ended for want of one.
        - A finished game's places follow from the pips, where pips count. This is met by dealing
          again, up to 4,096 times. After that the game keeps its places and rewards, but its hidden
          pips may not add up to them.

        Only proof counts. A pass that might have been chosen says nothing, and a king is as likely
        a discard as an ace.

        With ``history=True`` the open moves are kept, and so is the seat's information state. What
        the others drew and discarded, and when, is made up to fit, so `deal`, `history` and records
        work on the result.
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
            self._require_history()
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
        """A game for each of [N, F] observations, dealt as by `resample`, seen from seat 0.

        An observation does not show a forfeit, so such a game is rewarded by its places.
        The games have no history, even where the observations are information states.
        """
        model = cls(round_rules(rules), seed=0, jit=jit, threads=threads)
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

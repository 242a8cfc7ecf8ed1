"""`Rules`: one game with its options, frozen and validated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from sevens_env.cards import (
    NUM_CARDS,
    SEVENS,
    SPECIAL,
    Cards,
    card,
    card_names,
    cards_in,
    is_whole_number,
    of_ranks,
)
from sevens_env.presets import MATCH, PRESETS, ROUND_GAME, Preset, Ranking

GAMES = tuple(PRESETS)

_CHOICES: dict[str, Sequence[object]] = {
    "reward": ("place", "win"),
    "passes": range(8),
    "must_play": (False, True),
    "wrap": (False, True),
    "joker": ("when_stuck", "anytime"),
    "tiebreak": ("cards_played", "none"),
    "penalty": ("cards", "pips"),
    "suits": range(1, 5),
    "hand_size": range(1, 11),
}
_OF_EVERY_GAME = {"reward": "place", "suits": 4, "ranks": (1, 13)}
_LISTED_ONLY_IF_CHANGED = ("suits", "ranks", "hand_size", "wrap")


def default_options(game: str) -> dict[str, Any]:
    """Every option that a game has, ``players`` first, with its default."""
    preset = PRESETS[game]
    return {"players": preset.default_players, **preset.defaults, **_OF_EVERY_GAME}


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """One game with its player count and options, as in ``Rules("sevens", players=3, passes=2)``.

    An option that the game does not have is refused, and reads as ``None``.
    """

    game: str
    players: int
    reward: str
    suits: int = 4
    ranks: tuple[int, int] = (1, 13)
    passes: int | None = None
    must_play: bool | None = None
    wrap: bool | None = None
    joker: str | None = None
    tiebreak: str | None = None
    lead: int | None = None
    penalty: str | None = None
    hand_size: int | None = None

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        if game not in GAMES:
            raise ValueError(f"Unknown game {game!r}. The games are {', '.join(GAMES)}.")
        defaults = default_options(game)
        for name in options:
            if name not in defaults:
                raise ValueError(
                    f"{game} has no option {name!r}. Its options are {', '.join(defaults)}."
                )
        if players is not None:
            options["players"] = players
        object.__setattr__(self, "game", game)
        for name, value in (defaults | options).items():
            object.__setattr__(self, name, _checked_option(game, name, value))
        self._check_deck()

    def _check_deck(self) -> None:
        deck = f"suits={self.suits} and ranks={self.ranks}"
        if self.lead is not None and not self.cards >> self.lead & 1:
            raise ValueError(f"The lead, {card_names([self.lead])}, is not in a deck of {deck}.")
        if self.wrap and self.ranks != _OF_EVERY_GAME["ranks"]:
            raise ValueError(
                f"wrap joins the ace to the king, so it cannot have ranks={self.ranks}."
            )
        cards, needed = (self.cards & ~SEVENS).bit_count(), self.players * (self.hand_size or 1)
        if cards < needed:
            hands = f" and hand_size={self.hand_size}" if self.hand_size else ""
            raise ValueError(
                f"{self.game} with players={self.players}{hands} needs {needed} cards other than"
                f" 7s, but a deck of {deck} has {cards}."
            )

    @property
    def preset(self) -> Preset:
        """What is fixed about the game."""
        return PRESETS[self.game]

    @property
    def options(self) -> dict[str, Any]:
        """The settings, fit for JSON and for ``Rules(game, **options)``.

        Those that change the deck or the board are listed only where they are not the default.
        """
        names = [n for n in default_options(self.game) if n not in _LISTED_ONLY_IF_CHANGED]
        return {name: getattr(self, name) for name in names} | self.changed_options

    @property
    def changed_options(self) -> dict[str, Any]:
        """The settings that differ from the game's defaults."""
        defaults = default_options(self.game).items()
        return {n: getattr(self, n) for n, default in defaults if getattr(self, n) != default}

    @cached_property
    def cards(self) -> Cards:
        """The cards that the game is played with, bar the Joker."""
        return _cards(*self.ranks, self.suits)

    @property
    def num_actions(self) -> int:
        """105 where a card can be discarded or played with the Joker, else 53."""
        return SPECIAL + NUM_CARDS if self.joker or self.preset.discards else SPECIAL

    @property
    def num_cards(self) -> int:
        """How many ids a card can have: 53 with the Joker, else 52, whatever the deck."""
        return NUM_CARDS + bool(self.joker)

    @property
    def ranking(self) -> Ranking:
        """What decides the places, the options included."""
        if self.tiebreak == "cards_played":
            return Ranking.CARDS_LEFT_THEN_PLAYED
        return Ranking.PIPS_LEFT if self.penalty == "pips" else self.preset.ranking

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"Rules({self.game!r}{options})"


@cache
def _cards(lowest: int, highest: int, suits: int) -> Cards:
    return of_ranks(range(lowest, highest + 1), suits)


def as_rules(game: Rules | str, **options: Any) -> Rules:
    """The rules for a game's name or for `Rules`, with these options laid over them."""
    if not isinstance(game, Rules):
        return _DEFAULT_RULES[game] if game in GAMES and not options else Rules(game, **options)
    return Rules(game.game, **(game.options | options)) if options else game


def option_values(game: str, name: str) -> Sequence[Any]:
    """Every value that one of a game's options can have, for any option but ``ranks``."""
    if name == "lead":
        return (None, *cards_in(SEVENS))
    return PRESETS[game].player_counts if name == "players" else _CHOICES[name]


def round_rules(game: Rules | str) -> Rules:
    """`as_rules`, where "match" stands for the game of its rounds."""
    return as_rules(ROUND_GAME if isinstance(game, str) and game == MATCH else game)


def _checked_option(game: str, name: str, value: Any) -> object:
    if name == "lead":
        return _checked_lead(value)
    if name == "ranks":
        return _checked_ranks(value)
    choices = option_values(game, name)
    if isinstance(choices, range):
        if is_whole_number(value) and value in choices:
            return int(value)
        valid = f"a whole number from {choices[0]} to {choices[-1]}"
    else:
        if value in choices:
            return choices[choices.index(value)]
        valid = " or ".join(map(repr, choices))
    raise ValueError(f"In {game}, {name} must be {valid}, not {value!r}.")


def _checked_ranks(value: Any) -> tuple[int, int]:
    ends = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(ends, str) and (typed := re.fullmatch(r"\s*(\d\d?)\s*[-–]\s*(\d\d?)\s*", ends)):
        ends = int(typed[1]), int(typed[2])
    is_pair = isinstance(ends, list | tuple) and len(ends) == 2 and all(map(is_whole_number, ends))
    if not is_pair or not 1 <= ends[0] <= 7 <= ends[1] <= 13:
        raise ValueError(
            "ranks must be the lowest rank, from 1 to 7, and the highest, from 7 to 13, as in"
            f" (4, 10) or 4-10, not {value!r:.60}."
        )
    return int(ends[0]), int(ends[1])


def _checked_lead(value: Any) -> int | None:
    if value is None:
        return None
    sevens = cards_in(SEVENS)
    problem = ValueError(f"lead must be None or a 7 ({card_names(sevens)}), not {value!r}.")
    try:
        lead = card(value)
    except ValueError:
        raise problem from None
    if lead not in sevens:
        raise problem
    return lead


_DEFAULT_RULES = {game: Rules(game) for game in GAMES}

"""`Rules`: a frozen, validated description of one game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sevens_env.cards import (
    NUM_CARDS,
    SEVENS,
    SPECIAL,
    card,
    card_names,
    cards_in,
    is_whole_number,
)
from sevens_env.presets import PRESETS, Preset, Ranking

GAMES = tuple(PRESETS)

_CHOICES: dict[str, Sequence[object]] = {
    "reward": ("place", "win"),
    "passes": range(8),
    "must_play": (False, True),
    "joker": ("when_stuck", "anytime"),
    "tiebreak": ("cards_played", "none"),
    "penalty": ("cards", "pips"),
}


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """One game with its player count and options, as in ``Rules("sevens", players=3, passes=2)``.

    An option that the game does not have is refused, and reads as ``None``.
    """

    game: str
    players: int
    reward: str
    passes: int | None = None
    must_play: bool | None = None
    joker: str | None = None
    tiebreak: str | None = None
    lead: int | None = None
    penalty: str | None = None

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        if game not in GAMES:
            raise ValueError(f"Unknown game {game!r}. The games are {', '.join(GAMES)}.")
        preset = PRESETS[game]
        defaults = {"players": preset.default_players, "reward": "place", **preset.defaults}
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

    @property
    def preset(self) -> Preset:
        """What is fixed about the game."""
        return PRESETS[self.game]

    @property
    def options(self) -> dict[str, Any]:
        """Every setting but the game, fit for JSON and for ``Rules(game, **options)``."""
        names = ("players", *self.preset.defaults, "reward")
        return {name: getattr(self, name) for name in names}

    @property
    def num_actions(self) -> int:
        """105 where a card can be discarded or played with the Joker, else 53."""
        return SPECIAL + NUM_CARDS if self.joker or self.preset.discards else SPECIAL

    @property
    def num_cards(self) -> int:
        """53 with the Joker, else 52."""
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


def as_rules(game: Rules | str, **options: Any) -> Rules:
    """The rules for a game's name or for `Rules`, with these options laid over them."""
    if not isinstance(game, Rules):
        return Rules(game, **options)
    return Rules(game.game, **(game.options | options)) if options else game


def _checked_option(game: str, name: str, value: Any) -> object:
    if name == "lead":
        return _checked_lead(value)
    choices = PRESETS[game].player_counts if name == "players" else _CHOICES[name]
    if isinstance(choices, range):
        if is_whole_number(value) and value in choices:
            return int(value)
        valid = f"a whole number from {choices[0]} to {choices[-1]}"
    else:
        if value in choices:
            return choices[choices.index(value)]
        valid = " or ".join(map(repr, choices))
    raise ValueError(f"In {game}, {name} must be {valid}, not {value!r}.")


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

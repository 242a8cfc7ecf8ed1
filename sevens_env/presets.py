"""The six games, each as a choice among the engine's mechanisms."""

from dataclasses import dataclass, field
from enum import IntEnum

from sevens_env.cards import card

MATCH, ROUND_GAME = "match", "joker"
"""The match's name, and the game that each of its rounds is."""


class Ranking(IntEnum):
    """What decides the places."""

    GOING_OUT = 0
    CARDS_LEFT = 1
    CARDS_LEFT_THEN_PLAYED = 2
    PIPS_LEFT = 3
    PIPS_DISCARDED = 4


@dataclass(frozen=True)
class Preset:
    """What is fixed about a game. `Rules` adds the player count and the options."""

    title: str
    env_id: str
    player_counts: range
    default_players: int
    ranking: Ranking
    defaults: dict[str, object] = field(default_factory=dict)
    """The options that the game has, besides those of every game, with their defaults."""
    sevens_start_down: bool = True
    """Whether the 7s start on the table. Any that were dealt leave the hands."""
    sevens_dealt: bool = True
    opener: int | None = None
    """The card whose holder moves first, and must play it unless it is on the table already."""
    must_play: bool = False
    discards: bool = False
    """Whether a player who cannot play discards instead of passing."""
    idle_rounds: int = 0
    """The game ends once everyone has passed this many times in a row. 0 is never."""


PRESETS = {
    "sevens": Preset(
        title="Traditional Sevens",
        env_id="Sevens-v0",
        player_counts=range(2, 9),
        default_players=4,
        ranking=Ranking.GOING_OUT,
        defaults={"passes": 3, "must_play": False, "wrap": False},
        opener=card("♦7"),
    ),
    "joker": Preset(
        title="Joker Sevens",
        env_id="SevensJoker-v0",
        player_counts=range(3, 9),
        default_players=4,
        ranking=Ranking.GOING_OUT,
        defaults={"passes": 3, "must_play": False, "joker": "when_stuck"},
        opener=card("♦7"),
    ),
    "bieqi": Preset(
        title="Bieqi Classic",
        env_id="Bieqi-v0",
        player_counts=range(2, 9),
        default_players=2,
        ranking=Ranking.CARDS_LEFT,
        sevens_dealt=False,
        idle_rounds=2,
    ),
    "bieqi-draw": Preset(
        title="Bieqi Draw (a modern variant)",
        env_id="BieqiDraw-v0",
        player_counts=range(2, 5),
        default_players=2,
        ranking=Ranking.CARDS_LEFT,
        defaults={"tiebreak": "cards_played", "hand_size": 10},
        sevens_dealt=False,
        idle_rounds=2,
    ),
    "fantan": Preset(
        title="Fan-Tan",
        env_id="FanTan-v0",
        player_counts=range(2, 9),
        default_players=4,
        ranking=Ranking.CARDS_LEFT,
        defaults={"lead": None, "penalty": "cards"},
        sevens_start_down=False,
        must_play=True,
    ),
    "paiqi": Preset(
        title="Pai Qi",
        env_id="PaiQi-v0",
        player_counts=range(2, 9),
        default_players=4,
        ranking=Ranking.PIPS_DISCARDED,
        sevens_start_down=False,
        opener=card("♠7"),
        must_play=True,
        discards=True,
    ),
}

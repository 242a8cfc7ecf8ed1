"""The opponents that a player may choose: the built-in ones, and those of the command line."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sevens_env.bots.agent import Agent, wanted_layout
from sevens_env.bots.files import load_bot_file
from sevens_env.bots.loading import load_agent, pinned_name
from sevens_env.bots.network import NetworkAgent
from sevens_env.engine.limits import checked_count
from sevens_env.engine.rules.match import MATCH, MOST_ROUNDS, ROUND_GAME, ROUNDS
from sevens_env.rules import Rules, as_rules
from sevens_env.support import printable
from sevens_env.web.rulebook import MENU

DEFAULT_GAME, DEFAULT_OPPONENT = "bieqi", "medium"
_BUILT_IN = {
    "easy": "Plays any card that fits, and never holds back.",
    "medium": "Plays like Easy on some turns, and like Hard on others.",
    "hard": "Follows good rules of thumb, such as blocking your cards.",
    "trained": "A neural network that learned the game by playing it.",
    "search": "Guesses at the hidden cards and looks ahead before it moves.",
    "perfect": "Never makes a mistake. The deal may still let you win.",
}


class Choice(NamedTuple):
    """What a player picks before a deal. `opponent` is a key of `Roster.opponents`."""

    game: str
    players: int
    opponent: str


class Opponent(NamedTuple):
    """An agent on offer."""

    spec: str
    label: str
    note: str
    made_for: Rules | None = None


def game_of_a_round(game: str) -> str:
    """The engine's game for an entry of the menu."""
    if game not in MENU:
        raise ValueError(f"Unknown game {game!r:.40}. The games are {', '.join(MENU)}.")
    return ROUND_GAME if game == MATCH else game


class Roster:
    """Turns a `Choice` into rules and an agent. Only the command line can name a file or a module.

    Args:
        specs: Agents to offer besides the built-in ones. The first is chosen at the start.
        game: The game chosen at the start. The default is that of the first agent's bot file.
        options: That game's options, which may include ``players``, and ``rounds`` for the match.
    """

    def __init__(
        self,
        specs: Sequence[str] = (),
        game: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        options = dict(options or {})
        self.opponents = {key: Opponent(key, key.title(), note) for key, note in _BUILT_IN.items()}
        self._agents: dict[tuple[str, Rules], Agent] = {}
        keys = [self._offer(spec.strip()) for spec in specs] or [DEFAULT_OPPONENT]

        made_for = self.opponents[keys[0]].made_for
        if made_for and wanted_layout(self._load(keys[0], made_for), made_for).has_scores:
            game = game or MATCH
        game = game or (made_for.game if made_for else DEFAULT_GAME)
        rounds = options.pop("rounds", ROUNDS) if game == MATCH else ROUNDS
        self._rounds = checked_count("rounds", rounds, 1, MOST_ROUNDS)
        base = game_of_a_round(game)
        self._rules = as_rules(made_for if made_for and made_for.game == base else base, **options)
        self.start = Choice(game, self._rules.players, keys[0])
        # A mistake on the command line is reported there, not in the page.
        self._load(keys[0], self._rules)
        for key in keys[1:]:
            if key not in _BUILT_IN:
                self._load(key, self.opponents[key].made_for or self._rules)

    def _offer(self, spec: str) -> str:
        if name := {pinned_name(key): key for key in _BUILT_IN}.get(pinned_name(spec)):
            return name
        # The browser files results under this key, so it is the same from one run to the next.
        key = "own-" + hashlib.sha256(ascii(spec).encode()).hexdigest()[:12]
        is_bot_file = spec.lower().endswith(".onnx")
        made_for = load_bot_file(os.path.expanduser(spec)).rules if is_bot_file else None
        self.opponents[key] = Opponent(spec, printable(spec), "From the command line.", made_for)
        return key

    def _load(self, key: str, rules: Rules) -> Agent:
        opponent = self.opponents[key]
        if (key, rules) not in self._agents:
            try:
                self._agents[key, rules] = load_agent(opponent.spec, rules)
            except ValueError:
                raise
            except Exception as error:  # loading may run the user's own code
                raise ValueError(f"{opponent.label} cannot play {rules.game}: {error}") from error
        return self._agents[key, rules]

    def rules(self, choice: Choice) -> Rules:
        """A bot file's own rules if they fit, or else the command line's, or else the defaults."""
        if choice.opponent not in self.opponents:
            offered = ", ".join(self.opponents)
            raise ValueError(f"Unknown opponent {choice.opponent!r:.40}. On offer are {offered}.")
        game, made_for = game_of_a_round(choice.game), self.opponents[choice.opponent].made_for
        if made_for and (made_for.game, made_for.players) == (game, choice.players):
            return made_for
        return as_rules(self._rules if self._rules.game == game else game, players=choice.players)

    def rounds(self, choice: Choice) -> int | None:
        """The length of the match, if that is the choice."""
        return self._rounds if choice.game == MATCH else None

    def agent(self, choice: Choice) -> Agent:
        """The chosen opponent, or a ValueError that says why it cannot play this game."""
        return self._load(choice.opponent, self.rules(choice))

    def adviser(self, choice: Choice) -> tuple[str, NetworkAgent] | None:
        """The network that rates the player's moves: the opponent if it is one, else `trained`."""
        for key in (choice.opponent, "trained"):
            try:
                agent = self._load(key, self.rules(choice))
            except ValueError:
                continue
            # One with memory has not followed the game from the player's seat.
            if isinstance(agent, NetworkAgent) and not agent.memory_size:
                return "the trained bot" if key == "trained" else self.opponents[key].label, agent
        return None

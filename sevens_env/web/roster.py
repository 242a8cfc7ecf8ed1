"""What a player may choose, and the rules and the agent that a choice comes to."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sevens_env.bots.agent import wanted_layout
from sevens_env.bots.dial import split_dial
from sevens_env.bots.loading import pinned_name
from sevens_env.engine.limits import checked_count
from sevens_env.engine.rules.match import MATCH, MOST_ROUNDS, ROUNDS
from sevens_env.presets import PRESETS
from sevens_env.rules import Rules, as_rules
from sevens_env.web.opponents import CannotPlayError, Loaded, Opponent, named_opponent
from sevens_env.web.options import FOR_PEOPLE, defaults, game_of_a_round

DEFAULT_GAME, DEFAULT_OPPONENT = "bieqi", "medium"
# For each: what it is, and why it may be unable to play.
_BUILT_IN = {
    "easy": ["Plays any card that fits, and never holds back."],
    "medium": ["Plays like Easy on some turns, and like Hard on others."],
    "hard": ["Follows good rules of thumb, such as blocking your cards."],
    "trained": [
        "A neural network that learned the game by playing it.",
        "None ships for this table. “sevens train” makes one.",
    ],
    "search": ["Guesses at the hidden cards and looks ahead before it moves."],
    "perfect": [
        "Never makes a mistake. The deal may still let you win.",
        "It plays only Bieqi Classic for two, with the full deck.",
    ],
}


class Choice(NamedTuple):
    """What a player picks before a deal."""

    game: str
    players: int
    opponent: str
    """A key of `Roster.opponents`."""
    options: Mapping[str, Any] = {}
    """Those that were set. The others are left to the opponent: see `Roster.candidates`."""
    strength: float = 1.0
    """The dial: how often the opponent makes its own move, and not Easy's."""

    @property
    def rounds(self) -> int | None:
        """The length of the match, if that is the choice."""
        if self.game != MATCH:
            return None
        return checked_count("rounds", self.options.get("rounds", ROUNDS), 1, MOST_ROUNDS)


class Roster:
    """The opponents on offer. Only the command line can name a file or a module.

    Args:
        specs: Agents to offer besides the built-in ones. The first is chosen at the start.
        game: The game chosen at the start. The default is that of the first agent's bot file.
        options: That game's options, which may include ``players``, and ``rounds`` for the match.
        move_seconds: The most that a Python bot may take over a move.
    """

    def __init__(
        self,
        specs: Sequence[str] = (),
        game: str | None = None,
        options: Mapping[str, Any] | None = None,
        move_seconds: float = math.inf,
    ) -> None:
        self.opponents = {key: Opponent(key, key.title(), *say) for key, say in _BUILT_IN.items()}
        self.strengths: dict[str, float] = {}
        """Where the dial starts for each opponent that the command line names."""
        for name, chance in (split_dial(spec.strip()) for spec in specs):
            built_in = {pinned_name(key): key for key in _BUILT_IN}.get(pinned_name(name))
            opponent = self.opponents[built_in] if built_in else named_opponent(name, move_seconds)
            known = self.opponents.setdefault(opponent.key, opponent)
            known.spellings = list(dict.fromkeys(known.spellings + opponent.spellings))
            self.strengths.setdefault(known.key, 1.0 if chance is None else chance)

        first = next(iter(self.strengths), DEFAULT_OPPONENT)
        made_for = self.opponents[first].made_for
        self.names_table, self.names_opponent = bool(game or options or made_for), bool(specs)
        if made_for and not game:
            game = MATCH if self.opponents[first].for_the_match else made_for.game
        game, options = game or DEFAULT_GAME, dict(options or {})
        base = game_of_a_round(game)
        usual = made_for.players if made_for and made_for.game == base else None
        players = options.pop("players", usual or PRESETS[base].default_players)
        self.start = Choice(game, players, first, options, self.strengths.get(first, 1.0))
        # A mistake on the command line is reported there, not in the page.
        rules = next(self.candidates(self.start))
        checked = {n: getattr(rules, n, self.start.rounds) for n in options}
        self.start = self.start._replace(options=checked)
        for key in self.strengths:
            try:
                self.try_out(self.start._replace(opponent=key))
            except ValueError:
                self.opponents[key].check_name()

    def opponent(self, choice: Choice) -> Opponent:
        """The chosen opponent."""
        if choice.opponent not in self.opponents:
            offered = ", ".join(self.opponents)
            raise ValueError(f"Unknown opponent {choice.opponent!r:.40}. On offer are {offered}.")
        return self.opponents[choice.opponent]

    def candidates(self, choice: Choice) -> Iterator[Rules]:
        """The chosen options over a bot file's own, or a person's defaults, then an agent's."""
        known, made_for = defaults(choice.game), self.opponent(choice).made_for
        if unknown := [name for name in choice.options if name not in known]:
            names = ", ".join(["players", *known])
            raise ValueError(
                f"{choice.game} has no option {unknown[0]!r:.40}. Its options are {names}."
            )
        game, options = game_of_a_round(choice.game), {**choice.options, "players": choice.players}
        if choice.rounds:
            options.pop("rounds", None)
        if made_for and made_for.game == game:
            yield as_rules(made_for, **options)
            return
        if game in FOR_PEOPLE:
            yield as_rules(game, **FOR_PEOPLE[game] | options)
        yield as_rules(game, **options)

    def borrow(self, choice: Choice) -> tuple[Rules, Loaded]:
        """The first of the `candidates` that the opponent can play, and its agent for them."""
        *preferred, last = self.candidates(choice)
        for rules in preferred:
            with suppress(CannotPlayError):
                return rules, self._borrow(choice, rules)
        return last, self._borrow(choice, last)

    def _borrow(self, choice: Choice, rules: Rules) -> Loaded:
        opponent = self.opponent(choice)
        loaded = opponent.borrow(rules)
        try:
            if choice.rounds or not wanted_layout(loaded.agent, rules).has_scores:
                return loaded
            reason = "It reads the match's scores, so it plays only the match."
        except ValueError:
            reason = "It takes a kind of observation that this game does not give."
        opponent.give_back(loaded)
        raise CannotPlayError(f"{opponent.label} cannot play {choice.game}. {reason}", reason)

    def try_out(self, choice: Choice) -> tuple[Rules, str]:
        """The rules that `borrow` would give, and the agent's identity."""
        rules, loaded = self.borrow(choice)
        self.opponent(choice).give_back(loaded)
        return rules, loaded.identity

    def close(self) -> None:
        """End the Python bots' processes, also in the middle of a move."""
        for opponent in self.opponents.values():
            opponent.close()

"""Our games as OpenSpiel's. Importing this lets ``pyspiel.load_game`` find them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from sevens_env.actions import action_name
from sevens_env.backend import Array
from sevens_env.cards import NUM_CARDS, card_name, card_names
from sevens_env.engine.description import describe
from sevens_env.engine.observation.layout import INFORMATION_STATE, PLAIN, Layout, layout
from sevens_env.engine.rules.match import single_game
from sevens_env.play.all_deals import all_deals
from sevens_env.play.nodes import CHANCE, OVER, Node, node_like, root
from sevens_env.presets import PRESETS
from sevens_env.rules import GAMES, Rules, default_options
from sevens_env.support import require_extra

require_extra("open-spiel", "pyspiel")

import pyspiel  # noqa: E402

_PLAYER_IDS = {CHANCE: int(pyspiel.PlayerId.CHANCE), OVER: int(pyspiel.PlayerId.TERMINAL)}
_NO_LEAD = -1


def open_spiel_game(rules: Rules | str) -> "Game":
    """These rules as a ``pyspiel.Game``, with our action ids. It needs the ``open-spiel`` extra.

    - Chance gives each card in turn to a seat or, as the outcome ``players``, to the stock. A move
      that draws is followed by a chance node whose outcomes are card ids. No deal that would be
      dealt again can come up.
    - The tensors are our observation and information state, cell for cell. They are 0 until the
      deal is done. A string has the player's number, and the cells that are not 0, by name.
    - ``resample_from_infostate`` is `Engine.resample`, with a whole history. It is refused at a
      chance node.
    - After ``import sevens_env.envs.open_spiel``, ``pyspiel.load_game`` takes names such as
      ``sevens_env_bieqi_draw(suits=1,low_rank=5,high_rank=9,hand_size=1)``. A ``lead`` of ``None``
      is -1.
    """
    return Game(single_game(rules, "open_spiel_game"))


class Game(pyspiel.Game):  # type: ignore[misc]
    """See `open_spiel_game`."""

    def __init__(self, rules: Rules) -> None:
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=NUM_CARDS if rules.hand_size else rules.players,
            num_players=rules.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=describe(rules).longest_game,
        )
        options = {name: getattr(rules, name) for name in default_options(rules.game)}
        super().__init__(_game_type(rules.game), info, _as_parameters(options))
        self.rules, self._root = rules, root(rules)

    def new_initial_state(self) -> "State":
        """The state before the deal."""
        return State(self, self._root)

    def state_at(self, node: Node) -> "State":
        """The state with a node's history."""
        state = self.new_initial_state()
        for action in node.path:
            state.apply_action(action)
        return state

    def max_chance_nodes_in_history(self) -> int:
        """One for each card that is dealt, and one more for each that is drawn."""
        cards, hand_size = len(all_deals(self.rules).cards), self.rules.hand_size
        return 2 * cards - hand_size * self.rules.players if hand_size else cards

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer":
        """One seat's view: its information state with perfect recall, else its observation."""
        if not isinstance(kind, pyspiel.IIGObservationType):
            kind, params = pyspiel.IIGObservationType(perfect_recall=False), kind or params
        if params or not kind.public_info or kind.private_info != kind.private_info.SINGLE_PLAYER:
            raise ValueError("These games give only what one seat sees, and take no parameters.")
        name = INFORMATION_STATE if kind.perfect_recall else PLAIN
        return Observer(layout(self.rules, observation=name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.rules,)


class State(pyspiel.State):  # type: ignore[misc]
    """A `Node`, by OpenSpiel's names."""

    def __init__(self, game: Game, node: Node) -> None:
        super().__init__(game)
        self.node = node

    def current_player(self) -> int:
        """Who is to move."""
        return _PLAYER_IDS.get(self.node.mover, self.node.mover)

    def is_terminal(self) -> bool:
        """Whether the game is over."""
        return self.node.mover == OVER

    def returns(self) -> list[float]:
        """Each seat's reward."""
        return list(self.node.rewards)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """The piles to which the next card can be dealt, or the cards that can be drawn."""
        return list(self.node.chances)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "State":
        """A state that this player cannot tell from this one, by `Engine.resample`."""
        if self.node.games is None or self.node.mover == CHANCE:
            raise ValueError("A state cannot be resampled while chance is to move.")
        rng = np.random.default_rng(int(sampler() * 2**53))
        node = node_like(self.node.games.resample(player, rng), 0, player, rng)
        return self.get_game().state_at(node)  # type: ignore[no-any-return]

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.actions

    def _apply_action(self, action: int) -> None:
        self.node = self.node.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        rules = self.node.rules
        if player != _PLAYER_IDS[CHANCE]:
            return action_name(action, rules)
        if self.node.games is not None:
            return f"draw {card_name(action)}"
        card = card_name(all_deals(rules).cards[len(self.node.path)])
        return f"{card} to {'the stock' if action == rules.players else f'seat {action}'}"

    def __str__(self) -> str:
        deals, path = all_deals(self.node.rules), self.node.path
        dealt = list(zip(deals.cards, path, strict=False))
        piles = [
            card_names(sorted(card for card, at in dealt if at == pile))
            for pile in range(self.node.rules.players + bool(self.node.rules.hand_size))
        ]
        return f"dealt {' | '.join(piles)}, then {list(path[len(dealt) :])}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Game.state_at, (self.get_game(), self.node)


class Observer:
    """The engine's cells as a tensor, and those that are not 0 as a string."""

    def __init__(self, parts: Layout) -> None:
        self._layout, self.tensor = parts, np.zeros(parts.size, np.float32)
        self.dict = {name: np.atleast_1d(part) for name, part in parts.split(self.tensor).items()}

    def set_from(self, state: State, player: int) -> None:
        """Write what a player sees into `tensor`. It sees nothing until the deal is done."""
        self.tensor[:] = self._cells(state.node, player)

    def string_from(self, state: State, player: int) -> str:
        """The same, with the player's own number."""
        texts, key = state.node.texts, (self._layout.kind, player)
        if key not in texts:
            cells, names = self._cells(state.node, player), _cell_names(self._layout)
            shown = zip(np.flatnonzero(cells).tolist(), cells[cells != 0].tolist(), strict=True)
            words = (names[at] if value == 1 else f"{names[at]}={value}" for at, value in shown)
            texts[key] = " ".join([f"seat={player}", *words])
        return texts[key]

    def _cells(self, node: Node, player: int) -> Array:
        if node.games is None:
            return np.zeros(self._layout.size, np.int8)
        view = node.games.information_state if self._layout.has_history else node.games.observe
        return np.asarray(view(player)[0])


@functools.cache
def _cell_names(parts: Layout) -> list[str]:
    return [
        name
        + "".join(
            f":{card_name(at)}" if size == NUM_CARDS else f"[{at}]"
            for at, size in zip(index, part.shape, strict=True)
        )
        for name, part in parts.parts.items()
        for index in np.ndindex(part.shape)
    ]


def _as_parameters(options: dict[str, Any]) -> dict[str, Any]:
    """OpenSpiel's parameters have no pairs and no ``None``."""
    plain = {name: _NO_LEAD if value is None else value for name, value in options.items()}
    del plain["ranks"]
    return plain | dict(zip(("low_rank", "high_rank"), options["ranks"], strict=True))


def _from_parameters(game: str, parameters: dict[str, Any]) -> Game:
    options = {n: None if (n, v) == ("lead", _NO_LEAD) else v for n, v in parameters.items()}
    options["ranks"] = options.pop("low_rank"), options.pop("high_rank")
    return Game(Rules(game, **options))


@functools.cache
def _game_type(game: str) -> Any:
    kind, preset = pyspiel.GameType, PRESETS[game]
    return kind(
        short_name=f"sevens_env_{game.replace('-', '_')}",
        long_name=preset.title,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=preset.player_counts[-1],
        min_num_players=preset.player_counts[0],
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_as_parameters(default_options(game)),
    )


for _game in GAMES:
    _load = functools.partial(_from_parameters, _game)
    # OpenSpiel lets go of it once Python has shut down, and to free it then would crash.
    vars(_load)["never_freed"] = _load
    pyspiel.register_game(_game_type(_game), _load)

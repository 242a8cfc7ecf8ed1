"""An environment's render modes."""

from typing import Any

import gymnasium
import numpy as np

from sevens_env.cards import is_whole_number
from sevens_env.envs.rendering.scene import Scene, read_scene
from sevens_env.envs.rendering.text import scene_text
from sevens_env.play.episodes import Episodes
from sevens_env.play.matches import Matches
from sevens_env.support import STAND_INS

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}


class Renderer:
    """An environment's ``render_mode`` and ``render_view``."""

    def __init__(self, mode: str | None, view: str | int, players: int) -> None:
        if mode not in (modes := [None, *RENDER_METADATA["render_modes"]]):
            raise ValueError(f"render_mode must be one of {modes}, not {mode!r}.")
        if view not in (range(players) if is_whole_number(view) else ("own", "open")):
            raise ValueError(
                f"render_view must be 'own', 'open' or a seat from 0 to {players - 1},"
                f" not {view!r}."
            )
        self.mode, self.view = mode, view

    def render(self, episodes: Episodes, index: int) -> Any:
        """One game as text or as a picture, or ``None`` once it is printed."""
        if self.mode is None:
            gymnasium.logger.warn("There is nothing to render: give render_mode when you make it.")
            return None
        seats: dict[Any, Any] = {"own": episodes.learner[index], "open": None}
        scene = _scene(episodes, index, seats.get(self.view, self.view))
        if self.mode == "rgb_array":
            from sevens_env.envs.rendering.picture import scene_picture

            return scene_picture(scene)
        if self.mode == "ansi":
            return scene_text(scene)
        _print_in_colour(scene_text(scene))
        return None


def _scene(episodes: Episodes, index: int, seat: int | None) -> Scene:
    """One game with the agents' names and, in a match, its round and scores."""
    (names,) = episodes.names_by_seat(np.array([index]), caller=None)
    scene = read_scene(episodes.games, index, seat, names)
    if not isinstance(episodes, Matches):
        return scene
    sheet = episodes.sheet[index]
    seats = [
        player._replace(facts=[*player.facts, f"{total} points"])
        for player, total in zip(scene.seats, sheet["totals"], strict=True)
    ]
    number = sheet["played"] + (not sheet["over"])
    return scene._replace(title=f"{scene.title}, round {number} of {episodes.rounds}", seats=seats)


def _print_in_colour(table: str) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console()
    text = Text(table + "\n")
    text.highlight_regex(r"(?m)^[╭│╰].*$", "bright_white on dark_green")
    text.highlight_regex(r"[♥♦][ \dAJQK()_·]*(?=[│♠♥♦♣]|\n|$|Joker)", "bright_red")
    text.highlight_regex(r"(?m)^▶.*$", "bold")
    text.highlight_regex(r"▒+", "blue")
    text.plain = text.plain.encode(console.encoding, STAND_INS).decode(console.encoding)
    console.print(text, soft_wrap=True)

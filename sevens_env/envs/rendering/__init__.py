"""A game as text or as a picture, from one seat's view or with all hands open."""

from sevens_env.envs.rendering.scene import Scene, read_scene
from sevens_env.envs.rendering.text import render_text

__all__ = ["Scene", "read_scene", "render_text"]

"""A bot to copy and change. It plays all six games.

Try it with:  sevens arena bieqi agents/template.py:mine easy hard
"""

import numpy as np

import sevens_env as se


@se.bot
def mine(view: se.View, rng: np.random.Generator) -> int | str:
    """Choose a move from what this seat knows. `print(view)` shows it."""
    # A green card opens nothing for anyone else. Take all randomness from rng, so a seed repeats.
    if view.green:
        return int(rng.choice(list(view.green)))

    # In the Bieqi games passing is free, so hold the red cards back while ahead.
    ahead = view.hand_sizes[0] < min(view.hand_sizes[1:])
    if ahead and view.can_pass and view.passes_left is None:
        return "pass"
    if view.red:
        return min(view.red, key=lambda card: view.hints[card].opens)

    # With no card to play: discard the cheapest, use the Joker, or pass.
    if view.special:
        cheapest = min(view.special, key=lambda card: card.rank)
        return f"{cheapest} with the Joker" if view.rules.joker else f"discard {cheapest}"
    return "pass"

"""A bot that works in words. Put your own model in `ask_model`: this one calls no service.

Try it with:  sevens arena fantan agents/language_model.py:bot easy --deals 20 --contest
"""

import numpy as np

import sevens_env as se


def ask_model(prompt: str) -> str:
    """A stand-in, which takes the first move that it is offered."""
    offered = prompt.rpartition("Your legal moves: ")[2].partition(".")[0]
    return f"Let me think.\nMove: {offered.split(', ')[0]}."


@se.bot(observation="information_state", ask_forced=False)
def bot(view: se.View, rng: np.random.Generator) -> int:
    """Ask the model, and once more if its reply is no legal move."""
    prompt = (
        f"{se.rules_text(view.rules)}\n\n{se.view_text(view)}\n\nEnd with 'Move:' and your move."
    )
    try:
        return se.parse_move(ask_model(prompt), view)
    except ValueError as problem:
        # A second bad reply raises, which in a contest forfeits this one game.
        return se.parse_move(ask_model(f"{prompt}\n\n{problem}"), view)

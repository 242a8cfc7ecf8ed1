"""``sevens solve``."""

from typing import Annotated

import typer


def solve(
    position: Annotated[
        list[str], typer.Argument(metavar="POSITION", help="The mover's hand / the other hand.")
    ],
) -> None:
    """Explain the best moves in a position of two-player bieqi.

    \b
    sevens solve 3S AS KH / 2S QH              every other card is on the table
    sevens solve 3S AS KH / 2S QH / passes 3   after three passes in a row
    sevens solve 5S 9H ... / table 6S 8H       the other hand holds the rest

    Cards are typed like 6S, s6, ♠6, 10h or TH, with commas or spaces between them. A hand of 24
    cards alone is a fresh deal.
    """
    from sevens_env.analysis.explanations import explain
    from sevens_env.analysis.typed_positions import parse_position
    from sevens_env.envs.rendering import render_text

    games = parse_position(" ".join(position))
    print(render_text(games, 0, None), explain(games), sep="\n\n")

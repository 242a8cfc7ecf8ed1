"""How strong `trained` is: python trained_strength.py PART [GAME ...].

hard         Against `hard`, at every player count of each game.
options      Against `hard`, at a seeded sample of tables with other options.
first        Each game's network against `trained-v0`, at that bot's seven tables.
specialists  What a copy of `trained` gains by training against it, at a seeded sample of tables.
scratch      The same, for a specialist that starts from nothing.

Each figure is one agent's mean reward against copies of the other, on duplicate deals that no
training run sees, with half its 95% interval.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import sevens_env as se
from sevens_env.bots.coverage import all_tables, every_table
from sevens_env.bots.shipped import FIRST_BOTS, table_arguments
from sevens_env.tournament.duplicate import mean_reward

AGENTS = Path(__file__).parents[1] / "agents"
SEED = 1
DEALS = {"hard": 4000, "options": 1000, "first": 10_000, "specialists": 3000, "scratch": 3000}
SPECIALIST_STEPS = 1_500_000


def score(agent: object, opponent: str, rules: se.Rules, part: str) -> str:
    """The mean reward, ± half its interval."""
    mean, low, high = mean_reward(agent, opponent, rules, DEALS[part], SEED)
    return f"{mean:+.3f} ± {(high - low) / 2:.3f}".replace("-", "−")


def sample(game: str, size: int) -> list[se.Rules]:
    """Some of the game's tables, all equally likely."""
    tables = every_table(se.Rules(game), all_tables(game))
    rng = np.random.default_rng([SEED, se.GAMES.index(game)])
    return [tables[at] for at in rng.permutation(len(tables))[:size]]


def specialist(rules: se.Rules, part: str) -> str:
    """Train against `trained` alone, and say what that gains."""
    league = {"self_play": 0, "past_selves": 0, "opponents": {"trained": 1}}
    pace = {"learning_rate": (3e-3, 0.0), "momentum": 0.9}
    init = "trained" if part == "specialists" else None
    recipe = se.Recipe(steps=SPECIALIST_STEPS, init=init, checks=1, **league, **pace)
    with tempfile.TemporaryDirectory() as folder:
        bot = se.train(rules, recipe, folder, progress=False).bot
        return score(bot, "trained", rules, part)


def rows(part: str, game: str):
    """The game's rows of a Markdown table."""
    if part == "hard":
        counts = all_tables(game)["players"]
        scores = {n: score("trained", "hard", se.Rules(game, n), part) for n in counts}
        yield game, " | ".join(scores.get(players, "") for players in range(2, 9))
    elif part == "options":
        for rules in sample(game, 8):
            yield table_arguments(rules), score("trained", "hard", rules, part)
    elif part == "first":
        for rules in (table for table in FIRST_BOTS if table.game == game):
            yield table_arguments(rules), score(AGENTS / f"{game}.onnx", "trained-v0", rules, part)
    else:
        for rules in sample(game, 2):
            yield table_arguments(rules), specialist(rules, part)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in DEALS:
        sys.exit(__doc__)
    for game in sys.argv[2:] or se.GAMES:
        for table, figures in rows(sys.argv[1], game):
            print(f"| `{table}` | {figures} |", flush=True)

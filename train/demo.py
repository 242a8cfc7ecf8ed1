"""The main job in a few seconds: train a Bieqi bot, seat it as an opponent, watch it hold back.

python train/demo.py [--steps 1500000]
"""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import gymnasium as gym
import numpy as np
import typer
from bieqi import RECIPE, RULES

import sevens_env as se
from sevens_env.cards import card_names
from sevens_env.support import unused_folder
from sevens_env.training.display import show_results
from sevens_env.training.run import train

YOUR_SEAT, BOT_SEAT, DEALS_TO_TRY = 0, 1, 50


def played_game(bot: Path, seed: int) -> tuple[list[str], int, float]:
    """A game in which `hard` takes your seat: its moves in words, the bot's passes with a card
    to play, and your reward."""
    env: Any = gym.make("sevens_env:Bieqi-v0", opponent=str(bot), seat=YOUR_SEAT)
    you, rng = se.load_agent("hard", RULES), np.random.default_rng(seed)
    observation, info = env.reset(seed=seed)
    lines, holds, done = [], 0, False
    while not done:
        action = int(you.act(observation[None], info["action_mask"][None], rng)[0])
        # The environment plays the bot's answer at once, so look at its hand on a copy.
        before = env.unwrapped.games.take([0])
        before.step([action])
        observation, reward, done, _, info = env.step(action)
        line = f"you: {se.action_name(action, RULES):5}"
        if not before.done[0]:
            answer = se.decode(observation, RULES).last_moves[1]
            view = se.decode(before.observe(BOT_SEAT)[0], RULES)
            line += f" bot: {answer:5}"
            if view.red and answer not in map(se.card_name, view.red):
                line += f" holds back {card_names(view.red)}"
                holds += answer == "pass"
        lines.append(line)
    return lines, holds, float(reward)


def main(steps: Annotated[int, typer.Option(min=1)] = 1_500_000) -> None:
    """Run the recipe of train/bieqi.py briefly, and show a game against the result."""
    run = train(RULES, dataclasses.replace(RECIPE, steps=steps), unused_folder("demo"))
    print(run)
    show_results(run.bot, RULES, deals=2000, seed=0)
    for seed in range(DEALS_TO_TRY):
        lines, holds, reward = played_game(run.bot, seed)
        if holds and reward < 0:
            print(f"\nA game in gym.make (seed {seed}), with the rule bot hard in your seat.")
            print("A card that the bot holds back could be played, and would open yours.")
            print(*lines, sep="\n")
            print(f"The bot wins. Turns on which it passed rather than play: {holds}.")
            return
    raise SystemExit(f"The bot won none of {DEALS_TO_TRY} games by passing: train it for longer.")


if __name__ == "__main__":
    typer.run(main)

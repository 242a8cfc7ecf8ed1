"""Does a Bieqi bot block, and does it pay? Count its holding back, and then take that away.

python train/blocking.py [AGENT] [--deals 20000]
"""

from collections import Counter
from typing import Annotated

import numpy as np
import typer

import sevens_env as se
from sevens_env.analysis.hints import observed_hints
from sevens_env.backend import Array
from sevens_env.bots.agent import Agent
from sevens_env.tournament.duplicate import dealt, from_every_seat, spans
from sevens_env.tournament.intervals import estimate

RULES = se.Rules("bieqi")
OPPONENTS = "easy", "hard", "perfect"


class Watched:
    """Counts what an agent does on the turns on which it could play a red card."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.counts = agent, Counter[str]()

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        actions = self.agent.act(observations, masks, rng)
        hints = observed_hints(RULES, observations)
        red = hints.opens > 0
        has_red, has_green = red.any(axis=1), hints.green.any(axis=1)
        kept = ~(red & (np.arange(se.PASS) == actions[:, None])).any(axis=1)
        for name, turns in ("green too", has_red & has_green), ("only red", has_red & ~has_green):
            self.counts[name] += int(turns.sum())
            self.counts[f"{name}, kept"] += int((turns & kept).sum())
        return actions

    def keeps(self, turns: str) -> float:
        """The share of such turns on which it played no red card."""
        return self.counts[f"{turns}, kept"] / max(1, self.counts[turns])


class WithoutPasses:
    """The agent, made to play a card whenever it can."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        narrowed = masks.copy()
        narrowed[:, se.PASS] = ~masks[:, : se.PASS].any(axis=1)
        actions = self.agent.act(observations, narrowed, rng)
        # An agent that goes by the rules rather than by the mask may still pass.
        return np.where(narrowed[np.arange(len(masks)), actions], actions, any_card(masks, rng))


class WithoutChoice:
    """The agent decides whether to play, and chance decides which card."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        passing = self.agent.act(observations, masks, rng) == se.PASS
        return np.where(passing, se.PASS, any_card(masks, rng))


def any_card(masks: Array, rng: np.random.Generator) -> Array:
    """One of each game's playable cards, uniformly."""
    cards = masks[:, : se.PASS]
    return np.asarray((rng.random(cards.shape) + cards).argmax(axis=1))


def deal_rewards(agent: Agent, opponent: str, deals: int, seed: int) -> Array:
    """[deals] the agent's mean reward over both seats, so that two agents can be paired."""
    agents = agent, se.load_agent(opponent, RULES)
    chunks = (from_every_seat(dealt(RULES, span, seed), agents) for span in spans(deals))
    return np.concatenate([np.mean([seat.rewards for seat in seats], axis=0) for seats in chunks])


def main(
    agent: Annotated[str, typer.Argument(help="The agent to study.")] = "trained",
    deals: Annotated[int, typer.Option(min=1)] = 20_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Play the same duplicate deals with the agent as it is, and with each ability removed."""
    bot = se.load_agent(agent, RULES)
    print(f"{agent} on {deals:,} deals from both seats; means with 95% intervals")
    for opponent in OPPONENTS:
        watched = Watched(bot)
        whole = deal_rewards(watched, opponent, deals, seed)
        print(f"\nAgainst {opponent} it scores {estimate(whole, -1, 1)}")
        print(f"  with a green card too, it keeps its red ones {watched.keeps('green too'):6.1%}")
        print(f"  with only red cards, it passes               {watched.keeps('only red'):6.1%}")
        for loss, cut in ("its passes", WithoutPasses), ("its choice of card", WithoutChoice):
            change = deal_rewards(cut(bot), opponent, deals, seed) - whole
            print(f"  {'without ' + loss + ', its score moves':44} {estimate(change, -2, 2)}")


if __name__ == "__main__":
    typer.run(main)

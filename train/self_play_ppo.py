"""Self-play PPO in one file: one policy plays every seat, and its critic sees every hand.

python train/self_play_ppo.py --game bieqi --seconds 60
"""

import argparse
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

import sevens_env as se


@dataclass
class Settings:
    """Each of these is also an option of the command."""

    game: str = "bieqi"
    seconds: float = 60.0
    """How long to train. The update in progress is finished."""
    seed: int = 0
    out: str = "runs/self_play_ppo/bot.onnx"
    games: int = 256
    """Games played at once."""
    steps: int = 64
    """Moves in each game between updates, by whichever seats are to move."""
    minibatch: int = 512
    hidden: int = 128
    """The width of both layers of both networks."""
    learning_rate: float = 2e-3
    """At the start. It falls to 0 as the time runs out."""
    gae_lambda: float = 0.9
    """For each move at the table. The one reward comes at the end, and is not discounted."""
    clip: float = 0.2
    entropy: float = 0.02


class Rollout(NamedTuple):
    """Each field is [steps, games, ...]."""

    states: Tensor  # the mover's observation, followed by every hidden card
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    movers: Tensor
    values: Tensor  # [..., players], by seat
    rewards: Tensor  # [..., players], by seat; 0 unless this move ended the game
    done: Tensor


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Two hidden layers, and outputs that start at 0."""
    head = nn.Linear(hidden, outputs)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), head
    )


class Networks(nn.Module):
    """An actor that sees what the mover sees, and a critic that sees everything."""

    def __init__(self, games: se.Engine, hidden: int) -> None:
        super().__init__()
        self.visible, self.players = games.observe().shape[1], games.rules.players
        self.actor = mlp(self.visible, hidden, games.rules.num_actions)
        self.critic = mlp(games.state().shape[1], hidden, self.players)

    def log_policy(self, states: Tensor, masks: Tensor) -> Tensor:
        """[N, A] log-probabilities. A state begins with the observation: the actor gets no more."""
        logits: Tensor = self.actor(states[:, : self.visible].float())
        return logits.masked_fill(~masks, -1e9).log_softmax(dim=1)

    def values(self, states: Tensor, movers: Tensor) -> Tensor:
        """[N, players] by seat. The critic itself counts seats from the mover, as a state does."""
        from_mover: Tensor = self.critic(states.float())
        return from_mover.gather(1, (torch.arange(self.players) - movers[:, None]) % self.players)


@torch.no_grad()
def play(games: se.Engine, networks: Networks, steps: int) -> Rollout:
    """Let the policy make this many moves in every game, dealing again as games end."""
    moves = []
    for _ in range(steps):
        states, masks, movers = map(torch.from_numpy, (games.state(), games.masks(), games.seat))
        log_policy = networks.log_policy(states, masks)
        # The largest log-probability plus Gumbel noise is a draw from the policy.
        noise = -torch.rand_like(log_policy).clamp(min=1e-20).log().neg().log()
        actions = (log_policy + noise).argmax(dim=1)
        games.step(actions.numpy())
        rewards, done = torch.from_numpy(games.rewards).float(), games.done
        games.reset(where=done)
        log_probs, values = pick(log_policy, actions), networks.values(states, movers)
        moves.append(
            (states, masks, actions, log_probs, movers, values, rewards, torch.tensor(done))
        )
    return Rollout(*map(torch.stack, zip(*moves, strict=True)))


def pick(rows: Tensor, columns: Tensor) -> Tensor:
    """One entry from each row."""
    return rows.gather(1, columns[:, None])[:, 0]


def seat_returns(
    rewards: Tensor, done: Tensor, values: Tensor, last_values: Tensor, gae_lambda: float
) -> Tensor:
    """[steps, games, players]: every seat's lambda-return from every position.

    A game ends on one seat's move, and others may have gone out long before. Carrying a return
    for each seat back through all the moves gives every one of them its own final reward.
    """
    returns, ahead = torch.empty_like(values), last_values
    for step in reversed(range(len(values))):
        returns[step] = torch.where(done[step, :, None], rewards[step], ahead)
        ahead = gae_lambda * returns[step] + (1 - gae_lambda) * values[step]
    return returns


def update(
    networks: Networks,
    optimizer: torch.optim.Optimizer,
    rollout: Rollout,
    returns: Tensor,
    settings: Settings,
) -> None:
    """One epoch of clipped PPO."""
    moves, returns = Rollout(*(field.flatten(0, 1) for field in rollout)), returns.flatten(0, 1)
    # A move is judged by what it did for the seat that made it.
    advantages = pick(returns - moves.values, moves.movers)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    for batch in torch.randperm(len(returns)).split(settings.minibatch):
        states = moves.states[batch].float()
        log_policy = networks.log_policy(states, moves.masks[batch])
        ratio = (pick(log_policy, moves.actions[batch]) - moves.log_probs[batch]).exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.minimum(ratio * advantages[batch], clipped * advantages[batch]).mean()
        entropy = -(log_policy.softmax(dim=1) * log_policy).sum(dim=1).mean()
        error = (networks.values(states, moves.movers[batch]) - returns[batch]).square().mean()
        optimizer.zero_grad()
        (error / 2 - gain - settings.entropy * entropy).backward()
        nn.utils.clip_grad_norm_(networks.parameters(), 0.5)
        optimizer.step()


def main(settings: Settings) -> None:
    """Train, write the actor as a bot file, and play it against `easy`."""
    if Path(settings.out).exists() or not settings.out.endswith(".onnx"):
        raise SystemExit(f"--out must be a new .onnx file, and {settings.out} is not.")
    torch.manual_seed(settings.seed)
    rules = se.Rules(settings.game)
    games = se.Engine(rules, settings.games, seed=settings.seed)
    networks = Networks(games, settings.hidden)
    optimizer = torch.optim.Adam(networks.parameters(), settings.learning_rate, fused=True)

    start, moves, time_left = time.monotonic(), 0, 1.0
    while time_left > 0:
        rollout = play(games, networks, settings.steps)
        with torch.no_grad():
            last = networks.values(torch.from_numpy(games.state()), torch.from_numpy(games.seat))
        returns = seat_returns(
            rollout.rewards, rollout.done, rollout.values, last, settings.gae_lambda
        )
        optimizer.param_groups[0]["lr"] = settings.learning_rate * time_left
        update(networks, optimizer, rollout, returns, settings)
        moves += settings.games * settings.steps
        time_left = 1 - (time.monotonic() - start) / max(settings.seconds, 1e-9)

    recipe = {"script": "self_play_ppo.py", "moves": moves, **asdict(settings)}
    del recipe["out"]
    se.export(networks.actor, rules, settings.out, recipe=recipe, seed=settings.seed)
    print(f"Wrote {settings.out} after {moves:,} moves.")
    se.arena(rules, [settings.out], against=["easy"], deals=1000).show()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in asdict(Settings()).items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=type(default), default=default, help=f"default: {default}")
    main(Settings(**vars(parser.parse_args())))

"""PPO for a network with memory: a GRU learns from whole games against the rule bots.

python train/recurrent_ppo.py --game bieqi --seconds 60
"""

import argparse
import time
from pathlib import Path

import gymnasium as gym
import torch
from torch import Tensor, nn

import sevens_env as se

GAMES, MINIBATCH, HIDDEN = 256, 32, 64
LEARNING_RATE, CLIP, ENTROPY = 3e-3, 0.2, 0.01


class Player(nn.Module):
    """`forward` is one move, as `se.export` wants it. `unroll` is many, as training does."""

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.see = nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU())
        self.remember = nn.GRU(HIDDEN, HIDDEN)
        self.head = nn.Linear(2 * HIDDEN, actions + 1)  # the logits, and then the value

    def unroll(self, observations: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, values and the last state, for observations [moves, games, F]."""
        seen = self.see(observations)
        remembered, state = self.remember(seen, state)
        outputs = self.head(torch.cat([seen, remembered], dim=2))
        return outputs[..., :-1], outputs[..., -1], state

    def forward(self, observations: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits and the new state, for observations [games, F]."""
        logits, _, state = self.unroll(observations[None], state)
        return logits[0], state


def policy(logits: Tensor, masks: Tensor) -> torch.distributions.Categorical:
    """The distribution over the legal actions."""
    legal = logits.masked_fill(~masks, -1e9)
    return torch.distributions.Categorical(logits=legal, validate_args=False)


@torch.no_grad()
def play(envs: gym.vector.VectorEnv, player: Player) -> tuple[list[Tensor], Tensor]:
    """One whole game in each environment: [moves, games, ...] records, and the final rewards."""
    observations, info = envs.reset()
    state, playing, results, moves = None, torch.ones(GAMES, dtype=bool), torch.zeros(GAMES), []
    while playing.any():
        seen, masks = torch.tensor(observations).float(), torch.tensor(info["action_mask"]).bool()
        logits, state = player(seen, state)
        choice = policy(logits, masks)
        actions = choice.sample()
        moves.append((seen, masks, actions, choice.log_prob(actions), playing))
        observations, rewards, done, _, info = envs.step(actions.numpy())
        results += torch.tensor(rewards) * playing
        playing = playing & ~torch.tensor(done)
    return [torch.stack(field) for field in zip(*moves, strict=True)], results


def update(
    player: Player, optimizer: torch.optim.Optimizer, records: list[Tensor], results: Tensor
) -> None:
    """One epoch of clipped PPO. A game is replayed from its deal, so the state is never stale."""
    for games in torch.randperm(GAMES).split(MINIBATCH):
        seen, masks, actions, log_probs, playing = (field[:, games] for field in records)
        logits, values, _ = player.unroll(seen, None)
        choice, errors = policy(logits, masks), results[games] - values
        ratio, advantages = (choice.log_prob(actions) - log_probs).exp(), errors.detach()
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
        optimizer.zero_grad()
        (errors.square() / 4 - gain - ENTROPY * choice.entropy())[playing].mean().backward()
        nn.utils.clip_grad_norm_(player.parameters(), 0.5)
        optimizer.step()


def main(game: str, seconds: float, seed: int, out: str) -> None:
    """Train, write a bot file, and play it against `easy`."""
    if Path(out).exists() or not out.endswith(".onnx"):
        raise SystemExit(f"--out must be a new .onnx file, and {out} is not.")
    torch.manual_seed(seed)
    rules = se.Rules(game)
    envs = gym.make_vec("Bieqi-v0", GAMES, game=rules, opponent={"easy": 1, "medium": 1})
    observations, _ = envs.reset(seed=seed)
    player = Player(observations.shape[1], rules.num_actions)
    optimizer = torch.optim.Adam(player.parameters(), LEARNING_RATE)

    start, games, time_left = time.monotonic(), 0, 1.0
    while time_left > 0:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * time_left
        update(player, optimizer, *play(envs, player))
        games += GAMES
        time_left = 1 - (time.monotonic() - start) / max(seconds, 1e-9)

    se.export(player, rules, out, recipe={"script": "recurrent_ppo.py", "games": games}, seed=seed)
    print(f"Wrote {out} after {games:,} games.")
    se.arena(rules, [out], against=["easy"], deals=1000).show()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="bieqi", choices=se.GAMES)
    parser.add_argument("--seconds", type=float, default=60, help="how long to train")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="runs/recurrent_ppo/bot.onnx")
    main(**vars(parser.parse_args()))

"""Masked self-play with TorchRL's PPO loss, on the turn-by-turn PettingZoo environment.

python train/torchrl_example.py --game sevens --iterations 30
"""

from pathlib import Path

import torch
import typer
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, MarlGroupMapType, PettingZooWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import sevens_env as se

LONGEST_GAME, EPOCHS = 1000, 8


def self_play(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """One game's moves, each with the reward that its maker got at the end."""

    def policy(tensordict: TensorDict) -> TensorDict:
        # TorchRL observes every seat at every step; the environment uses the mover's action.
        seats = tensordict["agents"]
        seats["seen"] = seats["observation", "observation"].float()
        actor(seats)
        return tensordict

    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        game = env.rollout(LONGEST_GAME, policy)
    seats = game["agents"]
    seats["value_target"] = game["next", "agents", "reward"][-1].expand(*seats.shape, 1)
    return seats[seats["mask"]]


def main(
    game: str = "sevens",
    iterations: int = 30,
    games: int = 16,
    seed: int = 0,
    out: Path = Path("runs/torchrl/bot.onnx"),
    record: Path | None = None,
) -> None:
    """Train one policy for all the seats on this many games an iteration."""
    if out.exists() or out.suffix != ".onnx":
        raise typer.BadParameter(f"--out must be a new .onnx file, and {out} is not.")
    torch.manual_seed(seed)
    rules = se.Rules(game)
    table = se.aec_env(rules, illegal="raise", record=record)
    one_group = MarlGroupMapType.ALL_IN_ONE_GROUP
    env = PettingZooWrapper(table, group_map=one_group, use_mask=True, seed=seed)

    inputs = se.layout(rules).size
    network = MLP(inputs, rules.num_actions, num_cells=[128, 128])
    actor = ProbabilisticActor(
        TensorDictModule(network, ["seen"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(inputs, 1, num_cells=[128, 128]), ["seen"], ["state_value"])
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
    optimiser = torch.optim.Adam(loss.parameters(), 1e-3)

    for iteration in range(1, iterations + 1):
        moves = torch.cat([self_play(env, actor) for _ in range(games)])
        with torch.no_grad():
            moves["advantage"] = moves["value_target"] - critic(moves)["state_value"]
        for _ in range(EPOCHS):
            terms = loss(moves)
            optimiser.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimiser.step()
        print(f"Iteration {iteration}: {len(moves):,} moves, entropy {terms['entropy']:.2f}")

    se.export(network, rules, out, recipe={"script": "torchrl_example.py"}, seed=seed)
    se.arena(rules, [out], against=["random", "easy"], deals=500).show()


if __name__ == "__main__":
    typer.run(main)

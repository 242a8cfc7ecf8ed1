"""Clone an agent from records of its games, and compare the two against `hard`.

python train/clone.py bieqi --out runs/clone
"""

from pathlib import Path

import torch
import typer

import sevens_env as se
from sevens_env.training.networks import Actor

BATCH_SIZE, LEARNING_RATE = 512, 5e-3


def main(
    game: str,
    teacher: str = "trained",
    out: Path = Path("runs/clone"),
    moves: int = 1_000_000,
    epochs: int = 6,
    deals: int = 20_000,
    seed: int = 0,
):
    """Write OUT/games.jsonl, and OUT/bot.onnx that has learned from the teacher's moves in it."""
    if out.exists():
        raise typer.BadParameter(f"--out must be a new folder, and {out} is not.")
    rules, games, bot = se.Rules(game), out / "games.jsonl", out / "bot.onnx"
    print(se.write_dataset(rules, {"teacher": teacher, "hard": "hard"}, games, moves, seed=seed))
    data = se.read_records(games).dataset(agent="teacher")

    torch.manual_seed(seed)
    # The network of `sevens train`. Any module from observations to scores would do here.
    network = Actor(rules, arm_width=32, width=96)
    batches = -(-len(data) // BATCH_SIZE)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, epochs * batches)
    for epoch in range(epochs):
        agreed = 0
        for rows in torch.randperm(len(data)).split(BATCH_SIZE):
            batch = data[rows]
            scores = network(batch.observations).masked_fill(~batch.masks, -1e4)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores, batch.actions).backward()
            optimizer.step()
            schedule.step()
            agreed += (scores.argmax(1) == batch.actions).sum().item()
        print(f"Epoch {epoch + 1}: it agreed with {agreed / len(data):.1%} of the moves.")

    recipe = {"script": "clone.py", "teacher": teacher, "moves": moves, "epochs": epochs}
    se.export(network.requires_grad_(False), rules, bot, recipe=recipe, seed=seed)
    se.arena(rules, {"teacher": teacher, "clone": bot}, against=["hard"], deals=deals).show()


if __name__ == "__main__":
    torch.set_num_threads(1)
    typer.run(main)

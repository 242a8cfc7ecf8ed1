"""Train stock MaskablePPO against the rule bots, and save it as a bot file.

python train/maskable_ppo.py --game bieqi --seconds 60
"""

import time
from pathlib import Path
from typing import Any

import typer
from sb3_contrib import MaskablePPO

import sevens_env as se

GAMES_AT_ONCE = 256
SETTINGS: dict[str, Any] = {
    "gamma": 1.0,  # the one reward comes at the end
    "n_steps": 32,
    "n_epochs": 1,  # fresh games are cheaper than a second pass
    "batch_size": 512,
    "learning_rate": 2e-3,
    "ent_coef": 0.01,
}


def main(
    game: str = "bieqi",
    seconds: float = 60.0,
    seed: int = 0,
    out: Path = Path("runs/maskable_ppo/bot.onnx"),
) -> None:
    """Train for this many seconds, and play the result against `easy`."""
    if out.exists() or out.suffix != ".onnx":
        raise typer.BadParameter(f"--out must be a new .onnx file, and {out} is not.")
    rules = se.Rules(game)
    envs = se.make_sb3_env(rules, GAMES_AT_ONCE, opponent={"easy": 1, "hard": 1})
    model = MaskablePPO("MlpPolicy", envs, seed=seed, **SETTINGS)

    deadline = time.monotonic() + seconds
    model.learn(10**12, callback=lambda *_: time.monotonic() < deadline)

    recipe = {"script": "maskable_ppo.py", "steps": model.num_timesteps, **SETTINGS}
    se.export(model, rules, out, recipe=recipe, seed=seed)
    print(f"Wrote {out} after {model.num_timesteps:,} steps.")
    se.arena(rules, [str(out)], against=["easy"], deals=1000).show()


if __name__ == "__main__":
    typer.run(main)

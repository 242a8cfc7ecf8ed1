"""Train stock MaskablePPO against the rule bots, and save it as a bot file.

python train/maskable_ppo.py --game bieqi --seconds 60
"""

import time
from pathlib import Path

import typer
from sb3_contrib import MaskablePPO

import sevens_env as se

GAMES_AT_ONCE, STEPS_EACH = 256, 32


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
    # The one reward comes at the end, so it is not discounted. Fresh games are cheap, so one
    # epoch over many of them beats ten over a few.
    settings = {"gamma": 1.0, "n_epochs": 1, "batch_size": 512, "learning_rate": 2e-3}
    model = MaskablePPO("MlpPolicy", envs, n_steps=STEPS_EACH, ent_coef=0.01, seed=seed, **settings)

    deadline = time.monotonic() + seconds
    while True:
        model.learn(GAMES_AT_ONCE * STEPS_EACH, reset_num_timesteps=False)
        if time.monotonic() >= deadline:
            break

    recipe = {"script": "maskable_ppo.py", "steps": model.num_timesteps, **settings}
    se.export(model, rules, out, recipe=recipe, seed=seed)
    print(f"Wrote {out} after {model.num_timesteps:,} steps.")
    se.arena(rules, [str(out)], against=["easy"], deals=1000).show()


if __name__ == "__main__":
    typer.run(main)

"""The recipe of agents/sevens.onnx.

python train/sevens.py --out runs/sevens
"""

from sevens_env import Rules
from sevens_env.bots.coverage import all_tables
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("sevens")
RECIPE = Recipe(
    steps=7_000_000,
    tables=all_tables(RULES),
    home=0.15,
    teacher="trained-v0",
    imitation_steps=400_000,
    self_play=0.62,
    past_selves=0.06,
    opponents={"hard": 0.26, "easy": 0.06},
    arm_width=24,
    width=64,
    critic_widths=(16, 48),
    games=4096,
    batch_size=2048,
    learning_rate=(3e-3, 0.0),
    momentum=0.9,
    entropy=(0.02, 0.0),
    gae_lambda=0.9,
)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

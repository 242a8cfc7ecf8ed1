"""The recipe of agents/joker.onnx.

python train/joker.py --out runs/joker
"""

from sevens_env import Rules
from sevens_env.bots.coverage import all_tables
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("joker")
RECIPE = Recipe(
    steps=20_000_000,
    tables=all_tables(RULES),
    home=0.3,
    teacher="trained-v0",
    imitation_steps=600_000,
    self_play=0.62,
    past_selves=0.06,
    opponents={"hard": 0.26, "easy": 0.06},
    arm_width=32,
    width=96,
    critic_widths=(24, 64),
    games=4096,
    batch_size=2048,
    learning_rate=(2e-3, 0.0),
    momentum=0.9,
    entropy=(0.02, 0.0),
    gae_lambda=0.9,
)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

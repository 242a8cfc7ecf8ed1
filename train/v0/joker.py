"""The recipe of agents/v0/joker.onnx.

python train/v0/joker.py --out runs/joker
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("joker")
RECIPE = Recipe(
    steps=16_000_000,
    self_play=0.08,
    past_selves=0.04,
    opponents={"hard": 0.8, "easy": 0.08},
    # Luck drowns most of the signal here, so it takes larger batches and longer returns.
    games=2048,
    batch_size=2048,
    gae_lambda=0.85,
    entropy=(0.03, 0.0),
    check_deals=1000,
    learning_rate=(3e-3, 0.0),
    momentum=0.9,
)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

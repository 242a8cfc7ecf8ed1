"""The recipe of agents/v0/bieqi-draw.onnx.

python train/v0/bieqi_draw.py --out runs/bieqi-draw
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("bieqi-draw")
RECIPE = Recipe(
    steps=16_000_000,
    self_play=0.2,
    past_selves=0.1,
    opponents={"hard": 0.6, "easy": 0.1},
    # Luck drowns most of the signal here, so it takes larger batches and longer returns.
    games=2048,
    batch_size=2048,
    gae_lambda=0.85,
    entropy=(0.06, 0.0),
    check_deals=1000,
    learning_rate=(3e-3, 0.0),
    momentum=0.9,
)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

"""The recipe of agents/v0/bieqi.onnx.

python train/v0/bieqi.py --out runs/bieqi
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("bieqi")
RECIPE = Recipe(
    steps=12_000_000,
    self_play=0.4,
    opponents={"hard": 0.25, "medium": 0.08, "easy": 0.17},
    # With no hidden cards a small network is enough, and it makes a faster opponent.
    arm_width=16,
    width=48,
    learning_rate=(3e-3, 0.0),
    momentum=0.9,
)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

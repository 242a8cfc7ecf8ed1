"""The recipe of agents/sevens.onnx.

python train/sevens.py --out runs/sevens
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("sevens")
RECIPE = Recipe(steps=10_000_000)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

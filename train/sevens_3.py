"""The recipe of agents/sevens-3.onnx.

python train/sevens_3.py --out runs/sevens-3
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("sevens", players=3)
RECIPE = Recipe(steps=10_000_000)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

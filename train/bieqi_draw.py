"""The recipe of agents/bieqi-draw.onnx.

python train/bieqi_draw.py --out runs/bieqi-draw
"""

from sevens_env import Rules
from sevens_env.cli.recipe_script import run_script
from sevens_env.training.recipe import Recipe

RULES = Rules("bieqi-draw")
RECIPE = Recipe(steps=10_000_000)

if __name__ == "__main__":
    run_script(RULES, RECIPE)

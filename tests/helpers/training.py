"""What the tests of training runs share."""

from sevens_env.training.recipe import Recipe

TINY = Recipe(steps=1500, games=32, arm_width=8, width=12, checks=2, check_deals=4)

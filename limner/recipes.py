"""The two ways to measure and cluster: the chapter's, and the corrected default."""

from typing import Literal, get_args

Recipe = Literal["corrected", "published"]
RECIPES: tuple[Recipe, ...] = get_args(Recipe)
DEFAULT_RECIPE: Recipe = "corrected"

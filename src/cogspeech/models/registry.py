"""The list of recipes: ours, and those that other packages register."""

from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from cogspeech.core.errors import has_extra, unknown_name
from cogspeech.models.recipe import Recipe, Target

ENTRY_POINTS = "cogspeech.recipes"
DEFAULT_RECIPE = "default"
BUILT_IN = {
    "default": "ours:DEFAULT",
    "trajectory": "ours:TRAJECTORY",
    "topk": "ours:TOPK",
    "xgboost": "ours:XGBOOST",
    "majority": "controls:MAJORITY",
    "mean": "controls:MEAN",
    "age_only": "controls:AGE_ONLY",
    "demographics": "controls:DEMOGRAPHICS",
    "silence_only": "controls:SILENCE_ONLY",
    "carry_forward": "controls:CARRY_FORWARD",
    "shuffled_labels": "controls:SHUFFLED_LABELS",
}


@cache
def _locations() -> dict[str, str]:
    ours = {name: f"cogspeech.models.recipes.{where}" for name, where in BUILT_IN.items()}
    return ours | {point.name: point.value for point in entry_points(group=ENTRY_POINTS) if point.name not in ours}


def recipe_names() -> list[str]:
    return list(_locations())


def get_recipe(name: str) -> Recipe:
    if name not in _locations():
        raise unknown_name("recipe", name, _locations())
    return resolve_name(_locations()[name])


def all_recipes() -> list[Recipe]:
    return [get_recipe(name) for name in _locations()]


def default_comparison(target: Target) -> list[str]:
    """The recipes of a bare ``compare``, without the controls."""
    return [recipe.name for recipe in all_recipes() if target in recipe.compared and has_extra(recipe.extra)]


def control_names(target: Target) -> list[str]:
    """The controls that stand beside every comparison. Other packages' controls run only when they are named."""
    return [recipe.name for recipe in map(get_recipe, BUILT_IN) if recipe.control and target in recipe.targets]

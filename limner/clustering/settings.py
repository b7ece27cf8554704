"""What a run is asked to do: the body of `POST runs/`, checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Real
from sys import float_info
from typing import Any

from limner.blocks import BLOCKS, block_named
from limner.errors import InputError
from limner.recipes import DEFAULT_RECIPE, RECIPES, Recipe

DEFAULT_THETA = 0.5
DEFAULT_MAX_CLUSTERS = 10
MOST_CLUSTERS = 30
LARGEST_SEED = 2**32 - 1
LONGEST_NAME = 200

FilterValue = str | int | float | bool | None


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """A run's settings, with every default filled in. Make them with `parse`."""

    blocks: dict[str, float]
    """Each block's weight, above zero, in the order in which blocks are declared."""
    theta: dict[str, float]
    """θ for each χ² block among them."""
    recipe: Recipe
    clusters: int | None
    """None leaves the number to the recipe's rule."""
    max_clusters: int
    seed: int
    filter: dict[str, FilterValue | list[FilterValue]]
    name: str
    subject: str

    @classmethod
    def parse(cls, body: Any, *, default_recipe: Recipe | None = None) -> RunSettings:
        """Check a mapping of settings. `blocks` maps names to weights, or lists names that weigh equally."""
        if not isinstance(body, Mapping):
            raise InputError('The settings must be an object, such as {"blocks": {"colour": 1}}.')
        known = [setting.name for setting in fields(cls)]
        for key in body:
            if key not in known:
                raise InputError(f"There is no setting called “{key}”. Choose from {', '.join(known)}.", str(key))
        given = {key: value for key, value in body.items() if value is not None}
        blocks = _weights(given.get("blocks", {}))
        recipe = given.get("recipe", default_recipe or DEFAULT_RECIPE)
        if recipe not in RECIPES:
            raise InputError(f"There is no recipe called “{recipe}”. Choose {' or '.join(RECIPES)}.", "recipe")
        clusters = given.get("clusters")
        if clusters is not None:
            clusters = _whole_number(clusters, "clusters", "The number of clusters", 2, MOST_CLUSTERS)
        most = given.get("max_clusters", DEFAULT_MAX_CLUSTERS)
        most = _whole_number(most, "max_clusters", "The largest number of clusters", 2, MOST_CLUSTERS)
        return cls(
            blocks=blocks,
            theta=_thetas(given.get("theta", {}), blocks),
            recipe=recipe,
            clusters=clusters,
            max_clusters=max(most, clusters or 0),
            seed=_whole_number(given.get("seed", 0), "seed", "The seed", 0, LARGEST_SEED),
            filter=_filter(given.get("filter", {})),
            name=_text(given.get("name", ""), "name"),
            subject=_text(given.get("subject", ""), "subject"),
        )

    def as_dict(self) -> dict[str, Any]:
        """JSON-safe, and `parse` gives the same settings back."""
        return asdict(self)

    @property
    def shares(self) -> dict[str, float]:
        """The weights scaled to sum to 1: the chapter's α."""
        relative = {name: weight / max(self.blocks.values()) for name, weight in self.blocks.items()}
        return {name: weight / sum(relative.values()) for name, weight in relative.items()}


def _weights(blocks: Any) -> dict[str, float]:
    if isinstance(blocks, list | tuple):
        blocks = {str(name): 1 for name in blocks}
    if not isinstance(blocks, Mapping) or not blocks:
        raise InputError('Choose at least one block, with its weight, such as {"colour": 1}.', "blocks")
    weights = {
        block_named(name).name: _non_negative(weight, "blocks", f"The weight of “{name}”")
        for name, weight in blocks.items()
    }
    if not any(weights.values()):
        raise InputError("All the weights are zero. Give at least one block a weight above zero.", "blocks")
    # A fixed order, so that a run does not depend on how a form or a database ordered the keys.
    return {name: weights[name] for name in BLOCKS if weights.get(name)}


def _thetas(theta: Any, blocks: Mapping[str, float]) -> dict[str, float]:
    counted = [name for name, block in BLOCKS.items() if block.geometry == "chi-square"]
    if not isinstance(theta, Mapping):
        theta = dict.fromkeys(counted, _non_negative(theta, "theta", "θ (theta)"))
    values = dict.fromkeys(counted, DEFAULT_THETA)
    for name, value in theta.items():
        if name not in counted:
            raise InputError(f"θ (theta) applies to {', '.join(counted)}, and not to “{name}”.", "theta")
        values[name] = _non_negative(value, "theta", f"θ (theta) for “{name}”")
    return {name: value for name, value in values.items() if name in blocks}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and _is_finite(value)


def _is_finite(value: Any) -> bool:
    return abs(value) <= float_info.max  # math.isfinite fails on a huge integer.


def _non_negative(value: Any, field: str, what: str) -> float:
    if not _is_number(value):
        raise InputError(f"{what} must be a number, not “{value}”.", field)
    if value < 0:
        raise InputError(f"{what} is negative ({value}). It must be 0 or more.", field)
    return float(value)


def _whole_number(value: Any, field: str, what: str, low: int, high: int) -> int:
    if not _is_number(value) or not low <= value <= high or value % 1:
        raise InputError(f"{what} must be a whole number from {low} to {high}, not “{value}”.", field)
    return int(value)


def _text(value: Any, field: str) -> str:
    if not isinstance(value, str) or len(value) > LONGEST_NAME:
        raise InputError(f"The {field} must be text of at most {LONGEST_NAME} characters.", field)
    return value.strip()


def _filter(conditions: Any) -> dict[str, FilterValue | list[FilterValue]]:
    if not isinstance(conditions, Mapping):
        raise InputError('The filter must map variables to values, such as {"sex": "female"}.', "filter")
    checked: dict[str, FilterValue | list[FilterValue]] = {}
    for variable, wanted in conditions.items():
        several = isinstance(wanted, list | tuple)
        values = list(wanted) if several else [wanted]
        if not values or not all(map(_is_filter_value, values)):
            raise InputError(f"The filter on “{variable}” needs a value or a list of values.", "filter")
        checked[str(variable)] = values if several else wanted
    return checked


def _is_filter_value(value: Any) -> bool:
    return value is None or isinstance(value, str) or (isinstance(value, int | float) and _is_finite(value))

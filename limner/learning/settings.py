"""What a classification or preference run is asked to do: the body of `POST runs/`, checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from limner.clustering.settings import RunSettings
from limner.complexity import SUBSETS
from limner.errors import InputError
from limner.recipes import Recipe

CLASSIFICATION, PREFERENCE = "classification", "preference"
MODELS = ("best", "paper")
MOST_CLASSES = 50
_SHARED = ("recipe", "seed", "filter", "name")
_NOT_FOR_PREFERENCE = ("target", "classes", "filter")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """With every default filled in. Make them with `parse`."""

    kind: str
    target: str
    classes: list[str]
    """The classes to keep, or none for all."""
    blocks: list[str]
    model: str
    metrics: int
    """Which subset of the complexity block is used."""
    recipe: Recipe
    seed: int
    filter: dict[str, Any]
    name: str

    @classmethod
    def parse(cls, body: Mapping[str, Any], *, default_recipe: Recipe | None = None) -> Settings:
        known = [setting.name for setting in fields(cls)]
        for key in body:
            if key not in known:
                raise InputError(f"There is no setting called “{key}”. Choose from {', '.join(known)}.", str(key))
        given = {key: value for key, value in body.items() if value is not None}
        kind, model = given.get("kind", CLASSIFICATION), given.get("model", MODELS[0])
        if model not in MODELS:
            raise InputError(f"There is no model called “{model}”. Choose {' or '.join(MODELS)}.", "model")
        blocks = given.get("blocks", ["complexity"])
        if not blocks:
            raise InputError("Choose at least one block to predict from.", "blocks")
        shared = {key: given.get(key) for key in _SHARED}
        common = RunSettings.parse({"blocks": blocks, **shared}, default_recipe=default_recipe)
        if len(set(common.blocks.values())) > 1:
            raise InputError("A model finds the blocks’ weights by itself. Give each the weight 1.", "blocks")
        metrics = given.get("metrics", 60 if (kind, model) == (PREFERENCE, "paper") else 246)
        if metrics not in list(SUBSETS):
            raise InputError(f"The subsets of the metrics are {', '.join(map(str, SUBSETS))}.", "metrics")
        target, classes = given.get("target", ""), given.get("classes", [])
        if kind == PREFERENCE:
            for key in filter(given.get, _NOT_FOR_PREFERENCE):
                raise InputError(f"A preference run uses all the study’s items, and takes no “{key}”.", key)
            target, classes = "", []
        elif not isinstance(target, str) or not target.strip():
            raise InputError("Choose the target: the variable to predict.", "target")
        if not isinstance(classes, list | tuple) or not all(isinstance(name, str | int) for name in classes):
            raise InputError('The classes must be a list, such as ["female", "male"].', "classes")
        return cls(
            kind=kind,
            target=target.strip(),
            classes=[str(name) for name in classes],
            blocks=list(common.blocks),
            model=model,
            metrics=int(metrics),
            **{key: getattr(common, key) for key in _SHARED},
        )

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

"""Measure and cluster children's drawings.

    table = limner.extract_features("scans/")
    result = limner.cluster(table, blocks=["colour", "gravity"])
    limner.write_results(result, table, "results/")

Each name is imported when it is first used, so that `import limner` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from limner.clustering import Clustering, balanced_composition
    from limner.clustering.notebook import cluster, write_results
    from limner.errors import InputError
    from limner.extraction import extract_features, measure
    from limner.feature_table import FeatureTable
    from limner.images import read_image
    from limner.learning.notebook import classify
    from limner.report import methods_paragraph

_MODULES = {
    "Clustering": "clustering",
    "FeatureTable": "feature_table",
    "InputError": "errors",
    "balanced_composition": "clustering",
    "classify": "learning.notebook",
    "cluster": "clustering.notebook",
    "extract_features": "extraction",
    "measure": "extraction",
    "methods_paragraph": "report",
    "read_image": "images",
    "write_results": "clustering.notebook",
}
__all__ = [
    "Clustering",
    "FeatureTable",
    "InputError",
    "balanced_composition",
    "classify",
    "cluster",
    "extract_features",
    "measure",
    "methods_paragraph",
    "read_image",
    "write_results",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'limner' has no attribute {name!r}")
    return getattr(import_module(f"limner.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

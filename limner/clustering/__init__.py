"""From a feature table to clusters and a map. Importing this package does not import scikit-learn."""

from limner.clustering.composition import Composition, balanced_composition
from limner.clustering.result import Clustering
from limner.clustering.run import cluster
from limner.clustering.selection import outside_filter
from limner.clustering.settings import RunSettings

__all__ = ["Clustering", "Composition", "RunSettings", "balanced_composition", "cluster", "outside_filter"]

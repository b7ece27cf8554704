"""The 246 complexity metrics of Castro et al. (2014). `metrics.complexity` computes them; these are their names."""

from limner.complexity.columns import COLUMNS, FAMILIES, METRICS, SUBSETS, Metric, family_of

__all__ = ["COLUMNS", "FAMILIES", "METRICS", "SUBSETS", "Metric", "family_of"]

"""Comparing groups of drawings, with tests and intervals that respect their nesting in children and schools.

Importing this package is cheap. The tests themselves, which need SciPy, are in `limner.statistics.comparing`.
"""

from limner.statistics.columns import Column
from limner.statistics.nesting import Nesting
from limner.statistics.results import Comparison, Effect, Group, Significance

__all__ = ["Column", "Comparison", "Effect", "Group", "Nesting", "Significance"]

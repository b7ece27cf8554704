"""Predicting a class, or the preferred one of a few images, from features, and scoring that on held-out drawings."""

from limner.learning.classification import Classification, classify
from limner.learning.model import Model
from limner.learning.preference import Preference, learn_preference
from limner.learning.settings import Settings

__all__ = ["Classification", "Model", "Preference", "Settings", "classify", "learn_preference"]

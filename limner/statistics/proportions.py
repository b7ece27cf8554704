"""Wilson's interval for a proportion."""

import math


def wilson(share: float, size: float, critical: float) -> tuple[float, float]:
    """`size` is the sample's, or its effective size when drawings are nested. `critical` is a normal or t quantile."""
    pull = critical**2 / size
    margin = math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4)
    low, high = (float(share + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    # Rounding must not put a share of 0 or 1 outside its own interval.
    return float(max(min(low, share), 0)), float(min(max(high, share), 1))

"""Noticing when the groups being compared were also scanned differently."""

import numpy as np

from analysis.comparing.frame import SCANNER, Frame
from limner.statistics import Column
from limner.statistics.notation import number
from limner.statistics.sample import FEWEST_DRAWINGS
from limner.statistics.wording import in_sentence

# Judged by size and not by a test: with one scanner to a country there are too few units for any p.
NOTABLE_GAP = {"scan.dpi": 0.1, "scan.megapixels": 0.25, "scan.paper": 0.015}
"""Between two groups' medians, as a share of the larger."""
NOTABLE_SEPARATION = 2 / 3
"""The chance that a drawing of the one group has a larger value than a drawing of the other."""


def scanner_warnings(frame: Frame, by: Column, groups: list[tuple[str, np.ndarray]]) -> dict[str, str]:
    """By the key of each scanner variable that differs."""
    warnings = {}
    for key, label in SCANNER.items():
        if frame.question.by.startswith(key):
            continue
        values = frame.numbers(key)
        known = [(name, values[rows & np.isfinite(values)]) for name, rows in groups]
        known = sorted((group for group in known if len(group[1]) >= FEWEST_DRAWINGS), key=lambda g: np.median(g[1]))
        if len(known) > 1 and _differ(known[0][1], known[-1][1], NOTABLE_GAP[key]):
            low, high = (f"{number(float(np.median(found)))} for “{name}”" for name, found in (known[0], known[-1]))
            warnings[key] = f"{label} also differs by {in_sentence(by.label)}: its median is {low} and {high}."
    return warnings


def _differ(low: np.ndarray, high: np.ndarray, gap: float) -> bool:
    ordered = np.sort(low)
    beaten = (np.searchsorted(ordered, high, "left") + np.searchsorted(ordered, high, "right")) / 2
    return bool(np.median(low) < (1 - gap) * np.median(high) and beaten.mean() / len(low) >= NOTABLE_SEPARATION)

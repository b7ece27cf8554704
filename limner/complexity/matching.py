"""The search that fractal coding spends its time on: which domain correlates best with each range block."""

import numpy as np
from numpy.typing import NDArray

TIE = 1e-9
"""Correlations this close are equal, and the first is taken, so that no processor's rounding decides."""
DOUBT = 1e-4
"""More than single precision can be out by."""
CACHED_SCORES = 2**17


def best_matches(
    ranges: NDArray[np.float64], domains: NDArray[np.float64], symmetries: NDArray[np.intp]
) -> NDArray[np.intp]:
    """For each range, the domain × len(symmetries) + symmetry with the largest absolute correlation.

    Ranges and domains are rows with a mean of 0. The search runs in single precision, and again in double precision
    for the ranges whose best two matches it cannot tell apart.
    """
    ranges = _unit(ranges)
    pool = _unit(domains).take(symmetries, axis=1).reshape(-1, domains.shape[1]).T
    rough_ranges, rough_pool = ranges.astype(np.float32), np.ascontiguousarray(pool, np.float32)
    best, doubtful = np.empty(len(ranges), np.intp), np.empty(len(ranges), bool)
    step = max(CACHED_SCORES // pool.shape[1], 1)
    for start in range(0, len(ranges), step):
        rows = slice(start, start + step)
        scores = rough_ranges[rows] @ rough_pool
        np.abs(scores, out=scores)
        best[rows] = scores.argmax(axis=1)
        winners = np.arange(len(scores)), best[rows]
        highest = scores[winners]
        scores[winners] = 0
        doubtful[rows] = highest - scores.max(axis=1) < DOUBT
    again = np.flatnonzero(doubtful)
    for start in range(0, len(again), step):
        some = again[start : start + step]
        exact = np.abs(ranges[some] @ pool)
        best[some] = (exact >= exact.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    return best


def _unit(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.sqrt(np.vecdot(rows, rows))
    return rows / np.where(lengths > 0, lengths, 1)[:, None]

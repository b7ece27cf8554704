"""Standard errors for a regression on nested drawings, by leaving out one highest-level unit at a time.

This is the CR3 estimator of Bell and McCaffrey, and HC3 when every drawing is its own unit. The usual clustered
errors are too small when there are few units of unequal size.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, stats

from limner.statistics.nesting import Nesting
from limner.statistics.results import ALPHA, NoTestError, Significance

FEWEST_UNITS = 6
FEWEST_EFFECTIVE_UNITS = 3.5
LOPSIDED_SHARE, LOPSIDED_UNITS = 1 / 3, 30
_BATCH = 2000
_RIDGE = 1e-9  # A term that rests on one unit is undefined without it; this keeps the others' errors right.


class Jackknife:
    """For n drawings, k terms and m outcomes: `design` is (n, k), `coefficients` (k, m) and `residuals` (n, m).

    A logistic regression passes its `weights`, p (1 − p), and is then refitted by one Newton step. With
    `ordinary_sd`, the residuals' standard deviation, no error is taken to be smaller than the ordinary one.
    """

    def __init__(
        self,
        design: np.ndarray,
        coefficients: np.ndarray,
        residuals: np.ndarray,
        nesting: Nesting,
        *,
        weights: np.ndarray | None = None,
        ordinary_sd: float = 0,
    ) -> None:
        count, self._ordinary_sd = len(design), ordinary_sd
        unit = np.unique(nesting.units, return_inverse=True)[1]
        self._members = sparse.csr_array((np.ones(count), (unit, np.arange(count))))
        self._units, self._noun = self._members.shape[0], nesting.noun
        if self._units < FEWEST_UNITS:
            raise NoTestError(
                f"A test needs at least {FEWEST_UNITS} {self._noun}, and these drawings come from {self._units}."
            )
        root = np.ones((count, 1)) if weights is None else np.sqrt(weights)[:, None]
        self._basis, triangle = np.linalg.qr(design * root)
        self._back = np.linalg.inv(triangle)
        self.coefficients = coefficients.reshape(design.shape[1], -1)
        self._shifts = self._back @ self._shifts_in_basis(residuals.reshape(count, -1) / root)

    @classmethod
    def least_squares(cls, design: np.ndarray, outcomes: np.ndarray, nesting: Nesting) -> Jackknife:
        coefficients = np.linalg.lstsq(design, outcomes)[0]
        return cls(design, coefficients, outcomes - design @ coefficients, nesting)

    def _shifts_in_basis(self, residuals: np.ndarray) -> np.ndarray:
        """(units, k, m): how far the coefficients move without each unit."""
        identity, shifts = np.eye(self._basis.shape[1]) * (1 + _RIDGE), []
        for start in range(0, self._units, _BATCH):
            members = self._members[start : start + _BATCH]
            rows = np.sort(members.indices)
            members, basis = members[:, rows], self._basis[rows]
            own = np.stack([members @ (basis * column[:, None]) for column in basis.T], axis=2)
            scores = np.stack([members @ (basis * column[:, None]) for column in residuals[rows].T], axis=2)
            shifts.append(np.linalg.solve(identity - own, scores))
        return np.concatenate(shifts)

    def degrees_of_freedom(self, terms: Sequence[int]) -> int:
        """G − 1 for G units, unless a few of them carry the terms: then their effective number, less 1."""
        directions = np.linalg.qr(self._back[list(terms)].T)[0]
        leverage = self._members @ ((self._basis @ directions) ** 2).sum(axis=1)
        effective = leverage.sum() ** 2 / (leverage**2).sum()
        if effective < FEWEST_EFFECTIVE_UNITS:
            raise NoTestError(f"Three {self._noun} or fewer carry nearly all of this comparison, which is too few.")
        lopsided = effective < min(LOPSIDED_SHARE * self._units, LOPSIDED_UNITS)
        return round(effective) - 1 if lopsided else self._units - 1

    def standard_error(self, term: int) -> float:
        ordinary = self._ordinary_sd * np.linalg.norm(self._back[term])
        return float(max(np.linalg.norm(self._shifts[:, term, 0]), ordinary))

    def interval(self, term: int) -> tuple[float, float, float]:
        """The estimate, and its lower and upper limits."""
        estimate = float(self.coefficients[term, 0])
        margin = float(stats.t.isf(ALPHA / 2, self.degrees_of_freedom([term]))) * self.standard_error(term)
        return estimate, estimate - margin, estimate + margin

    def test(self, terms: Sequence[int], outcome_covariance: np.ndarray | None = None) -> Significance:
        """That these terms are all 0: t for one coefficient, and Rao and Scott's second-order F for several.

        A Wald test of several would invert a covariance that a few units estimate poorly, and reject too often.
        """
        df, chosen = self.degrees_of_freedom(terms), list(terms)
        estimates, shifts = self.coefficients[chosen].ravel(), self._shifts[:, chosen].reshape(self._units, -1)
        if np.linalg.norm(shifts) <= 1e-7 * np.linalg.norm(self.coefficients):
            raise NoTestError("Nothing varies by chance here: the variables determine the outcome exactly.")
        if len(estimates) == 1:
            t = float(estimates[0] / self.standard_error(chosen[0]))
            return Significance("t", t, (df,), float(2 * stats.t.sf(abs(t), df)))
        if_independent = np.kron(
            self._back[chosen] @ self._back[chosen].T, 1 if outcome_covariance is None else outcome_covariance
        )
        design_effects = np.linalg.solve(if_independent, shifts.T @ shifts)
        expected = max(np.trace(design_effects), self._ordinary_sd**2 * len(chosen))
        f = float(estimates @ np.linalg.solve(if_independent, estimates) / expected)
        numerator = float(np.trace(design_effects) ** 2 / np.trace(design_effects @ design_effects))
        return Significance("F", f, (numerator, numerator * df), float(stats.f.sf(f, numerator, numerator * df)))

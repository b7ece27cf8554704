"""Which drawings a comparison can use, and why the others are left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from limner.statistics.columns import Column
from limner.statistics.nesting import UNKNOWN, Nesting
from limner.statistics.results import NoTestError

FEWEST_DRAWINGS = 5
FEWEST_UNITS_PER_GROUP = 3
FEWEST_EXPECTED = 5
FEWEST_CHANGES = 10
LEAST_VARIANCE_WITHIN = 0.05
TOO_RARE = "Too few drawings differ from the rest for a test on groups of this size."


@dataclass(frozen=True, eq=False)
class Sample:
    outcome: Column
    by: Column
    covariates: Sequence[Column]
    nesting: Nesting
    rows: np.ndarray
    """Where these drawings stand among those that the comparison began with."""
    paired: bool = False
    left_out: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Column, by: Column, covariates: Sequence[Column], nesting: Nesting) -> Sample:
        return cls(outcome, by, covariates, nesting, np.arange(len(by.values)))

    def spread(self, column: Column) -> Column:
        """A column of all the drawings that the comparison began with, unknown for those left out."""
        return replace(
            column, values=np.where(np.isin(np.arange(len(column.values)), self.rows), column.values, np.nan)
        )

    def __len__(self) -> int:
        return len(self.outcome.values)

    def keeping(self, rows: np.ndarray, reason: str = "") -> Sample:
        """The drawings where `rows` is true. The others are counted under the reason."""
        if rows.all():
            return self
        return replace(
            self,
            outcome=self.outcome.take(rows),
            by=self.by.take(rows),
            covariates=[covariate.take(rows) for covariate in self.covariates],
            nesting=self.nesting.take(rows),
            rows=self.rows[rows],
            left_out={**self.left_out, reason: self.left_out.get(reason, 0) + int(np.count_nonzero(~rows))},
        )

    def complete(self) -> Sample:
        """Those of which everything is known. It is paired if the variable changes within most drawings' child."""
        sample = self.keeping(self.outcome.known, "with no value for the outcome")
        for index in range(1 + len(self.covariates)):
            column = (sample.by, *sample.covariates)[index]
            sample = sample.keeping(column.known, f"with no value for {column.label}")
        # They might belong to any unit, so counting them as independent would overstate the evidence.
        sample = sample.keeping(sample.nesting.units != UNKNOWN, f"not assigned to one of the {self.nesting.noun}")
        return replace(sample, paired=True).with_partners() if sample._changes_within_child() else sample

    def _changes_within_child(self) -> bool:
        """Not so when a few ids were mistyped, or when children were merely a month older at their second drawing."""
        values = self.by.values
        if not len(self) or self.nesting.changes_within_child(values).mean() < 0.5:
            return False
        within = self.nesting.centred_on_child(values[:, None]).var() / values.var()
        return bool(self.by.levels or within >= LEAST_VARIANCE_WITHIN)

    def with_partners(self) -> Sample:
        if not (self.paired and len(self)):
            return self
        return self.keeping(self.nesting.changes_within_child(self.by.values), "with no partner by the same child")

    def testable(self) -> Sample:
        """Without the groups that are too small to test."""
        if not len(self):
            raise NoTestError("No drawing has all that this comparison needs.")
        sample = self
        for index, covariate in enumerate(self.covariates):
            if covariate.levels:
                codes = sample.covariates[index].values.astype(int)
                reason = f"in a group of {covariate.label} with fewer than {FEWEST_DRAWINGS} drawings"
                sample = sample.keeping(np.bincount(codes)[codes] >= FEWEST_DRAWINGS, reason)
        needs = f"{FEWEST_DRAWINGS} drawings"
        if self.nesting.nested:
            needs += f" from {FEWEST_UNITS_PER_GROUP} {self.nesting.noun}"
        for level in sample.by.present if self.by.levels else ():
            members = sample.by.values == level
            if members.sum() < FEWEST_DRAWINGS or sample.nesting.take(members).count < FEWEST_UNITS_PER_GROUP:
                sample = sample.keeping(~members, f"in “{self.by.levels[level]}”, a group too small to test")
        sample = sample.with_partners()
        if np.ptp(self.by.values) == 0:
            raise NoTestError(f"{self.by.label} is the same for all these drawings, so there is nothing to compare.")
        if self.by.levels and len(sample.by.present) < 2:
            raise NoTestError(f"The groups are too small. A test needs two that each have at least {needs}.")
        if len(sample) < 2 * FEWEST_DRAWINGS or np.ptp(sample.by.values) == 0:
            raise NoTestError(f"There are too few drawings. A test needs at least {2 * FEWEST_DRAWINGS}.")
        if np.ptp(sample.outcome.values) == 0:
            raise NoTestError("The outcome is the same for all these drawings, so there is nothing to compare.")
        return sample

    def require_variation(self) -> None:
        """A group that by chance holds only the commonest value would seem to be measured without error."""
        values = self.outcome.values
        unusual = 1 - np.unique(values, return_counts=True)[1].max() / len(values)
        smallest = np.unique(self.by.values, return_counts=True)[1].min() if self.by.levels else len(values) / 2
        if unusual * smallest < FEWEST_EXPECTED * min(1, 2 * (1 - unusual)):
            raise NoTestError(TOO_RARE)
        if self.paired:
            changed = np.unique(self.nesting.children[self.nesting.changes_within_child(values)])
            if len(changed) < FEWEST_CHANGES:
                raise NoTestError(f"The outcome changes within fewer than {FEWEST_CHANGES} children: too few to test.")


def terms_of(column: Column) -> np.ndarray:
    """A variable as columns of a regression: itself, or an indicator for each group after the first."""
    if column.levels:
        return (column.values[:, None] == np.array(column.present[1:])).astype(float)
    return column.values[:, None]

"""What a comparison finds. Every interval is a 95% interval and every test is two-sided."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from limner.statistics.columns import Along, Scale

ALPHA = 0.05
RANK_BISERIAL = "rank-biserial r"
SPEARMAN = "Spearman’s ρ"
SHARE_DIFFERENCE = "difference"
COEFFICIENT = "b"
ODDS_RATIO = "odds ratio"
LINEAR = "linear regression"


class NoTestError(Exception):
    """The drawings cannot support a test. The message says why, in plain words."""


@dataclass(frozen=True)
class Significance:
    symbol: str
    """Empty for an exact test, which has no statistic."""
    statistic: float | None
    df: tuple[float, ...]
    p: float

    @property
    def design_df(self) -> int:
        """Of a jackknife test: G − 1 for G units, or fewer. An F has that many for each of its first."""
        return round(self.df[1] / self.df[0] if self.symbol == "F" else self.df[0])


@dataclass(frozen=True)
class Group:
    """The outcome in one group, or over one stretch of a numeric variable."""

    label: str
    at: float
    """The group's number among the variable's levels, or the variable's mean over the stretch."""
    n: int
    units: int
    mean: float
    low: float | None
    high: float | None
    sd: float | None
    quantiles: tuple[float, ...]
    """At 5, 25, 50, 75 and 95%."""

    @property
    def median(self) -> float:
        return self.quantiles[2]


@dataclass(frozen=True)
class Effect:
    """One group against the reference group, or one step of a numeric variable."""

    variable: str
    measure: str
    group: str = ""
    reference: str = ""
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    test: Significance | None = None
    standardised: tuple[float, float, float] | None = None
    """For a linear regression: the estimate and its interval in standard deviations (d for groups, else β)."""
    q: float | None = None
    """Its p, corrected for false discoveries among the other groups' comparisons with the reference."""
    withheld: str = ""

    @property
    def label(self) -> str:
        return f"{self.group} against {self.reference}" if self.group else self.variable


@dataclass(frozen=True)
class OverallEffect:
    """An effect size over all the groups."""

    measure: str
    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Finding:
    method: str
    test: Significance
    effects: list[Effect]
    overall: OverallEffect | None = None
    covariates: list[Effect] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    outcome: str
    scale: Scale
    along: Along
    variable: str
    by_groups: bool
    allowing_for: list[str]
    n: int
    """The drawings tested, or described if there is no test."""
    units: int | None
    """How many highest-level units they come from. None when the drawings are independent."""
    unit_noun: str
    children: int | None
    """How many children were compared with themselves. None when the comparison is not paired."""
    absorbed: list[str]
    """The covariates that never change within a child, so that pairing has allowed for them already."""
    groups: list[Group]
    left_out: dict[str, int]
    finding: Finding | None
    withheld: str = ""
    """Why there is no finding."""
    q: float | None = None
    """The p, corrected for false discoveries among the outcomes that were compared together."""

    @property
    def clear(self) -> bool:
        return self.finding is not None and (self.finding.test.p if self.q is None else self.q) < ALPHA


def strongest(comparisons: Sequence[Comparison], most: int) -> list[int]:
    """The places of those with the smallest p, in their own order."""
    p_values = [comparison.finding.test.p if comparison.finding else 2 for comparison in comparisons]
    return sorted(sorted(range(len(p_values)), key=p_values.__getitem__)[:most])

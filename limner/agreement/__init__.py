"""How well raters agree: coefficients with confidence intervals, and the matching of their marks."""

from limner.agreement.coefficients import cohen_kappa, fleiss_kappa, icc, krippendorff_alpha
from limner.agreement.intervals import Estimate

__all__ = ["Estimate", "cohen_kappa", "fleiss_kappa", "icc", "krippendorff_alpha"]

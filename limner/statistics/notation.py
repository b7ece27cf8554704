"""Numbers as a psychology journal prints them."""

import math

from limner.statistics.columns import Scale
from limner.statistics.results import ODDS_RATIO, RANK_BISERIAL, SPEARMAN, Effect, OverallEffect, Significance


def number(value: float) -> str:
    """Three significant digits, never in exponent form."""
    decimals = 0 if value == 0 else min(max(2 - math.floor(math.log10(abs(value))), 0), 8)
    return _signed(f"{value:z,.{decimals}f}")


def amount(value: float, scale: Scale) -> str:
    """A value of an outcome."""
    return number(value) if scale == "number" else f"{value:.1%}"


def bounded(value: float, decimals: int = 2) -> str:
    """A number that cannot pass 1, such as a correlation, has no leading zero."""
    return _signed(f"{value:z.{decimals}f}".replace("0.", ".", 1))


def p_value(p: float) -> str:
    """Never rounded up to .050, which would read as the other side of the threshold."""
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else bounded(min(p, 0.049) if p < 0.05 else p, 3)


def p_text(p: float, symbol: str = "p") -> str:
    value = p_value(p)
    return f"{symbol} {value}" if value[0] in "<>" else f"{symbol} = {value}"


def statistic_text(test: Significance) -> str:
    if test.statistic is None:
        return ""
    df = ", ".join(f"{round(df, 2):.10g}" for df in test.df)
    value = f"{test.statistic:,.1f}".removesuffix(".0") if test.symbol == "U" else f"{test.statistic:z.2f}"
    return f"{test.symbol}{f'({df})' if df else ''} = {_signed(value)}"


def significance_text(test: Significance, q: float | None = None) -> str:
    return ", ".join(filter(None, [statistic_text(test), p_text(test.p), "" if q is None else p_text(q, "q")]))


def in_points(effect: Effect, scale: Scale) -> bool:
    """Whether the effect is a difference between shares."""
    return scale != "number" and effect.measure not in (RANK_BISERIAL, SPEARMAN, ODDS_RATIO)


def effect_value(value: float, effect: Effect, scale: Scale) -> str:
    if effect.measure in (RANK_BISERIAL, SPEARMAN):
        return bounded(value)
    if effect.measure == ODDS_RATIO and abs(value - 1) < 0.1:
        return f"{value:.3f}"
    if in_points(effect, scale):
        return _signed(f"{100 * value:.2f}") if effect.group else number(100 * value)
    return number(value)


def interval_text(effect: Effect, scale: Scale) -> str:
    if effect.low is None or effect.high is None:
        return ""
    return f"[{effect_value(effect.low, effect, scale)}, {effect_value(effect.high, effect, scale)}]"


def standardised_text(effect: Effect) -> str:
    if effect.standardised is None:
        return ""
    return _signed(f"{'d' if effect.group else 'β'} = {effect.standardised[0]:z.2f}")


def effect_text(effect: Effect, scale: Scale) -> str:
    if effect.estimate is None:
        return ""
    unit = " percentage points" if in_points(effect, scale) else ""
    if not effect.group and effect.measure != SPEARMAN:
        unit += " per unit"
    interval = interval_text(effect, scale)
    size = f"{effect.measure} = {effect_value(effect.estimate, effect, scale)}{unit}"
    return ", ".join(filter(None, [size, interval and f"95% CI {interval}", standardised_text(effect)]))


def overall_text(effect: OverallEffect) -> str:
    size = f"{effect.measure} = {bounded(effect.estimate)}"
    if effect.low is None or effect.high is None:
        return size
    return f"{size}, 95% CI [{bounded(effect.low)}, {bounded(effect.high)}]"


def _signed(text: str) -> str:
    return text.replace("-", "−")

"""An outcome by a variable, and the effects on several outcomes at once. Each figure's `table` is its CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from limner.figures.style import ACCENT, INK, LEGEND, MUTED, Figure, axis, figure, plain, wrapped
from limner.statistics import Comparison, Effect, Group
from limner.statistics.notation import effect_text, in_points
from limner.statistics.results import ALPHA, ODDS_RATIO
from limner.statistics.wording import in_sentence

MOST_DOTS = 2000
MOST_EFFECTS = 160
# Okabe and Ito's colours, which are not the clusters'.
CONTRASTS = (ACCENT, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
SHAPES = ("circle", "square", "diamond", "triangle-up", "triangle-down")


def outcome_figure(comparison: Comparison, by: np.ndarray, outcome: np.ndarray) -> Figure:
    """Means with their intervals: on bars, over boxes or over a scatter plot. The arrays hold their drawings."""
    groups, yes_no = comparison.groups, comparison.scale == "yes-no"
    places = list(range(len(groups))) if comparison.by_groups else [group.at for group in groups]
    traces = []
    if yes_no and comparison.by_groups:
        heights = [group.mean for group in groups]
        traces.append({"type": "bar", "x": places, "y": heights, "width": 0.55, "marker": {"color": "#c3d1ea"}})
    elif comparison.by_groups:
        place = np.searchsorted([group.at for group in groups], by)
        traces += [_dots(place - 0.24, outcome, 0.11), _boxes(groups)]
        places = [place + 0.3 for place in places]
    elif not yes_no:
        steps = np.diff(np.unique(by))
        traces.append(_dots(by, outcome, 0.2 * steps.min() if len(steps) else 0))
    traces = [{**trace, "hoverinfo": "skip", "showlegend": trace["type"] != "bar"} for trace in traces]
    digits = ".3g" if comparison.scale == "number" else ".1%"
    means = {
        "type": "scatter",
        "mode": "markers" if comparison.by_groups else "markers+lines",
        "name": f"{'Proportion' if yes_no else 'Mean'} and 95% interval",
        "x": places,
        "y": [group.mean for group in groups],
        "text": [f"{plain(group.label)}, n = {group.n:,}" for group in groups],
        "error_y": _error_bars([(group.mean, group.low, group.high) for group in groups], INK),
        "marker": {"color": INK, "size": 8, "symbol": "diamond"},
        "line": {"width": 1},
        "hovertemplate": f"%{{text}}<br>%{{y:{digits}}}<extra></extra>",
    }
    ticks: dict[str, Any] = {}
    if comparison.by_groups:
        names = [f"{wrapped(group.label, 18)}<br>n = {group.n:,}" for group in groups]
        ticks = {"tickvals": list(range(len(groups))), "ticktext": names, "range": [-0.7, len(groups) - 0.3]}
    drawn = figure(
        [*traces, means],
        height=420,
        xaxis=axis(plain(comparison.variable), showgrid=False, zeroline=False, fixedrange=True, **ticks),
        yaxis=axis(
            wrapped(comparison.outcome, 42),
            tickformat="" if comparison.scale == "number" else ".3~%",
            rangemode="tozero" if yes_no else "normal",
            autorange="reversed" if comparison.along == "y" else True,
            ticklabelstandoff=4,
            fixedrange=True,
        ),
        showlegend=True,
        legend=LEGEND,
    )
    header = [comparison.variable, "n", "mean", "low", "high", "sd", "p5", "p25", "median", "p75", "p95"]
    rows = [[g.label, g.n, g.mean, g.low, g.high, g.sd, *g.quantiles] for g in groups]
    return {**drawn, "table": [header, *rows]}


def effects_figure(comparisons: Sequence[Comparison]) -> Figure | None:
    """A row for each outcome, with its effects and their intervals. None when there is nothing to draw, or too much."""
    tested = [(comparison, comparison.finding) for comparison in comparisons if comparison.finding]
    # Outcomes in different units share an axis only in standard deviations.
    standardise = any(comparison.scale == "number" for comparison, _ in tested)
    series: dict[str, list[tuple[int, Comparison, Effect]]] = {}
    for row, (comparison, finding) in enumerate(tested):
        for effect in finding.effects:
            if effect.estimate is not None:
                series.setdefault(effect.label, []).append((row, comparison, effect))
    if not 0 < sum(map(len, series.values())) <= MOST_EFFECTS:
        return None
    _, comparison, effect = next(iter(series.values()))[0]
    title = _effect_title(comparison, effect, standardise) + (_of(effect) if len(series) == 1 else "")
    traces, keys, table = [], [], [["outcome", "comparison", title, "low", "high"]]
    for index, (label, points) in enumerate(series.items()):
        colour, shape = CONTRASTS[index % len(CONTRASTS)], SHAPES[index % len(SHAPES)]
        intervals = [_plotted(comparison, effect, standardise) for _, comparison, effect in points]
        fills = [colour if _is_clear(comparison, effect) else "#fff" for _, comparison, effect in points]
        table += [[point[1].outcome, label, *interval] for point, interval in zip(points, intervals, strict=True)]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(label),
                "showlegend": False,
                "x": [interval[0] for interval in intervals],
                "y": [row + 0.7 * ((index + 0.5) / len(series) - 0.5) for row, _, _ in points],
                "text": [effect_text(effect, comparison.scale) for _, comparison, effect in points],
                "error_x": _error_bars(intervals, colour),
                "marker": {"color": fills, "size": 9, "symbol": shape, "line": {"color": colour, "width": 1.5}},
                "hovertemplate": f"{plain(label)}<br>%{{text}}<extra></extra>",
            }
        )
        # Plotly would take the legend's mark from the first point, which may be hollow.
        key = {"name": plain(label), "x": [None], "y": [None], "marker": {"color": colour, "size": 9, "symbol": shape}}
        keys.append({"type": "scatter", "mode": "markers", **key})
    odds = effect.measure == ODDS_RATIO
    nothing = {
        "type": "line",
        "x0": int(odds),
        "x1": int(odds),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": MUTED, "width": 1},
    }
    drawn = figure(
        traces + keys if len(series) > 1 else traces,
        height=110 + len(tested) * max(34, 14 * len(series) + 10),
        xaxis=axis(wrapped(title, 60), type="log" if odds else "linear", zeroline=False, fixedrange=True),
        yaxis=axis(
            tickvals=list(range(len(tested))),
            ticktext=[wrapped(comparison.outcome, 36) for comparison, _ in tested],
            tickfont={"color": INK},
            ticklabelstandoff=8,
            range=[len(tested) - 0.5, -0.5],
            showgrid=len(series) == 1,
            zeroline=False,
            fixedrange=True,
        ),
        shapes=[*(_band(row) for row in range(0, len(tested), 2) if len(series) > 1), nothing],
        showlegend=len(series) > 1,
        legend={**LEGEND, "y": 1.005},
    )
    return {**drawn, "table": table}


def _is_clear(comparison: Comparison, effect: Effect) -> bool:
    return comparison.clear and effect.test is not None and (effect.test.p if effect.q is None else effect.q) < ALPHA


def _band(row: int) -> dict[str, Any]:
    place = {"xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5}
    return {"type": "rect", **place, "fillcolor": "#5963710d", "line": {"width": 0}, "layer": "below"}


def _of(effect: Effect) -> str:
    return f": {effect.label}" if effect.group else f", by {in_sentence(effect.variable)}"


def _effect_title(comparison: Comparison, effect: Effect, standardise: bool) -> str:
    if standardise and effect.standardised:
        return "Difference in standard deviations" if effect.group else "Standardised slope"
    if in_points(effect, comparison.scale):
        return "Difference in percentage points" if effect.group else "Percentage points per unit"
    per_unit = " per unit" if effect.measure == ODDS_RATIO and not effect.group else ""
    return effect.measure[0].upper() + effect.measure[1:] + per_unit


def _plotted(comparison: Comparison, effect: Effect, standardise: bool) -> tuple[Any, ...]:
    if standardise and effect.standardised:
        return effect.standardised
    times = 100 if in_points(effect, comparison.scale) else 1
    return tuple(None if value is None else value * times for value in (effect.estimate, effect.low, effect.high))


def _error_bars(intervals: Sequence[tuple[Any, ...]], colour: str) -> dict[str, Any]:
    return {
        "type": "data",
        "array": [None if high is None else high - value for value, _, high in intervals],
        "arrayminus": [None if low is None else value - low for value, low, _ in intervals],
        "color": colour,
        "thickness": 1.5,
        "width": 3,
    }


def _dots(x: np.ndarray, y: np.ndarray, jitter: float) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    shown = rng.permutation(len(x))[:MOST_DOTS]
    # Counts would pile up on a few lines.
    spread = 0.2 if np.array_equal(y, y.round()) and np.ptp(y) > 1 else 0
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Drawings" if len(shown) == len(x) else f"{MOST_DOTS:,} drawings, taken at random",
        "x": (x[shown] + rng.uniform(-jitter, jitter, len(shown))).tolist(),
        "y": (y[shown] + rng.uniform(-spread, spread, len(shown))).tolist(),
        "marker": {"color": ACCENT, "size": 5 if len(shown) < 500 else 4, "opacity": 0.35},
    }


def _boxes(groups: Sequence[Group]) -> dict[str, Any]:
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    return {
        "type": "box",
        "name": "Median, middle half, and 5–95%",
        "x": [place + 0.05 for place in range(len(groups))],
        **{part: [group.quantiles[index] for group in groups] for index, part in enumerate(parts)},
        "width": 0.24,
        "line": {"color": ACCENT, "width": 1.5},
        "fillcolor": "#e3eaf6",
    }

"""A question's answer: its tests, sentences, figures and table."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from typing import Any

from analysis.comparing.frame import AS_GROUPS, Frame
from analysis.comparing.nesting import read_nesting
from analysis.comparing.outcomes import Outcomes, block_of, read_outcomes
from analysis.comparing.question import Question
from analysis.comparing.scanner import scanner_warnings
from analysis.measuring import MEASURED
from drawings.variables import value_label, variables_for
from limner.errors import InputError
from limner.figures import Figure
from limner.figures.comparisons import effects_figure, outcome_figure
from limner.figures.side_by_side import shares_figure
from limner.report.wording import slow_block_sentences
from limner.statistics import Column, Comparison, Significance
from limner.statistics.columns import groups_of
from limner.statistics.results import strongest
from limner.statistics.sample import Sample
from limner.statistics.wording import family_text, in_sentence, listed, method_text, result_text
from studies.access import Access

MOST_ROWS = 40
TABLE_HEADER = (
    *("outcome", "variable", "allowing_for", "method", "drawings", "units", "children_paired"),
    *("row", "term", "measure", "estimate", "low", "high", "standardised"),
    *("test", "statistic", "df1", "df2", "p", "q", "note"),
)


@dataclass(frozen=True)
class Answer:
    result: list[str]
    method: str
    comparisons: list[Comparison]
    alone: list[Question]
    """For each comparison, the question that asks for it alone."""
    overall: Comparison | None
    """The test of the whole table, for an outcome of several categories."""
    reference: str
    galleries: dict[str, str | None]
    """For each group, the gallery's query."""
    scanner: dict[str, str]
    figures: dict[str, Figure]

    @property
    def rows(self) -> list[tuple[Comparison, Question]]:
        """Those that a page has room for."""
        return [(self.comparisons[place], self.alone[place]) for place in strongest(self.comparisons, MOST_ROWS)]


def answer(access: Access, question: Question) -> Answer:
    """Call this in a child process."""
    from limner.statistics.comparing import compare, compare_all

    frame = Frame(access, question)
    nesting = read_nesting(access, frame.ids)
    by = frame.variable(question.by, reference=question.reference)
    covariates = [frame.variable(name, "allow") for name in question.allow]
    keys = [name.removesuffix(AS_GROUPS) for name in (question.by, *question.allow)]
    if len(set(keys)) < len(keys):
        raise InputError("A variable can be used once: either to compare by, or to allow for.", "allow")
    outcomes = read_outcomes(frame, question.outcome)
    columns = list(outcomes.columns.values())
    comparisons = compare_all(columns, by, nesting, covariates)
    overall = (
        compare(outcomes.categories, by, nesting) if outcomes.categories and by.levels and not covariates else None
    )
    result = family_text(comparisons, outcomes.plural) if len(columns) > 1 else result_text(comparisons[0])

    # Figures and warnings are about the drawings that the first outcome describes.
    used = Sample.of(columns[0], by, covariates, nesting).complete()
    groups = groups_of(used.spread(by))
    return Answer(
        result=result_text(overall) + result if overall else result,
        method=" ".join(
            filter(None, [*_scope(frame, outcomes), method_text([*comparisons, overall] if overall else comparisons)])
        ),
        comparisons=comparisons,
        alone=[
            replace(question, category=key) if outcomes.categories else replace(question, outcome=key)
            for key in outcomes.columns
        ],
        overall=overall,
        reference=next((each.finding.effects[0].reference for each in comparisons if each.finding), ""),
        galleries={label: frame.gallery_filter(rows) for label, rows in groups},
        scanner=scanner_warnings(frame, by, groups),
        figures={name: drawn for name, drawn in _figures(outcomes, comparisons, used, captioned(by, groups)) if drawn},
    )


def _scope(frame: Frame, outcomes: Outcomes) -> Iterator[str]:
    """What a reader of the copied text would not know without the page."""
    question, labels = frame.question, {variable.key: variable.label for variable in variables_for(frame.access)}
    block = MEASURED.get(block_of(question.outcome) or "")
    if block and block.on_request:
        yield from slow_block_sentences([block.name], outcomes.columns)
    elif block:
        yield f"Features were measured by Limner’s {question.recipe} recipe."
    conditions = [
        f"{in_sentence(labels[key])} was {' or '.join(f'“{value_label(key, value)}”' for value in values)}"
        for key, values in question.conditions.items()
    ]
    if conditions:
        yield f"We kept only the drawings whose {listed(conditions)}."


def captioned(by: Column, groups: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """In a downloaded figure, a group called “3” needs its variable's name."""
    return [(f"{by.label} {label}" if label[:1].isdigit() else label, rows) for label, rows in groups]


def _figures(
    outcomes: Outcomes, comparisons: list[Comparison], used: Sample, groups: list[tuple[str, Any]]
) -> Iterator[tuple[str, Figure | None]]:
    if len(comparisons) > 1:
        yield "effects", effects_figure([comparisons[place] for place in strongest(comparisons, MOST_ROWS)])
    elif comparisons[0].groups:
        yield "outcome", outcome_figure(comparisons[0], used.by.values, used.outcome.values)
    if outcomes.colours:
        yield "shares", parts_figure(outcomes, groups)


def parts_figure(outcomes: Outcomes, groups: list[tuple[str, Any]]) -> Figure | None:
    parts = [replace(part, label=_short(part)) for part in outcomes.columns.values()]
    title = "Share of the drawings" if outcomes.categories else "Mean share"
    return shares_figure(groups, parts, outcomes.colours, title)


def _short(part: Column) -> str:
    return part.label.removeprefix("Share of ").capitalize() if part.scale == "share" else part.label


def table_rows(found: Answer) -> Iterator[list[Any]]:
    """The rows under `TABLE_HEADER`: each outcome's test, then its effects and its covariates'."""
    for each in filter(None, [found.overall, *found.comparisons]):
        finding = each.finding
        start: list[Any] = [each.outcome, each.variable, "; ".join(each.allowing_for), finding and finding.method]
        start += [each.n, each.units, each.children]
        size = astuple(finding.overall) if finding and finding.overall else (None,) * 4
        test = _test_cells(finding.test if finding else None)
        yield [*start, "test", each.variable, *size, None, *test, each.q, each.withheld]
        for kind, effects in {"effect": finding.effects, "covariate": finding.covariates}.items() if finding else ():
            for effect in effects:
                term = f"{effect.variable}: {effect.label}" if effect.group else effect.variable
                sizes = [effect.estimate, effect.low, effect.high, effect.standardised and effect.standardised[0]]
                yield [*start, kind, term, effect.measure, *sizes, *_test_cells(effect.test), effect.q, effect.withheld]


def _test_cells(test: Significance | None) -> list[Any]:
    return [test.symbol, test.statistic, *(*test.df, None, None)[:2], test.p] if test else [None] * 5

"""A comparison in sentences that could go in a paper."""

from collections.abc import Sequence

from limner.statistics.notation import amount, effect_text, overall_text, significance_text
from limner.statistics.results import LINEAR, ODDS_RATIO, Comparison, Effect, Group, strongest

MOST_SPELT_OUT = 4
"""With more clear outcomes than this, their numbers are left to the table."""
MOST_NAMED = 15
DIRECTIONS = {
    "yes-no": ("less common", "more common"),
    "x": ("further left", "further right"),
    "y": ("higher on the page", "lower on the page"),
}


def result_text(comparison: Comparison) -> list[str]:
    """Paragraphs: what was found, and then the groups."""
    finding, subject, variable = comparison.finding, _subject(comparison), in_sentence(comparison.variable)
    if finding is None:
        return [f"{_capital(subject)} was not tested by {variable}. {comparison.withheld}", *_description(comparison)]
    allowing = _allowing(comparison)
    if not comparison.clear:
        claim = f"there was no clear evidence that {subject} {_verb(comparison)} {variable}"
    elif len(finding.effects) != 1:
        claim = f"{subject} differed by {variable}"
    elif (effect := finding.effects[0]).group:
        claim = f"{subject} differed by {variable}: it was {_direction(comparison, effect)}"
    else:
        claim = f"{subject} was {_direction(comparison, effect)}"
    return [f"{_capital(allowing + claim)} ({_numbers(comparison)}).", *_description(comparison)]


def family_text(comparisons: Sequence[Comparison], what: str) -> list[str]:
    """Paragraphs. `what` names the outcomes in the plural, such as “colours”."""
    first, tested = comparisons[0], [comparison for comparison in comparisons if comparison.finding]
    variable, clear = in_sentence(first.variable), [comparison for comparison in tested if comparison.clear]
    if not tested:
        return [f"None of the {len(comparisons)} {what} was tested by {variable}. {first.withheld}"]
    corrected = ", after correcting for false discoveries" if len(tested) > 1 else ""
    count = "none" if not clear else "all" if len(clear) == len(tested) > 1 else len(clear)
    claim = f"of the {len(tested)} {what} tested, {count} clearly {_verb(first)} {variable}{corrected}."
    by_direction: dict[str, list[str]] = {}
    for comparison in (clear[place] for place in strongest(clear, MOST_NAMED)):
        effects = comparison.finding.effects if comparison.finding else []
        heading = _capital(_direction(comparison, effects[0])) if len(effects) == 1 else "Differing between the groups"
        numbers = f" ({_numbers(comparison)})" if len(clear) <= MOST_SPELT_OUT else ""
        by_direction.setdefault(heading, []).append(_subject(comparison) + numbers)
    lists = [f"{heading}: {'; '.join(items)}." for heading, items in by_direction.items()]
    if len(clear) > MOST_NAMED:
        claim += f" The {MOST_NAMED} with the smallest p follow."
    return [_capital(_allowing(first) + claim), *lists]


def method_text(comparisons: Sequence[Comparison]) -> str:
    tested = [comparison for comparison in comparisons if comparison.finding]
    findings = [comparison.finding for comparison in tested if comparison.finding]
    if not tested:
        return ""
    first, methods = tested[0], listed(list(dict.fromkeys(finding.method for finding in findings)))
    drawings = f"{_span([comparison.n for comparison in tested])} drawings"
    if first.units is None:
        sentences = [f"We analysed {drawings}, treated as independent, by {methods}."]
        if "regression" in methods:
            sentences.append("Standard errors were robust to unequal variances (HC3).")
    else:
        units, df = [comparison.units or 0 for comparison in tested], [finding.test.design_df for finding in findings]
        sentences = [
            f"We analysed {drawings} from {_span(units)} {first.unit_noun} by {methods}.",
            f"Standard errors were clustered on the {first.unit_noun} by the jackknife (CR3), with {_span(df)} degrees "
            "of freedom.",
        ]
        if any(used < count - 1 for used, count in zip(df, units, strict=True)):
            sentences.append(f"These were reduced because a few {first.unit_noun} carried most of the comparison.")
    if LINEAR in methods:
        sentences.append("Where the ordinary standard error was larger, it was used instead.")
    if first.children:
        children = _span([comparison.children for comparison in tested if comparison.children])
        sentences.append(
            f"The comparison was paired: it used the {children} children within whom the variable changed."
        )
    if first.absorbed:
        constant = listed([in_sentence(label) for label in first.absorbed])
        sentences.append(f"Pairing allows for {constant}, which never changed within a child.")
    if any(finding.test.symbol == "F" for finding in findings):
        sentences.append("Several groups or categories were tested together by Rao and Scott’s second-order F.")
    if any(comparison.q is not None for comparison in tested):
        count = sum(comparison.q is not None for comparison in tested)
        sentences.append(f"The {count} p values were corrected by Benjamini and Hochberg’s method, giving q.")
    return " ".join([*sentences, "Tests were two-sided, at the 5% level."])


def in_sentence(label: str) -> str:
    """“Age group” loses its capital, and “IQ” keeps it."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _span(counts: Sequence[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"


def _subject(comparison: Comparison) -> str:
    label = comparison.outcome
    return f"the {in_sentence(label)}" if label.startswith(("Share of", "Number of")) else f"“{label}”"


def _verb(comparison: Comparison) -> str:
    return "differed by" if comparison.by_groups else "changed with"


def _allowing(comparison: Comparison) -> str:
    labels = [in_sentence(label) for label in comparison.allowing_for]
    return f"allowing for {listed(labels)}, " if labels else ""


def _direction(comparison: Comparison, effect: Effect) -> str:
    less, more = DIRECTIONS.get(comparison.along or comparison.scale, ("smaller", "larger"))
    word = more if (effect.estimate or 0) > (1 if effect.measure == ODDS_RATIO else 0) else less
    if effect.group:
        return f"{word} for “{effect.group}” than for “{effect.reference}”"
    return f"{word} with increasing {in_sentence(effect.variable)}"


def _numbers(comparison: Comparison) -> str:
    finding = comparison.finding
    if finding is None:
        return ""
    size = effect_text(finding.effects[0], comparison.scale) if len(finding.effects) == 1 else ""
    if finding.overall and not size:
        size = overall_text(finding.overall)
    exact = "Fisher’s exact " if finding.test.statistic is None else ""
    return ", ".join(filter(None, [size, exact + significance_text(finding.test, comparison.q)]))


def _description(comparison: Comparison) -> list[str]:
    if not comparison.by_groups or not 2 <= len(comparison.groups) <= 6:
        return []
    what = "proportions" if comparison.scale == "yes-no" else "means"
    groups = listed([_group_text(comparison, group) for group in comparison.groups])
    return [f"The {'unadjusted ' if comparison.allowing_for else ''}{what} were {groups}."]


def _group_text(comparison: Comparison, group: Group) -> str:
    facts = [f"n = {group.n:,}"]
    if comparison.scale != "yes-no" and group.sd is not None:
        facts[:0] = [f"SD = {amount(group.sd, comparison.scale)}", f"median {amount(group.median, comparison.scale)}"]
    return f"{amount(group.mean, comparison.scale)} for “{group.label}” ({', '.join(facts)})"

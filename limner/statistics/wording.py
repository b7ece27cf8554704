"""A comparison in sentences that could go in a paper."""

from collections.abc import Sequence

from limner.statistics.notation import amount, bounded, effect_text, significance_text
from limner.statistics.results import ODDS_RATIO, Comparison, Effect, Group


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
        direction = _direction(comparison, effect)
        claim = (
            f"{subject} differed by {variable}: it was {direction} for “{effect.group}” than for “{effect.reference}”"
        )
    else:
        claim = f"{subject} {'rose' if _is_positive(effect) else 'fell'} with {variable}"
    return [f"{_capital(allowing + claim)} ({_numbers(comparison)}).", *_description(comparison)]


def family_text(comparisons: Sequence[Comparison], what: str) -> list[str]:
    """Paragraphs. `what` names the outcomes in the plural, such as “colours”."""
    first, tested = comparisons[0], [comparison for comparison in comparisons if comparison.finding]
    variable, clear = in_sentence(first.variable), [comparison for comparison in tested if comparison.clear]
    if not tested:
        return [f"None of the {len(comparisons)} {what} was tested by {variable}. {first.withheld}"]
    corrected = ", after correcting for false discoveries" if len(tested) > 1 else ""
    claim = f"{len(clear) or 'none'} of the {len(tested)} {what} tested clearly {_verb(first)} {variable}{corrected}."
    sentences = [_capital(_allowing(first) + claim)]
    by_direction: dict[str, list[str]] = {}
    for comparison in clear:
        effects = comparison.finding.effects if comparison.finding else []
        if len(effects) != 1:
            heading = "They were"
        elif effects[0].group:
            direction = _direction(comparison, effects[0]).capitalize()
            heading = f"{direction} for “{effects[0].group}” than for “{effects[0].reference}”:"
        else:
            heading = f"{'Rising' if _is_positive(effects[0]) else 'Falling'} with {variable}:"
        by_direction.setdefault(heading, []).append(f"{_subject(comparison)} ({_numbers(comparison)})")
    return sentences + [f"{heading} {'; '.join(items)}." for heading, items in by_direction.items()]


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


def _is_positive(effect: Effect) -> bool:
    return (effect.estimate or 0) > (1 if effect.measure == ODDS_RATIO else 0)


def _direction(comparison: Comparison, effect: Effect) -> str:
    # Not "higher": a larger y is lower on the page.
    more, less = ("more common", "less common") if comparison.scale == "yes-no" else ("larger", "smaller")
    return more if _is_positive(effect) else less


def _numbers(comparison: Comparison) -> str:
    finding = comparison.finding
    if finding is None:
        return ""
    size = effect_text(finding.effects[0], comparison.scale) if len(finding.effects) == 1 else ""
    if finding.overall and not size:
        size = f"{finding.overall[0]} = {bounded(finding.overall[1])}"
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

"""One age per row, from whichever columns give it."""

import re
from functools import partial

from drawings.metadata.cells import convert, read_dates
from drawings.metadata.choices import Choices, Option, Question
from limner.ages import Age, Unit, age_on, narrow, parse_age
from limner.errors import InputError
from limner.tables import Table

_BARE_NUMBER = re.compile(r"(\d{1,4})(?:[.,](\d+))?")
_SURELY_YEARS = 23  # Hardly any child draws for a study before the age of 24 months.


def read_ages(table: Table, headers: dict[str, str], choices: Choices, warnings: list[str]) -> list[Age | None] | None:
    """`headers` goes from role to header. None when no column gives an age."""
    sources: dict[str, list[Age | None]] = {}
    for role in "age", "age_years", "age_years_months":
        if header := headers.get(role):
            sources[header] = convert(table, header, partial(parse_age, unit=_unit(table, header, role, choices)))
    if header := headers.get("age_months"):
        sources[header] = _months(table, header, next(iter(sources.values()), None), headers.get("age_span"))
    if header := headers.get("birth_date"):
        if "drawing_date" in headers:
            sources[header] = _from_dates(table, header, headers["drawing_date"], choices)
        else:
            warnings.append(f"“{header}” was not used: an age also needs a column with the date of the drawing.")
    if not sources:
        return None
    return [_agreed(table, row, {header: ages[row] for header, ages in sources.items()}) for row in range(len(table))]


def _bare_number(cell: str) -> re.Match[str] | None:
    return _BARE_NUMBER.fullmatch(narrow(cell))


def _unit(table: Table, header: str, role: str, choices: Choices) -> Unit:
    """What the column's bare numbers mean."""
    if role == "age_years_months":
        return "years.months"
    numbers = {row: match for row, cell in enumerate(table.column(header)) if (match := _bare_number(cell))}
    fractions = {row: match[2] for row, match in numbers.items() if (match[2] or "").strip("0")}

    def ask(row: int, problem: str, question: str, **labels: str) -> Question:
        options = [Option(label, choices.with_role(header, answer)) for answer, label in labels.items()]
        return Question(table.error(row, header, problem), question, options)

    large = [row for row, match in numbers.items() if int(match[1]) > _SURELY_YEARS]
    if large and role == "age":
        question = "Which does the column hold? A header “age_years” or “age_months” leaves no doubt."
        raise ask(large[0], "could be years or months", question, age_months="Months", age_years="Years")
    like_months = [row for row, fraction in fractions.items() if len(fraction) == 2]
    if like_months and all(int(f[:3]) <= 11 for f in fractions.values()) and choices.roles.get(header) != "age_years":
        raise ask(
            like_months[0],
            "could be decimal years, or years and months",
            "What follows the point? Ages written like 9;11 are never in doubt.",
            age_years_months="Months",
            age_years="A fraction of a year",
        )
    # Among mostly decimal ages, 9 is a 9.0 whose zero a spreadsheet dropped.
    return "decimal years" if 2 * len(fractions) > len(numbers) else "years"


def _months(table: Table, header: str, years: list[Age | None] | None, span_header: str | None) -> list[Age | None]:
    """Under 12, the months are those past the birthday. Otherwise they are the whole age."""

    def parse(cell: str) -> Age:
        match = _bare_number(cell)
        return Age(int(match[1])) if match and years and int(match[1]) < 12 else parse_age(cell, "months")

    def parse_span(cell: str) -> int:
        if not (match := _bare_number(cell)):
            raise InputError("is not a number of months")
        return int(match[1])

    ages = convert(table, header, parse)
    spans = convert(table, span_header, parse_span) if span_header else [0] * len(ages)
    for row, (age, span) in enumerate(zip(ages, spans, strict=True)):
        if age and age.months < 12:
            if not years:
                raise table.error(row, header, "is under a year. Add a column “age_years”, or give the age in months")
            whole = years[row]
            age = whole and Age(whole.months // 12 * 12 + age.months)
        ages[row] = Age(age.months, span) if age and span else age
    return ages


def _from_dates(table: Table, birth_header: str, day_header: str, choices: Choices) -> list[Age | None]:
    births, days = read_dates(table, birth_header, choices), read_dates(table, day_header, choices)
    ages = []
    for row, (birth, day) in enumerate(zip(births, days, strict=True)):
        try:
            ages.append(age_on(birth, day) if birth and day else None)
        except InputError as error:
            raise table.error(row, birth_header, f"with a drawing made on {day} {error}") from None
    return ages


def _agreed(table: Table, row: int, ages: dict[str, Age | None]) -> Age | None:
    """The most precise of a row's ages, and of those the last. They may differ by a month, from rounding."""
    given = [(header, age) for header, age in reversed(ages.items()) if age]
    if not given:
        return None
    source, best = min(given, key=lambda item: item[1].span)
    for header, age in given:
        if not age.months - 1 - best.span <= best.months <= age.months + age.span + 1:
            raise InputError(
                f"Line {table.line(row)}: “{header}” gives an age of {age}, but “{source}” gives {best}. "
                "Correct one, or ignore one of the columns."
            )
    return best

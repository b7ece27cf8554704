"""Ages that keep their precision, and the groups that they fall into."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from typing import Literal

from limner.errors import InputError

AgeGroup = Literal["young", "middle", "old"]
Unit = Literal["years", "decimal years", "years.months", "months"]

AGE_GROUPS: tuple[AgeGroup, ...] = ("young", "middle", "old")
BOUNDARIES = (114, 150)
"""The first month of the middle group, and of the old one."""
WHOLE_YEAR_BOUNDARIES = (120, 156)

_TOO_OLD = 99 * 12  # 99 and 999 are the usual codes for a missing age.
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}  # NFKC would also make 91 of a footnoted 9¹.
_NUMBER = r"\d{1,4}(?:\.\d+)?"
_YEARS = r"(?:y|yo|yrs?|years?|years? old|a|ans?|años?|anos?|anni|j|jahre?|jaar|yaş|лет|года?|歳|才)\.?"
_MONTHS = r"(?:m|mos?|mths?|months?|months? old|mois|mes|meses|mesi|monate?|maanden|ay|мес|месяц\w*|ヶ月|か月)\.?"
# A spreadsheet takes 9:6 for a time and saves 09:06:00. Language researchers add days, as in 9;6.15.
_YEARS_AND_MONTHS = re.compile(
    rf"(\d{{1,3}}) ?(?:[;:]|{_YEARS},?(?: and| et| und| y| e)?) ?(\d\d?)(?: ?{_MONTHS}|:00|[.;]\d\d?)?"
)
_AMOUNT = re.compile(rf"({_NUMBER}) ?(?:({_YEARS})|({_MONTHS}))?")


@dataclass(frozen=True, order=True)
class Age:
    """Between `months` and `months + span` completed months: "9 years" is `Age(108, 11)`."""

    months: int
    span: int = 0

    def __str__(self) -> str:
        years, months = divmod(self.months, 12)
        whole_years = f"{years} year{'s' * (years != 1)}"
        if not self.span:
            return f"{whole_years} {months} month{'s' * (months != 1)}"
        return whole_years if self.span == 11 and not months else f"{self.months}–{self.months + self.span} months"


def age_group(age: Age | None, boundaries: tuple[int, int] = BOUNDARIES) -> AgeGroup | None:
    """None when the age is unknown, or could lie on either side of a boundary."""
    if age is None:
        return None
    first, last = bisect_right(boundaries, age.months), bisect_right(boundaries, age.months + age.span)
    return AGE_GROUPS[first] if first == last else None


def age_on(birth: date, day: date) -> Age:
    """The months completed by `day`."""
    return _plausible(Age(12 * (day.year - birth.year) + day.month - birth.month - (day.day < birth.day)))


def narrow(text: str) -> str:
    """With the full-width digits and signs of a Japanese keyboard as ordinary ones."""
    return text.translate(_FULL_WIDTH)


def parse_age(text: str, unit: Unit = "years") -> Age:
    """Read `9`, `9.5`, `9;6`, `9 years 6 months` or `114 months`. `unit` says what a bare number means.

    In `years`, 9 is any month of that year. In `decimal years` it is 9.0, and in `years.months` 9.11 is 9;11.
    """
    text = " ".join(re.sub(r"(?<=\d),(?=\d)", ".", narrow(text).lower()).split())
    if (match := _YEARS_AND_MONTHS.fullmatch(text)) and int(match[2]) < 12:
        return _plausible(Age(12 * int(match[1]) + int(match[2])))
    if not (match := _AMOUNT.fullmatch(text)):
        raise InputError("is not an age. Write it like 9, 9.5, 9;6, “9 years 6 months” or “114 months”")
    number, says_years, says_months = match.groups()
    if says_months or (unit == "months" and not says_years):
        return _plausible(Age(int(float(number))))
    years, _, fraction = number.partition(".")
    if unit == "years.months" and fraction:
        if int(fraction) > 11:
            raise InputError("has more than 11 months after the point")
        # A spreadsheet shortens 9.10 to 9.1, which may therefore be one month or ten.
        return _plausible(Age(12 * int(years) + int(fraction), 9 if fraction == "1" else 0))
    fraction = fraction.rstrip("0")
    if not fraction:
        return _plausible(Age(12 * int(years), 0 if unit == "decimal years" else 11))
    # 9.33 is 112 months rounded to two places, while 9.48 is part of the way through month 113.
    months = 12 * float(number)
    rounded = abs(months - round(months)) <= 6 * 10 ** -len(fraction) + 1e-9
    return _plausible(Age(round(months) if rounded else math.floor(months)))


def _plausible(age: Age) -> Age:
    if not 0 < age.months < _TOO_OLD:
        raise InputError("does not give a plausible age. Leave the cell empty where the age is unknown")
    return age

from datetime import date

import pytest

from limner.ages import WHOLE_YEAR_BOUNDARIES, Age, age_group, age_on, parse_age
from limner.errors import InputError


@pytest.mark.parametrize(
    "text",
    ["9;6", "9:06", "09:06:00", "9;6.15", "9.5", "9,5", "9y6m", "9 Years, 6 months", "9 ans et 6 mois", "114 mo"],
)
def test_spellings_of_nine_and_a_half(text):
    assert parse_age(text) == Age(114)


@pytest.mark.parametrize(
    ("text", "unit", "age"),
    [
        ("9", "years", Age(108, 11)),
        ("9.0", "years", Age(108, 11)),
        ("9 years", "months", Age(108, 11)),
        ("9", "decimal years", Age(108)),
        ("9.48", "years", Age(113)),
        ("113.9", "months", Age(113)),
        ("9.11", "years.months", Age(119)),
        ("9.1", "years.months", Age(109, 9)),
    ],
)
def test_precision_is_kept(text, unit, age):
    assert parse_age(text, unit) == age


@pytest.mark.parametrize("places", [1, 2, 6])
def test_decimal_years_give_back_their_months(places):
    errors = {abs(parse_age(f"{n / 12:.{places}f}", "decimal years").months - n) for n in range(24, 240)}
    assert max(errors) == (places == 1)


@pytest.mark.parametrize("text", ["", "nine", "9;12", "-1", "0", "99", "999", "9-10", "9" * 5000])
def test_what_is_no_age_is_refused(text):
    with pytest.raises(InputError):
        parse_age(text)


def test_groups():
    assert [age_group(Age(n)) for n in (113, 114, 149, 150)] == ["young", "middle", "middle", "old"]
    whole = [Age(12 * years, 11) for years in range(8, 14)]
    assert [age_group(age) for age in whole] == ["young", None, "middle", "middle", None, "old"]
    assert [age_group(age, WHOLE_YEAR_BOUNDARIES) for age in whole] == ["young"] * 2 + ["middle"] * 3 + ["old"]
    assert age_group(None) is None


def test_only_completed_months_count():
    assert age_on(date(2005, 10, 15), date(2015, 4, 14)) == Age(113)
    assert age_on(date(2005, 10, 15), date(2015, 4, 15)) == Age(114)
    with pytest.raises(InputError):
        age_on(date(2015, 4, 15), date(2005, 10, 15))


@pytest.mark.parametrize(
    ("age", "text"), [(Age(157), "13 years 1 month"), (Age(14), "1 year 2 months"), (Age(108, 11), "9 years")]
)
def test_an_age_is_written_as_it_would_be_said_and_read_back(age, text):
    assert (str(age), parse_age(text)) == (text, age)

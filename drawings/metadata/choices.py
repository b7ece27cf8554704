"""What a person can settle about a table, and the questions that ask them to."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from limner.errors import InputError

ROLES = {
    "file": "File name",
    "page": "Page of the file",
    "code": "Limner's neutral id",
    "country": "Country",
    "sex": "Sex",
    "age": "Age",
    "age_years": "Age in years",
    "age_months": "Age in months",
    "age_years_months": "Age as years.months",
    "age_span": "Uncertainty of the age, in months",
    "birth_date": "Date of birth (not kept)",
    "drawing_date": "Date of the drawing",
    "context": "Context",
    "publishable": "May be published",
    "variable": "Another variable",
    "ignored": "Ignored",
}
TYPES = ("number", "category", "text", "date")
SEX_ANSWERS = ("female", "male", "other", "unknown")

_MAPPINGS = {"roles": tuple(ROLES), "types": TYPES, "sex_codes": SEX_ANSWERS}
_SINGLES = {"date_order": ("dmy", "mdy"), "country_na": ("namibia", "unknown")}


@dataclass(frozen=True)
class Choices:
    """`roles` and `types` go by header, and `sex_codes` by the value in the cell."""

    roles: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    sex_codes: dict[str, str] = field(default_factory=dict)
    date_order: str | None = None
    country_na: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in _MAPPINGS.items():
            given = getattr(self, name)
            if not isinstance(given, dict) or any(value not in allowed for value in given.values()):
                raise InputError(f"“{name}” must map each name to one of: {', '.join(allowed)}.", "choices")
        for name, allowed in _SINGLES.items():
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"“{name}” must be {' or '.join(allowed)}.", "choices")

    @classmethod
    def from_json(cls, value: Any) -> Choices:
        """From what `to_json` gave, or any part of it."""
        if not isinstance(value, dict) or value.keys() - _MAPPINGS.keys() - _SINGLES.keys():
            raise InputError(f"Choices are an object with any of: {', '.join([*_MAPPINGS, *_SINGLES])}.", "choices")
        return cls(**value)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def with_role(self, header: str, role: str) -> Choices:
        return replace(self, roles=self.roles | {header: role})


class Option(NamedTuple):
    """One answer. `choices` includes the earlier answers, so read the table again with it alone."""

    label: str
    choices: Choices


class Question(InputError):
    """The table can be read in more than one way. The message is the cause, followed by the question."""

    def __init__(self, cause: object, question: str = "", options: Sequence[Option] = ()) -> None:
        super().__init__(f"{cause} {question}".strip(), "choices")
        self.question = question
        self.options = list(options)

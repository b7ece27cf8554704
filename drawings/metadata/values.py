"""Reading a column as countries, sexes, permissions or a typed variable."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from typing import Any

from drawings.metadata.cells import convert, is_date, known, present, read_dates
from drawings.metadata.choices import SEX_ANSWERS, Choices, Option, Question
from drawings.metadata.countries import country_code
from limner.errors import InputError
from limner.tables import Table, fold
from limner.tables.numerals import MISSING, readings
from limner.tables.spellings import usual_spellings


def _words(**spellings: str) -> dict[str, str]:
    return {fold(word): meaning for meaning, words in spellings.items() for word in words.split()}


_SEX_WORDS = _words(
    female="female fem girl woman feminine fille féminin femme weiblich mädchen femenino feminino mujer menina "
    "femmina meisje vrouw kız kadın жен женский девочка 女 女性 女子",
    male="male masc boy man masculine garçon masculin homme männlich junge masculino hombre menino "
    "maschio jongen erkek муж мужской мальчик 男 男性 男子",
    other="other non-binary nb diverse divers intersex autre otro",
)
# A letter's meaning depends on its company: G is a girl beside B, and a garçon beside F.
_SEX_LETTERS = [
    dict(zip(letters, SEX_ANSWERS, strict=False))
    for letters in ("fmo", "fmd", "wmd", "gb", "fg", "fh", "vm", "ke", "жм", "дм")
]
_YES_OR_NO = _words(
    yes="yes y true t 1 oui vrai ja wahr sí sim evet да", no="no n false f 0 non faux nein nee falsch não hayır нет"
)
_IDENTIFIER = re.compile(r"0\d+|\+?\d{16,}|\d+E\d+")
_FEW_CATEGORIES, _LONGEST_CATEGORY = 30, 60


def read_countries(table: Table, header: str, choices: Choices, warnings: list[str]) -> list[str | None]:
    cells = table.column(header)

    def parse(cell: str) -> str | None:
        if cell.upper() == "NA":
            return "NA" if _na_is_namibia(table, header, cells.index(cell), choices, warnings) else None
        if code := country_code(cell):
            return code
        raise InputError("is not a country that Limner knows. Write its English name, or its ISO code such as CH")

    return convert(table, header, parse, keep=lambda cell: cell.upper() == "NA" or known(cell))


def _na_is_namibia(table: Table, header: str, row: int, choices: Choices, warnings: list[str]) -> bool:
    if choices.country_na:
        return choices.country_na == "namibia"
    among_names = any(len(cell) > 2 and known(cell) for cell in set(table.column(header)))
    if among_names or any("NA" in table.column(other) for other in table.header if other != header):
        raise Question(
            table.error(row, header, "is Namibia's code, but this table may use it for a missing value"),
            "Which does it mean?",
            [Option(answer.title(), replace(choices, country_na=answer)) for answer in ("unknown", "namibia")],
        )
    warnings.append(f"“NA” in “{header}” was read as Namibia. Leave the cell empty where the country is unknown.")
    return True


def read_sexes(table: Table, header: str, choices: Choices) -> list[str | None]:
    cells = table.column(header)
    answers = {_code(code): sex for code, sex in choices.sex_codes.items()}
    letters = {code for code in map(fold, set(cells)) if len(code) == 1 and code.isalpha()} - _SEX_WORDS.keys()
    # Beside H or J, M may be a mujer or a Mädchen. Beside any other stray letter it is still male.
    letters &= {"j", *(letter for alphabet in _SEX_LETTERS for letter in alphabet)}
    alphabets = [alphabet for alphabet in _SEX_LETTERS if letters <= alphabet.keys()]

    def parse(cell: str) -> str | None:
        code = _code(cell)
        meanings = {alphabet.get(code) for alphabet in alphabets}
        sex = answers.get(code) or _SEX_WORDS.get(code) or (meanings.pop() if len(meanings) == 1 else None)
        if sex is None:
            raise Question(
                table.error(cells.index(cell), header, "is not a spelling of sex that Limner can be sure of"),
                f"What does “{cell}” mean? The words female, male and other are never in doubt.",
                [
                    Option(answer.title(), replace(choices, sex_codes=choices.sex_codes | {cell: answer}))
                    for answer in SEX_ANSWERS
                ],
            )
        return None if sex == "unknown" else sex

    return convert(table, header, parse)


def _code(cell: str) -> str:
    """Folded, except that a number keeps its sign."""
    number = readings(cell)
    return f"{min(number.values()):g}" if number else fold(cell)


def read_permissions(table: Table, header: str) -> list[bool | None]:
    def parse(cell: str) -> bool:
        answer = None if "?" in cell else _YES_OR_NO.get(_code(cell))
        if answer is None:
            raise InputError("is neither yes nor no")
        return answer == "yes"

    return convert(table, header, parse)


def read_categories(table: Table, header: str, warnings: list[str]) -> list[str | None]:
    cells = convert(table, header, lambda cell: " ".join(unicodedata.normalize("NFC", cell).split()), keep=present)
    usual = usual_spellings(Counter(filter(None, cells)))
    if respelt := [f"“{typed}” as “{read}”" for typed, read in usual.items() if typed != read]:
        warnings.append(f"Letter case was ignored in “{header}”, which reads {', '.join(respelt[:5])}.")
    kept = dict.fromkeys(usual.values())
    alike = Counter(map(str.lower, kept))
    if apart := [f"“{code}”" for code in sorted(kept, key=str.lower) if alike[code.lower()] > 1]:
        warnings.append(f"“{header}” has codes that differ only in case, and stay apart: {', '.join(apart[:6])}.")
    return [cell and usual[cell] for cell in cells]


def variable_type(table: Table, header: str, warnings: list[str]) -> str:
    cells = table.column(header)
    filled = list(filter(present, cells))
    distinct = dict.fromkeys(filled)
    values = [cell for cell in distinct if cell.lower() not in MISSING]
    if values and not any(map(_IDENTIFIER.fullmatch, values)):
        for kind, fits in ("number", readings), ("date", is_date):
            strays = [cell for cell in values if not fits(cell)]
            if not strays:
                return kind
            if 2 * len(strays) < len(values):
                problem = f"is not a {kind}, so the whole column is kept as it was typed"
                warnings.append(str(table.error(cells.index(strays[0]), header, problem)))
    repeated = len(distinct) <= max(_FEW_CATEGORIES, 0.75 * len(filled))
    return "category" if repeated and all(len(cell) <= _LONGEST_CATEGORY for cell in distinct) else "text"


def read_variable(table: Table, header: str, kind: str, choices: Choices, warnings: list[str]) -> list[Any]:
    """JSON values: a whole number is an int, and a date is ISO text."""
    if kind == "number":
        numbers = table.numbers(header).tolist()
        return [None if math.isnan(n) else int(n) if n.is_integer() and abs(n) < 2**53 else n for n in numbers]
    if kind == "date":
        return [day and day.isoformat() for day in read_dates(table, header, choices)]
    if kind == "category":
        return read_categories(table, header, warnings)
    return convert(table, header, str, keep=present)

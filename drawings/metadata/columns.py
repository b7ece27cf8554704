"""The role of each column, and the key of each variable."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from drawings.metadata.cells import is_date, present
from drawings.metadata.choices import ROLES, Choices, Option, Question
from drawings.metadata.matching import EXTENSION
from limner.errors import InputError
from limner.feature_table import is_feature
from limner.tables import Table, fold

# Where a table has several of one role's headers, the earliest here wins.
_SPELLINGS = {
    "file": "file, file name, file path, image file, image name, image file name, drawing file, drawing name, "
    "scan name, path, drawing, image, img, scan, picture, photo, drawing id, image id, scan id, fichier, "
    "nom du fichier, nom de fichier, dessin, datei, dateiname, bild, archivo, arquivo, bestand, dosya, dosya adı, "
    "файл, имя файла, ファイル名",
    "country": "country, country code, country name, country iso, nation, pays, land, país, paese, ülke, страна, 国",
    "sex": "sex, gender, child sex, child gender, sexe, geschlecht, sexo, sesso, geslacht, cinsiyet, пол, 性別",
    "age": "age, child age, child's age, age at drawing, age at test, chronological age, age y m, age years months, "
    "alter, edad, idade, età, leeftijd, yaş, возраст, 年齢",
    "age_years": "age years, age in years, age year, age yrs, age yr, age y, years, yrs, age ans, age en années, ans, "
    "alter jahre, alter in jahren, jahre, años",
    "age_months": "age months, age in months, age month, age mos, age mo, age mths, age m, months, age mois, "
    "age en mois, alter monate, alter in monaten, monate, meses",
    "age_span": "age span, age span months",
    "birth_date": "date of birth, birth date, dob, birthday, child dob, child birth date, child date of birth, "
    "child's date of birth, bdate, date born, date de naissance, geburtsdatum, "
    "fecha de nacimiento, data de nascimento, geboortedatum, doğum tarihi, дата рождения, 生年月日",
    "drawing_date": "drawing date, date of drawing, date drawn, drawn on, drawn, test date, date of test, "
    "testing date, date tested, session date, collection date, date of collection, date collected, date du dessin, "
    "date de passation, testdatum, date, datum, fecha, tarih, дата",
    "context": "context, contexte, kontext, contexto, contesto, контекст",
    "publishable": "publishable, may publish, can publish, consent to publish, publication consent, publiable",
}
HEADERS = {role: names.split(", ") for role, names in _SPELLINGS.items()}
_PAGES = ("page", "pagenumber", "pageno", "seite", "pagina")
_LEGEND = re.compile(r"[(\[][^()\[\]=/]*[=/].*")  # As in “Sex (1 = girl)” or “Date (dd/mm/yyyy)”.
_BIRTH = re.compile("birth|bday|bdate|dob|born|naiss|geburt|geboort|nacim|nasc|dogum|рожд|生年")

# Columns of Limner's own tables, which no variable may be named after.
_DERIVED = frozenset(
    {"id", "age_group", "recipe", "width", "height", "dpi", "excluded", "exclusion", "page", "paper_tone"}
)
_STANDARD = {*ROLES} - {"drawing_date", "variable", "ignored"}
_RESERVED = {*_STANDARD, *_DERIVED, "drawing", "variables", "cluster", "task", "annotator", "item", "status", "x", "y"}
# Pages and the API take these in the same query string as filters.
_RESERVED |= {"page_size", "sort", "q", "view", "size", "raters", "images", "format", "clusters", "run", "by"}
_RESERVED |= {"file_name", "blocks", "from_task", "main_figure"}
_KEY_LENGTH = 50


@dataclass
class Column:
    """How a column was understood. Only those that become variables have a key and a type."""

    header: str
    role: str
    key: str | None
    type: str | None
    examples: list[str]


def assign_roles(table: Table, choices: Choices, warnings: list[str]) -> dict[str, str]:
    """Each header's role. Only `variable` and `ignored` are given to more than one."""
    for header in (*choices.roles, *choices.types):
        if header not in table.header:
            raise InputError(f"The choices name a column “{header}”, which the table does not have.", "choices")
    if misplaced := next(filter(EXTENSION.search, table.header), None):
        raise InputError(f"The first row has the file “{misplaced}” in it. Add a row above it that names the columns.")
    roles = dict(choices.roles)
    for role, names in HEADERS.items():
        chosen = [header for header in choices.roles if roles[header] == role]
        if len(chosen) > 1:
            raise InputError(f"“{chosen[0]}” and “{chosen[1]}” cannot both be: {ROLES[role]}.", "choices")
        free = {header: fold(_LEGEND.sub("", header)) for header in table.header if header not in roles}
        found = [header for name in map(fold, names) for header in free if free[header] == name]
        if role == "file":
            by_content = [header for header in free if _holds_file_names(table, header)]
            found = [header for header in found if header in by_content] or found or by_content[:1]
        elif role == "birth_date":
            # Whatever such a column is called, it must not end up as a variable.
            births = [header for header in free if _BIRTH.search(free[header]) and _holds_dates(table, header)]
            roles |= dict.fromkeys(found + births, "ignored")
            # One that is not called by a usual name may be a parent's.
            warnings += [f"“{h}” was ignored, as dates of birth are not kept." for h in births if h not in found[:1]]
        elif role in ("country", "sex", "age") and len(found) > 1 and not chosen:
            warnings.append(f"“{found[0]}” gives the {role}, and “{found[1]}” is kept as another variable.")
        if found and not chosen:
            roles[found[0]] = role
    if "file" not in roles.values():
        options = [Option(header, choices.with_role(header, "file")) for header in table.header[:50]]
        raise Question("No column is called “file”.", "Which column holds the drawings' file names?", options)
    exported = {"drawing", "id", "age_group"} <= set(table.header)
    if exported and "code" in table.header and "code" not in roles.values():
        roles.setdefault("code", "code")
    page = next((header for header in table.header if fold(header) in _PAGES and header not in roles), None)
    file = next(header for header in roles if roles[header] == "file")
    if page and "page" not in roles.values() and _numbers_pages(table, file, page):
        roles[page] = "page"
    return {
        header: roles.get(
            header,
            "ignored"
            if exported and (header in _DERIVED or header == "drawing" or _is_feature(header))
            else "variable",
        )
        for header in table.header
    }


def variable_key(header: str, taken: Collection[str] = ()) -> str:
    """Lower-case letters of any script, digits and single underscores. It is never a standard name, nor in `taken`."""
    text = unicodedata.normalize("NFKC", header).lower().replace("i\u0307", "i")
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in text).split()
    key = "_".join(words)[:_KEY_LENGTH].rstrip("_") or "unnamed"
    if key in _RESERVED or _is_feature(key) or re.fullmatch(r"\d.*|dim\d+", key):
        key = f"var_{key}"[:_KEY_LENGTH].rstrip("_")
    numbered = (f"{key}_{number}" for number in range(2, len(taken) + 3))
    return key if key not in taken else next(other for other in numbered if other not in taken)


def _numbers_pages(table: Table, file: str, page: str) -> bool:
    """Beside other files, a page number is a variable: the drawing's place in a booklet, say."""
    names = [name for name, number in zip(table.column(file), table.column(page), strict=True) if present(number)]
    return any(name.lower().endswith((".pdf", ".tif", ".tiff")) for name in names) or len(set(names)) < len(names)


def _is_feature(key: str) -> bool:
    return is_feature(key) or key.startswith(("embedding_", "complexity_"))


def _holds_dates(table: Table, header: str) -> bool:
    """Or parts of dates, or dates in a form that Limner does not read."""
    return bool(re.search("dob|date|datum|day|month|year", fold(header))) or any(map(is_date, table.column(header)))


def _holds_file_names(table: Table, header: str) -> bool:
    cells = [cell for cell in table.column(header)[:100] if present(cell)]
    return 2 * sum(bool(EXTENSION.search(cell)) for cell in cells) > len(cells)

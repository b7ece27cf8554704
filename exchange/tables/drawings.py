"""The table with a row for each drawing: its variables and its features."""

import re
from collections.abc import Iterator
from typing import Any

from analysis.features import DESCRIPTIVE, NOT_MEASURED, read_features
from drawings.models import Variable
from drawings.variables import AGE, STANDARD, read_variables
from exchange.selection import Selection, recoded
from exchange.tables.columns import CODE, DRAWING, Column, Tidy, well_named
from limner.blocks import column_label
from limner.errors import InputError

IDENTITY = (
    Column("id", "number", "Its id on this server.", private=True),
    CODE,
    Column("file_name", "text", "The name of the imported file, with its folders.", private=True),
    Column("page", "number", "Its page, if the file held several drawings.", private=True),
)
DESCRIPTION = (
    Column("country", "text", "ISO 3166 code. NA is Namibia, and unknown is empty."),
    Column("sex", "text", "female, male or other."),
    Column("age_months", "number", "Age in months, or the lowest that it can be: see age_span."),
    Column("age_span", "number", "How many months older the child may have been: 11 for an age in whole years."),
    Column("age_group", "text", "young, middle or old, by the study’s boundaries."),
    Column("context", "text", "Where the drawing was made."),
)
FILE = (
    Column("publishable", "boolean", "Whether the image may be published."),
    Column("exclusion", "text", "Why a lead keeps it out of the analysis. Its features are then empty.", private=True),
    Column("width", "number", "The upright original’s width in pixels."),
    Column("height", "number", "The upright original’s height in pixels."),
    Column("dpi", "number", "The resolution that the file states.", private=True),
)
RECIPE = Column("recipe", "text", "How the features were measured: corrected or published.")
TYPES = {"number": "number", "date": "date"}
UNIT = re.compile(r"(^|_)(id|code|name|child|pupil|student|participant|subject|family|class|teacher|school)(_|\d|$)")
MOST_CATEGORIES = 30  # more than this, and the values probably name people or places


class NotMeasuredError(InputError):
    """A drawing came, or was edited, after the measuring."""


def drawings_table(selection: Selection) -> Tidy:
    pictures, drawings = selection.pictures, selection.drawings()
    features = read_features(
        selection.study, drawings, {*DESCRIPTIVE, *selection.blocks}, selection.recipe, selection.main_figure
    )
    analysed = {pk: row for row, pk in enumerate(features.ids) if pk in pictures and not pictures[pk].excluded}
    if any(gaps.get(row) == NOT_MEASURED for gaps in features.gaps.values() for row in analysed.values()):
        raise NotMeasuredError("Some drawings are not measured yet.")

    variables = list(Variable.objects.visible_to(selection.access))
    known = read_variables(selection.study, drawings, [*STANDARD, AGE, *variables])
    own = [column for variable in variables if (column := _variable_column(selection, variable, known))]
    stored = [column.name for column in (*IDENTITY, *FILE)] + ["age_span"]
    facts = {row["id"]: row for row in drawings.values(*stored)}
    measured = [Column(name, "number", f"{column_label(name)}.") for name in features.table.columns]
    taken = [column.name for column in (DRAWING, *IDENTITY, *DESCRIPTION, *FILE, RECIPE, *measured)]

    def rows() -> Iterator[tuple[Any, ...]]:
        for index, pk in enumerate(known["id"]):
            if pk in pictures and pk in facts:
                cells = {key: values[index] for key, values in known.items()}
                fixed = facts[pk] | ({"age_span": None} if cells["age_months"] is None else {})
                # With no features, an excluded drawing stays out of `limner cluster` as it does out of a run.
                row = analysed.get(pk)
                values = [
                    None if row is None else _plain(float(column[row])) for column in features.table.columns.values()
                ]
                described = (
                    *(fixed[column.name] for column in IDENTITY),
                    *(fixed[name] if name == "age_span" else cells[name] for name in (c.name for c in DESCRIPTION)),
                    *(cells[column.name] for column in own),
                    *(fixed[column.name] for column in FILE),
                )
                yield pictures[pk].name, *described, selection.recipe, *values

    columns = [DRAWING, *IDENTITY, *DESCRIPTION, *well_named(own, taken), *FILE, RECIPE, *well_named(measured, ())]
    return Tidy("drawings", columns, rows())


def _plain(value: float) -> float | None:
    return None if value != value else int(value) if value.is_integer() else value


def _variable_column(selection: Selection, variable: Variable, known: dict[str, list[Any]]) -> Column | None:
    """A de-identified export shows no more than a viewer sees. What it must disguise is replaced in `known`."""
    key, values = variable.key, known[variable.key]
    plain = Column(key, TYPES.get(variable.type, "text"), variable.label)
    if not selection.deidentified:
        return plain
    is_category = variable.type == Variable.Type.CATEGORY
    is_unit = key in (selection.study.nesting or ()) or (UNIT.search(key) and variable.type != Variable.Type.DATE)
    if is_unit or (is_category and (not variable.open_to_viewers or len(set(values)) > MOST_CATEGORIES)):
        known[key] = list(map(recoded(values, key).get, values))
        return Column(key, "text", f"{variable.label}, recoded at random.")
    if variable.open_to_viewers and (is_category or variable.type == Variable.Type.NUMBER):
        return plain
    selection.left_out["Variables that are text, dates, or numbers not opened to viewers"] += 1
    return None

"""Giving drawings the values in a table, before or after they arrive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import F, Q

from drawings.files import decoders
from drawings.metadata import Choices, Column, Matches, Metadata, Row, read_metadata
from drawings.models import Drawing, Variable, WaitingRow
from drawings.names import match, name_key, paged
from drawings.retyping import TEXTUAL, check_values, loosen, retype
from drawings.signals import drawings_changed
from drawings.values import BATCH, DESCRIPTION, assign, in_batches, known_values, save_all, turn
from limner.ages import age_group
from limner.errors import InputError
from studies.access import Access
from studies.jobs.children import ChildError, CrashedError, TooSlowError
from studies.models import Study

LISTED = 1000


@dataclass
class TableReport:
    """Lists of names stop at `LISTED`; counts do not."""

    columns: list[Column]
    warnings: list[str]
    rows: int
    matched: int
    unmatched_count: int
    unmatched: list[str]
    ambiguous_count: int
    ambiguous: list[dict]
    without_row_count: int
    without_row: list[str]
    spanning_ages: int
    changed: int = 0
    overwritten: int = 0
    overwritten_examples: list[str] = field(default_factory=list)
    applied: bool = False


def read(source: Path | bytes, choices: Choices | None = None) -> Metadata:
    """Raises `Question` where the table can be read in more than one way."""
    return _read_and_match(source, choices or Choices(), [], None)[0]


def apply_table(
    access: Access,
    source: Path | bytes,
    *,
    choices: Choices | None = None,
    preview: bool = False,
    among: Collection[int] | None = None,
) -> TableReport:
    """Rows that match no drawing wait for theirs. A preview reports the same, and changes nothing.

    `among` are the drawings that came with the table. Where names repeat in the study, it is about those alone.
    """
    study, choices = access.study, choices or Choices()
    drawings = list(study.drawings.values_list("id", "file_name", "page", "code", "is_back"))
    metadata, matches = _read_and_match(source, choices, drawings, among)
    if kept := _types_to_keep(study, metadata, matches, choices):
        choices = replace(choices, types=choices.types | kept)
        metadata, matches = _read_and_match(source, choices, drawings, among)
    report = _report(study, metadata, matches, drawings)
    retyped = _changes_of_type(study, metadata.columns)
    for variable, kind in retyped.items():
        check_values(variable, kind, _values_left(study, variable.key, matches))
        report.warnings.append(f"“{variable.label}” changes from {variable.type} to {kind}.")
    if preview:
        for ids in in_batches(matches.matched):
            _assign_matched(study, ids, matches.matched, report)
    else:
        _write(study, metadata.columns, retyped, matches, report)
    report.applied = not preview
    return report


def spanning_ages(study: Study) -> int:
    """How many drawings have no age group because the age, such as “9 years”, lies on both sides of a boundary."""
    across = Q()
    for boundary in study.age_boundaries:
        across |= Q(age_months__lt=boundary, age_months__gte=boundary - F("age_span"))
    return study.drawings.fronts().filter(across).count()


def _read_and_match(
    source: Path | bytes, choices: Choices, drawings: list, among: Collection[int] | None
) -> tuple[Metadata, Matches[int]]:
    arguments = source, choices, settings.LIMNER_MAX_TABLE_ROWS, drawings, among
    try:
        return decoders.call(_in_child, *arguments, seconds=settings.LIMNER_IMAGE_SECONDS)
    except (CrashedError, TooSlowError, ChildError) as error:
        raise InputError("The table is damaged or too large to read. Save it again as CSV.", "file") from error


def _in_child(
    source: Path | bytes, choices: Choices, max_rows: int, drawings: list, among: Collection[int] | None
) -> tuple[Metadata, Matches[int]]:
    metadata = read_metadata(source, choices=choices, max_rows=max_rows)
    names = {pk: paged(name, page) for pk, name, page, *_ in drawings}
    codes = {code: pk for pk, _, _, code, _ in drawings}
    matches = match(metadata.rows, names, codes)
    if among and len(own := {pk: names[pk] for pk in among if pk in names}) < len(names):
        narrow = match(metadata.rows, own, codes)
        if any(matches.matched.get(pk) != row for pk, row in narrow.matched.items()):
            return metadata, narrow
    return metadata, matches


def _types_to_keep(study: Study, metadata: Metadata, matches: Matches[int], choices: Choices) -> dict[str, str]:
    """By header, the type to read a column as where its own would not suit the values that the study keeps."""
    known = dict(study.variables.values_list("key", "type"))
    kept = {}
    for column in metadata.columns:
        key, old = column.key or "", known.get(column.key or "")
        if old in (None, column.type) or column.header in choices.types:
            continue
        empty = all(row.values["variables"][key] is None for row in metadata.rows)
        if empty or (old in TEXTUAL and column.type in TEXTUAL):
            kept[column.header] = str(old)
        elif column.type not in TEXTUAL and _values_left(study, key, matches):
            kept[column.header] = str(old) if old in TEXTUAL else Variable.Type.CATEGORY.value
    return kept


def _changes_of_type(study: Study, columns: list[Column]) -> dict[Variable, str]:
    types = {column.key: column.type for column in columns if column.type}
    return {one: types[one.key] for one in study.variables.all() if types.get(one.key, one.type) != one.type}


def _values_left(study: Study, key: str, matches: Matches[int]) -> set[Any]:
    """The study's values of a variable that the table does not replace."""
    replaced = {pk for pk, row in matches.matched.items() if row.values["variables"][key] is not None}
    renewed = {row.file for row in matches.unmatched if row.values["variables"][key] is not None}
    drawings = study.drawings.filter(variables__has_key=key).values_list("id", "variables")
    rows = study.waiting_rows.filter(variables__has_key=key).values_list("drawing", "file", "variables")
    return {values[key] for pk, values in drawings if pk not in replaced} | {
        values[key] for pk, file, values in rows if (pk not in matches.matched if pk else file not in renewed)
    }


def _report(study: Study, metadata: Metadata, matches: Matches[int], drawings: list) -> TableReport:
    names = {pk: paged(name, page) for pk, name, page, *_ in drawings}
    codes = {pk: code for pk, _, _, code, _ in drawings}
    without_row = [names[pk] for pk, *_, is_back in drawings if not is_back and pk not in matches.matched]
    ages = [age for row in metadata.rows if (age := row.values.get("age"))]
    return TableReport(
        columns=metadata.columns,
        warnings=metadata.warnings,
        rows=len(metadata.rows),
        matched=len(matches.matched),
        unmatched_count=len(matches.unmatched),
        unmatched=[row.file for row in matches.unmatched[:LISTED]],
        ambiguous_count=len(matches.ambiguous),
        ambiguous=[
            {"file": row.file, "line": row.line, "drawings": [f"{names[pk]} ({codes[pk]})" for pk in candidates]}
            for row, candidates in matches.ambiguous[:LISTED]
        ],
        without_row_count=len(without_row),
        without_row=without_row[:LISTED],
        spanning_ages=sum(age_group(age, study.age_boundaries) is None for age in ages),
    )


def _write(
    study: Study, columns: list[Column], retyped: dict[Variable, str], matches: Matches[int], report: TableReport
) -> None:
    """A batch at a time, so that annotators' saves get in between. Applying it again completes an interrupted one."""
    with turn(study):
        for column in columns:
            if column.key and column.type:
                study.variables.get_or_create(key=column.key, defaults={"label": column.header, "type": column.type})
        for variable in retyped:
            loosen(variable)
        drawings_changed.send(Drawing, study=study)
    for rows in in_batches(matches.unmatched):
        with turn(study):
            _keep_waiting(study, rows)
    for ids in in_batches(matches.matched):
        with turn(study):
            save_all(Drawing, _assign_matched(study, ids, matches.matched, report), DESCRIPTION)
            study.waiting_rows.filter(drawing__in=ids).delete()
    for variable, kind in retyped.items():
        retype(variable, kind)
    with turn(study):
        drawings_changed.send(Drawing, study=study)


def _assign_matched(study: Study, ids: Sequence[int], matched: dict[int, Row], report: TableReport) -> list[Drawing]:
    """The drawings that their rows change, not yet saved."""
    changed = []
    for drawing in study.drawings.filter(pk__in=ids):
        fields, variables = known_values(matched[drawing.pk].values)
        if replaced := _replacements(drawing, fields, variables):
            report.overwritten += 1
            if len(report.overwritten_examples) < LISTED:
                report.overwritten_examples.append(f"{matched[drawing.pk].file}: {replaced}")
        if assign(drawing, fields, variables):
            changed.append(drawing)
    report.changed += len(changed)
    return changed


def _replacements(drawing: Drawing, fields: dict, variables: dict) -> str:
    pairs = [(name, getattr(drawing, name) or None, new) for name, new in fields.items() if name != "age_span"]
    pairs += [(key, drawing.variables.get(key), new) for key, new in variables.items()]
    return ", ".join(f"{name} {old} → {new}" for name, old, new in pairs if old is not None and str(old) != str(new))


def _keep_waiting(study: Study, rows: Sequence[Row]) -> None:
    """A later table adds to what an earlier one said of the same file, as it would once the drawing was there."""
    keys = {row.file: name_key(row.file) for row in rows}
    earlier = {row.file: row for row in study.waiting_rows.filter(drawing=None, name_key__in=keys.values())}
    waiting = []
    for row in rows:
        fields, variables = known_values(row.values)
        if old := earlier.get(row.file):
            fields, variables = old.fields | fields, old.variables | variables
        waiting.append(
            WaitingRow(study=study, file=row.file, name_key=keys[row.file], fields=fields, variables=variables)
        )
    study.waiting_rows.filter(pk__in=[earlier[file].pk for file in keys if file in earlier]).delete()
    WaitingRow.objects.bulk_create(waiting, BATCH)

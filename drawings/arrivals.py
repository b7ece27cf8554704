"""What a new drawing gets on arrival: values from its name, then from waiting rows, and the other side of its sheet."""

from collections import defaultdict
from datetime import timedelta
from pathlib import PurePosixPath

from django.utils import timezone

from drawings.metadata import Row, parse_gods_name
from drawings.models import Drawing, WaitingRow
from drawings.names import match, name_key, paged
from drawings.values import DESCRIPTION, assign, known_values, save_all
from limner.errors import InputError
from studies.models import Study

SAME_IMPORT = timedelta(hours=1)
"""For so long, a namesake puts a row's match in doubt. A later one is from another batch, and leaves it alone."""


def read_name(drawing: Drawing) -> None:
    drawing.name_key = name_key(drawing.file_name, drawing.page)
    if name := parse_gods_name(drawing.file_name):
        drawing.is_back = name.side == "back"
        assign(drawing, *known_values(name.values))


def pair_sides(study: Study, arrived: list[Drawing]) -> None:
    """Where several sheets have one name, only their folders can tell which sides belong together."""
    pairs = {name.pair for drawing in arrived if (name := parse_gods_name(drawing.file_name))}
    if not pairs:
        return
    new = {drawing.pk: drawing for drawing in arrived}
    sheets = defaultdict(list)
    for side in study.drawings.filter(name_key__in=[name_key(f"{pair}-{end}") for pair in pairs for end in "rv"]):
        sheets[side.name_key[:-1]].append(side)
    for sides in sheets.values():
        wanted = {}
        for front in (side for side in sides if not side.is_back):
            folder = PurePosixPath(front.file_name).parent
            near = sides if len(sides) == 2 else [s for s in sides if PurePosixPath(s.file_name).parent == folder]
            backs = [side.pk for side in near if side.is_back]
            if len(near) == 2 and backs:
                wanted[front.pk] = backs[0]
        for front_id, back_id in wanted.items():
            study.drawings.filter(back=back_id).exclude(pk=front_id).update(back=None)
            study.drawings.filter(pk=front_id).update(back=back_id)
            if front_id in new:
                new[front_id].back_id = back_id


def apply_waiting_rows(study: Study, arrived: list[Drawing]) -> None:
    """Match afresh the rows that could mean these drawings, as if the table had come after them."""
    if not study.waiting_rows.exists():
        return
    rows = study.waiting_rows.filter(name_key__in={drawing.name_key for drawing in arrived})
    waiting = defaultdict(list)
    for row in rows.exclude(drawing__created__lt=timezone.now() - SAME_IMPORT):
        waiting[row.name_key].append(row)
    namesakes: dict[str, dict[int, Drawing]] = defaultdict(dict)
    new = {drawing.pk: drawing for drawing in arrived}
    for drawing in study.drawings.filter(name_key__in=waiting):
        namesakes[drawing.name_key][drawing.pk] = new.get(drawing.pk, drawing)
    for key, group in waiting.items():
        _rematch(group, namesakes[key])
    save_all(Drawing, [drawing for group in namesakes.values() for drawing in group.values()], DESCRIPTION)
    save_all(WaitingRow, [row for group in waiting.values() for row in group], ["drawing"])


def _rematch(rows: list[WaitingRow], drawings: dict[int, Drawing]) -> None:
    names = {pk: paged(drawing.file_name, drawing.page) for pk, drawing in drawings.items()}
    claims = defaultdict(list)
    for row in rows:
        for pk in match([Row(0, row.file, {"variables": {}})], names, {}).matched:
            claims[pk].append(row)
    found = {row.pk: pk for pk, claimants in claims.items() for row in _rightful(claimants, names[pk])}
    moved = [row for row in rows if row.drawing_id != found.get(row.pk)]
    for row in moved:
        if row.drawing_id:
            _take_back(row, drawings[row.drawing_id])
        row.drawing_id = found.get(row.pk)
    for row in moved:
        if row.drawing_id:
            assign(drawings[row.drawing_id], row.fields, row.variables)


def _rightful(claimants: list[WaitingRow], name: str) -> list[WaitingRow]:
    """Rows that spell one drawing's name in different ways all count, unless they are about different files."""
    if len(claimants) == 1:
        return claimants
    keys = {key for row in claimants for key in row.variables}
    fields = {field for row in claimants for field in row.fields}
    rows = [
        Row(row.pk, row.file, dict.fromkeys(fields) | row.fields | {"variables": dict.fromkeys(keys) | row.variables})
        for row in claimants
    ]
    try:
        matches = match(rows, {0: name}, {})
    except InputError:
        return []
    strangers = {row.line for row in matches.unmatched}
    return [row for row in claimants if matches.matched and row.pk not in strangers]


def _take_back(row: WaitingRow, drawing: Drawing) -> None:
    """Return the values that the row gave to what the name alone says, unless someone has changed them since."""
    bare = Drawing(file_name=drawing.file_name)
    read_name(bare)
    fields = {name: getattr(bare, name) for name, value in row.fields.items() if getattr(drawing, name) == value}
    assign(drawing, fields, {key: None for key, value in row.variables.items() if drawing.variables.get(key) == value})

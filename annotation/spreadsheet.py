"""The codebook as a table, with one row for each item."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from annotation.codebook import MAX_ITEMS, freest_colour, items_in_use, store_order
from annotation.holds import live_holds
from annotation.items import FIELDS, apply_fields, parse_options, spell_options
from annotation.models import Item, Task
from annotation.tasks import changing_items, new_task, set_items
from annotation.tree import in_tree_order, with_ancestors
from drawings.files import decoders
from limner.errors import InputError
from limner.tables import Table, fold, read_table
from studies.jobs.children import CrashedError, TooSlowError
from studies.models import Study

COLUMNS = ("code", "parent", *FIELDS[1:], "tasks")
OTHER_NAMES = {
    "name": ("item",),
    "kind": ("shape", "type"),
    "guidance": ("description",),
    "colour": ("color",),
    "hotkey": ("key",),
    "tasks": ("task",),
}
KIND_NAMES = {"heading": "group", "headingonly": "group", "rectangle": "box"}
TRUTHS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)
MAX_BYTES = 10 * 10**6
DEFAULT_TASK = "Main task"


@dataclass
class Outcome:
    added: int = 0
    updated: int = 0
    removed: int = 0
    """Deleted or, if in use, retired."""
    new_tasks: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)


def codebook_rows(study: Study) -> list[list[Any]]:
    rows = []
    for item, _ in in_tree_order(study.items.prefetch_related("tasks")):
        spelt = {
            "parent": item.parent.code if item.parent else "",
            "options": spell_options(item, " | "),
            "uncounted": "yes" if item.uncounted else "",
            "retired": "yes" if item.retired else "",
            "tasks": " | ".join(task.slug for task in item.tasks.all()),
        }
        rows.append([spelt[name] if name in spelt else getattr(item, name) for name in COLUMNS])
    return rows


def read_codebook(upload: Any) -> Table:
    """An uploaded file, read in a child process: a small workbook can unpack to a great deal."""
    if upload.size > MAX_BYTES:
        raise InputError(f"A codebook's file may be at most {MAX_BYTES // 10**6} MB.", "file")
    try:
        return decoders.call(_read, upload.read(), seconds=settings.LIMNER_IMAGE_SECONDS)
    except (CrashedError, TooSlowError) as error:
        raise InputError("This file could not be read. Save it as CSV and try again.", "file") from error


def _read(content: bytes) -> Table:
    return read_table(content, expect=COLUMNS, max_rows=MAX_ITEMS)


def import_codebook(study: Study, table: Table, *, replace: bool = False, task: Task | None = None) -> Outcome:
    """Add and update items by code: all of them or, on any error, none.

    A column that the table lacks stays as it was, unless the table is to `replace` the codebook. New items that name
    no task go into `task`, or else into a task made for them.
    """
    rows, ignored = _rows(table, blanks=replace)
    outcome = Outcome(ignored_columns=ignored)
    with changing_items(study):
        items = {item.code.casefold(): item for item in study.items.all()}
        known = set(items.values())
        listed = _save_rows(study, table, rows, items, items_in_use(study))
        new, absent = set(listed) - known, known.difference(listed)
        outcome.added, outcome.updated = len(new), len(listed) - len(new)
        others = [item for item in items.values() if item in absent]
        _set_parents(table, rows, listed, {item.code.casefold(): item for item in listed} if replace else items)
        # A table of a few changes leaves the order alone; a whole codebook brings its own.
        store_order(listed + others if replace or not others else list(items.values()))
        _fill_tasks(study, rows, listed, set(listed) if replace else new, task, outcome)
        if replace:
            outcome.removed = _remove(study, others)
    return outcome


def _rows(table: Table, *, blanks: bool) -> tuple[list[dict[str, str]], list[str]]:
    """The rows under Limner's own column names, and the headers that are none of them."""
    columns = {name: [""] * len(table) for name in COLUMNS if blanks} | {"code": table.column("code")}
    if not len(table):
        raise InputError("The table has no rows below its header.", "file")
    headers = {name: found for name in COLUMNS if (found := table.find(name, *OTHER_NAMES.get(name, ())))}
    for name, header in headers.items():
        columns[name] = [unicodedata.normalize("NFC", cell) for cell in table.column(header)]
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return rows, [header for header in table.header if header not in headers.values()]


def _save_rows(
    study: Study, table: Table, rows: list[dict[str, str]], items: dict[str, Item], in_use: set[int]
) -> list[Item]:
    lines: dict[str, int] = {}
    listed: list[Item] = []
    for index, row in enumerate(rows):
        key = row["code"].casefold()
        if lines.setdefault(key, table.line(index)) != table.line(index):
            raise table.error(
                index,
                "code",
                f"is also on line {lines[key]}. If a spreadsheet took 1.10 for 1.1, format the column as text",
            )
        item = items.setdefault(key, Item(study=study, code=row["code"]))
        try:
            fields = _fields(row, item) | {"code": item.code}
            if not fields.get("colour", item.colour):
                fields["colour"] = freest_colour(items.values())
            apply_fields(item, fields, in_use=item.pk in in_use)
        except InputError as error:
            raise InputError(f"Line {table.line(index)}, column “{error.field}”: {error}", "file") from error
        item.save()
        listed.append(item)
    return listed


def _fields(row: dict[str, str], item: Item) -> dict[str, Any]:
    fields: dict[str, Any] = dict(row)
    for name in fields.keys() & {"kind", "role"}:
        fields[name] = KIND_NAMES.get(fold(row[name]), fold(row[name]))
    if "options" in row:
        fields["options"] = parse_options(row["options"], fields.get("kind", item.kind))
    for name in fields.keys() & {"uncounted", "retired"}:
        if fold(row[name]) not in TRUTHS:
            raise InputError(f"Write yes or leave the cell empty, in place of “{row[name][:60]}”.", name)
        fields[name] = TRUTHS[fold(row[name])]
    return fields


def _set_parents(table: Table, rows: list[dict[str, str]], listed: list[Item], items: dict[str, Item]) -> None:
    for index, (row, item) in enumerate(zip(rows, listed, strict=True)):
        if "parent" in row:
            item.parent = items.get(row["parent"].casefold())
            if row["parent"] and item.parent is None:
                raise table.error(index, "parent", "is not the code of an item")
    Item.objects.bulk_update(listed, ["parent"], batch_size=200)


def _fill_tasks(
    study: Study,
    rows: list[dict[str, str]],
    listed: list[Item],
    homeless: set[Item],
    default: Task | None,
    outcome: Outcome,
) -> None:
    tasks = list(study.tasks.all())

    def named(name: str) -> Task:
        for spelling in ("slug", "name"):
            if found := next((task for task in tasks if fold(getattr(task, spelling)) == fold(name)), None):
                return found
        tasks.append(new_task(study, name[:1].upper() + name[1:200]))
        outcome.new_tasks.append(tasks[-1].name)
        return tasks[-1]

    wanted: dict[int, set[Item]] = defaultdict(set)
    for row, item in zip(rows, listed, strict=True):
        if item.kind == Item.Kind.GROUP:
            continue
        chosen = [named(name.strip()) for name in re.split(r"[|,;\n]", row.get("tasks", "")) if name.strip()]
        if not chosen and item in homeless and not item.retired:
            chosen = [default or named(DEFAULT_TASK)]
        for task in chosen:
            wanted[task.pk].add(item)
    reassigned = set(listed) if "tasks" in rows[0] else set()
    for task in tasks:
        set_items(task, set(task.items.all()) - reassigned | wanted[task.pk])


def _remove(study: Study, items: list[Item]) -> int:
    """Take out what the new codebook lacks, and the tasks that this leaves with nothing to offer."""
    removed = sum(not item.retired for item in items)
    study.items.filter(pk__in=[item.pk for item in items]).update(retired=True)
    for task in study.tasks.all():
        if task.items.filter(retired=False).exists():
            continue
        if task.annotations.exists() or live_holds(task).exists():
            task.closed = True
            task.save(update_fields=["closed"])
        else:
            task.delete()
    in_use = items_in_use(study)
    needed = {above.pk for item in items if item.pk in in_use for above in with_ancestors(item)}
    study.items.filter(pk__in=[item.pk for item in items if item.pk not in needed]).delete()
    return removed

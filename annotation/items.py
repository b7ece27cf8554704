"""The rules for one item of a codebook, the same for the page, the API and a spreadsheet."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from annotation.models import Item
from annotation.starter import TREE
from limner.errors import InputError
from limner.marks import NONE

Kind = Item.Kind
FIELDS = (
    "code",
    "name",
    "kind",
    "guidance",
    "colour",
    "hotkey",
    "options",
    "role",
    "count_label",
    "uncounted",
    "retired",
)
MARKS = (Kind.BOX, Kind.POINT)
MAX_CHOICES = 200
MAX_STEPS = 21
LONGEST = {"code": 50, "name": 200, "guidance": 20_000, "count_label": 50}
SPARE_COLOURS = ["#1b5e20", "#0d1b8c", "#c0ca33", "#d500f9", "#bf6f8a", "#4dd0e1"]
COLOURS = [colour for *_, kind, _, colour, _ in TREE if kind != Kind.GROUP] + SPARE_COLOURS


def apply_fields(item: Item, fields: Mapping[str, Any], *, in_use: bool) -> None:
    """Set the fields given and check the item as a whole. Nothing is saved."""
    if item.pk and fields.get("code", item.code) != item.code:
        raise InputError("A code never changes, since marks are stored under it. Change the name instead.", "code")
    if in_use and fields.get("kind", item.kind) != item.kind:
        problem = f"{item.code} is in use as a {item.kind}. Retire it, and add an item with another code."
        raise InputError(problem, "kind")
    accepted = item.options + item.former_options if in_use else []
    for name in fields.keys() & FIELDS:
        setattr(item, name, fields[name])
    _check_texts(item)
    _check_purpose(item)
    item.options = _checked_options(item)
    item.former_options = [option for option in accepted if option not in item.options]


def _check_texts(item: Item) -> None:
    item.code = unicodedata.normalize("NFC", item.code.strip())
    item.guidance = item.guidance.replace("\r\n", "\n")
    item.hotkey, item.colour = item.hotkey.lower(), "#" + item.colour.lower().removeprefix("#")
    item.count_label = "_".join(item.count_label.lower().split())
    for name, longest in LONGEST.items():
        if len(getattr(item, name)) > longest:
            raise InputError(f"The {name.replace('_', ' ')} may have at most {longest:,} characters.", name)
    if not re.fullmatch(r"\w[\w.\- ]*", item.code):
        raise InputError("A code starts with a letter or a digit, and may go on with . - _ and spaces.", "code")
    if not item.name:
        raise InputError("An item needs a name.", "name")
    if not re.fullmatch("#[0-9a-f]{6}", item.colour):
        raise InputError("Write a colour as # and six hexadecimal digits, such as #1f5fd6.", "colour")
    if not re.fullmatch("[a-z0-9]?", item.hotkey):
        raise InputError("A hotkey is one letter from a to z, or one digit.", "hotkey")
    if not re.fullmatch(r"[\w-]*", item.count_label) or item.count_label == NONE:
        raise InputError(f"A count label is made of letters and digits, and cannot be “{NONE}”.", "count_label")


def _check_purpose(item: Item) -> None:
    if item.kind not in Kind.values:
        raise InputError(f"The kind must be one of {', '.join(Kind.values)}.", "kind")
    if item.role not in ("", *Item.Role.values):
        raise InputError(f"The role must be empty, {' or '.join(Item.Role.values)}.", "role")
    if item.role == Item.Role.CHARACTER and item.kind != Kind.BOX:
        raise InputError("Only a box can outline a character.", "role")
    if item.role and item.kind not in MARKS:
        raise InputError("Only a box or a point can mark the main figure.", "role")
    if item.count_label and item.kind not in (*MARKS, Kind.GROUP):
        raise InputError("Only boxes, points and the headings above them can be counted.", "count_label")
    if item.count_label and item.uncounted:
        raise InputError("An item cannot both have a count label and be left uncounted.", "uncounted")
    if item.kind == Kind.GROUP:
        item.hotkey = ""


def _checked_options(item: Item) -> list[Any]:
    options = item.options
    if item.kind == Kind.RATING:
        if (
            not all(type(step) is int and abs(step) <= 10**6 for step in options)
            or not 2 <= len(set(options)) <= MAX_STEPS
        ):
            raise InputError(f"A rating needs 2 to {MAX_STEPS} whole numbers, such as 1 to 5.", "options")
        return sorted(set(options))
    if item.kind == Kind.CHOICE:
        fit = all(
            isinstance(text, str) and re.fullmatch(r"[^|\0-\x1f\ud800-\udfff]{1,200}", text.strip()) for text in options
        )
        if not fit or not 2 <= len({text.strip() for text in options}) <= MAX_CHOICES:
            raise InputError(
                f"A choice needs 2 to {MAX_CHOICES} short answers, on lines of their own or with | between.", "options"
            )
        return list(dict.fromkeys(text.strip() for text in options))
    if options:
        raise InputError("Only a choice or a rating has options.", "options")
    return []


def parse_options(text: str, kind: str) -> list[Any]:
    """As people type them: answers on lines or between bars, and a scale as `1 to 5`, `1-5` or `1, 2, 3`."""
    if kind != Kind.RATING:
        return [part.strip() for part in re.split(r"[|\r\n]", text) if part.strip()]
    text = text.replace("−", "-").strip()
    if ends := re.fullmatch(r"([+-]?\d{1,6})\s*(?:to|\.\.+|…|[-–])\s*([+-]?\d{1,6})", text):
        return list(range(int(ends[1]), int(ends[2]) + 1)[: MAX_STEPS + 1])
    return [int(part) if re.fullmatch(r"[+-]?\d{1,6}", part) else part for part in re.findall(r"[^|,;\s]+", text)]


def spell_options(item: Item, between: str) -> str:
    steps = item.options
    if item.kind == Kind.RATING and steps and steps[-1] - steps[0] == len(steps) - 1:
        return f"{steps[0]} to {steps[-1]}"
    return between.join(map(str, steps))

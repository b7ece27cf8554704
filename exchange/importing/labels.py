"""Which item of the codebook each of a file's labels becomes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from analysis.marked import annotated_items, scheme_of
from annotation.codebook import MAX_ITEMS, save_item
from annotation.items import apply_fields
from annotation.models import Item
from drawings.metadata import variable_key
from exchange.readers.records import Label, Reading, plain
from limner.errors import InputError
from limner.marks import NONE
from limner.tables.spellings import usual_spellings
from studies.models import Study

NEW, SKIP = ":new", ":skip"
"""What a label can be mapped to, besides an item's code. No code starts with a colon."""
CODE_LENGTH = 40
SHORTEST_SCALE = 5


@dataclass
class Mapped:
    key: str
    """How a mapping names the label: its text, and its kind too where the file uses it for several."""
    label: Label
    count: int
    item: Item | None
    """Unsaved if it is to be made, and None if the label is skipped."""


def map_labels(study: Study, reading: Reading, counts: Counter[Label], wanted: Mapping[str, str]) -> list[Mapped]:
    """As `wanted` says, else to the item with the label as its code or name, else to a new item."""
    if len(counts) > MAX_ITEMS:
        raise InputError(f"The file has {len(counts):,} labels, and a codebook holds at most {MAX_ITEMS:,}.", "file")
    items, uses = list(study.items.all()), Counter(label.text for label in counts)
    keys = {label: label.text if uses[label.text] == 1 else f"{label.text} ({label.kind})" for label in sorted(counts)}
    if unknown := wanted.keys() - keys.values():
        raise InputError(
            f"The file has no label “{min(unknown)}”. It has: {', '.join([*keys.values()][:30])}.", "labels"
        )
    mapped = []
    for label, key in keys.items():
        choice, item = wanted.get(key), None
        if choice not in (None, NEW, SKIP):
            item = next((item for item in items if item.code == choice and item.pk), None)
            if item is None or not fits(label.kind, item.kind):
                raise InputError(
                    f"The codebook has no item “{choice}” that can hold the {label.kind} “{key}”.", "labels"
                )
        elif choice != SKIP:
            item = _namesake(label, items, exactly=choice == NEW)
            if item is None:
                items.append(item := _new_item(study, label, reading, items))
        mapped.append(Mapped(key, label, counts[label], item))
    return mapped


def fits(shape: str, kind: str) -> bool:
    """A box can become its centre, and an answer of any kind is checked against the question's options."""
    return kind == shape or (shape, kind) == ("box", "point") or {shape, kind} <= {"choice", "rating", "text"}


def option_for(item: Item, answer: Any) -> Any:
    """The option that an answer spells, exactly or else but for letter case, or None."""
    options = {str(option): option for option in item.options + item.former_options}
    if str(answer) in options:
        return options[str(answer)]
    alike = [option for spelt, option in options.items() if plain(spelt) == plain(str(answer))]
    return alike[0] if len(alike) == 1 else None


def _code_of(label: Label) -> str:
    return re.sub(r"^\W+|[^\w.\- ]+", "_", unicodedata.normalize("NFC", label.text))[:CODE_LENGTH].strip() or "unnamed"


def _namesake(label: Label, items: list[Item], *, exactly: bool) -> Item | None:
    """`exactly` finds only what an earlier import made for this label, so that repeating it makes nothing."""
    text, code = plain(label.text), plain(_code_of(label))
    alike = [item for item in items if item.kind == label.kind]
    made = [item for item in alike if re.fullmatch(rf"{re.escape(code)}(_{label.kind}_*)?", plain(item.code))]
    made = [item for item in made if text == code or plain(item.name) == text[:200]]
    named = [item for item in alike if plain(item.name) == text and not item.retired]
    coded = [item for item in items if plain(item.code) == text and fits(label.kind, item.kind) and item.pk]
    return next(iter(made if exactly else made + named + coded), None)


def _new_item(study: Study, label: Label, reading: Reading, items: list[Item]) -> Item:
    known, facts = {plain(item.code): item for item in items}, reading.items.get(label.text, {})
    code = _code_of(label)
    # Under an item with its own code but another kind, or else under the nearest one above it, as A3.1 is under A3.
    above = code if "parent" in facts and plain(code) in known else facts.get("parent", "")
    while above and plain(above) not in known:
        above = above.rpartition(".")[0]
    code += f"_{label.kind}" * (plain(code) in known)
    while plain(code) in known:
        code += "_"
    item = Item(study=study, colour="#000000", parent=known.get(plain(above)) if above else None)
    fields = {"code": code, "name": (facts.get("name") or label.text or code)[:200], "kind": label.kind}
    try:
        apply_fields(item, fields | {"options": facts.get("options") or _options(label, reading)}, in_use=False)
    except InputError as error:
        raise InputError(
            f"No item can be made for “{label.text}”: {error} Map the label, or skip it.", "labels"
        ) from error
    return item


def _options(label: Label, reading: Reading) -> list[Any]:
    given = Counter(record.answers[label] for record in reading.records if record.answers and label in record.answers)
    if label.kind == "rating" and (
        steps := [answer for answer in given if isinstance(answer, int) and abs(answer) < 1000]
    ):
        return list(range(min(*steps, 1), max(*steps, SHORTEST_SCALE) + 1))
    usual = usual_spellings(Counter(map(str, given.elements())))
    return sorted(set(usual.values())) if label.kind == "choice" else []


def counts_new_items(study: Study) -> bool:
    """Counting a new item would leave every drawing that was annotated without it with no counts at all."""
    return annotated_items(study).isdisjoint(scheme_of(study).labels)


def make_items(study: Study, mapped: Collection[Mapped]) -> None:
    """Store the new items. In a codebook with no count labels, every item counts by itself and needs none."""
    labels = [NONE, *study.items.exclude(count_label="").values_list("count_label", flat=True)]
    labelled = len(labels) > 1 and counts_new_items(study)
    for item in {id(each.item): each.item for each in mapped if each.item and not each.item.pk}.values():
        fields = {name: getattr(item, name) for name in ("code", "name", "kind", "options")}
        if item.parent:
            fields["parent"] = item.parent.code
        elif labelled and item.kind in ("box", "point"):
            labels.append(variable_key(item.name[:CODE_LENGTH], labels))
            fields["count_label"] = labels[-1]
        item.pk = save_item(study, None, fields).pk

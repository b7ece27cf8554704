"""Checking the body of a save. Written out by hand, since a serializer per mark would cost most of a save's time."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.conf import settings

from annotation.models import Annotation, Item, Task
from drawings.models import Drawing
from limner.edits import Mark
from limner.errors import InputError

FIELDS = ("revision", "status", "marks", "answers", "comment", "flagged", "seconds")
READ_ONLY = ("note", "submitted")
MARK_FIELDS = {"id", "item", "x", "y", "width", "height", "comment"}
MAX_ID = 64
MAX_TEXT = 20_000
MAX_SECONDS = 10**9
ROUNDING = 1e-6  # pixels: x + width can pass the edge by this much in floating point


def accepted_by_code(task: Task) -> dict[str, Any]:
    return {row["code"]: row for row in task.accepted_items().values("code", "kind", "options", "former_options")}


def checked_body(items: Mapping[str, Any], drawing: Drawing, body: Any) -> dict[str, Any]:
    """The fields that were sent, cleaned."""
    if not isinstance(body, dict):
        raise InputError("Send an object with revision, status, marks and answers.")
    for name in body:
        if name not in FIELDS and name not in READ_ONLY:
            raise InputError(f"There is no field {name!r}. The fields are {', '.join(FIELDS)}.")
    if type(body.get("revision")) is not int or body["revision"] < 0:
        raise _refusal("revision", "must be the whole number of the revision that this is based on, or 0 for none")
    if body.get("status") not in Annotation.Status.values:
        raise _refusal("status", f"must be one of {', '.join(Annotation.Status.values)}")
    clean = {name: body[name] for name in FIELDS if name in body}
    if "marks" in clean:
        clean["marks"] = _marks(clean["marks"], items, drawing)
    if "answers" in clean:
        clean["answers"] = _answers(clean["answers"], items)
    if "comment" in clean:
        clean["comment"] = _text(clean["comment"], "comment")
    if not isinstance(clean.get("flagged", False), bool):
        raise _refusal("flagged", "must be true or false")
    if "seconds" in clean:
        _number(clean["seconds"], "seconds", MAX_SECONDS)
    return clean


def _refusal(path: str, problem: str) -> InputError:
    return InputError(f"{path} {problem}.", path.partition("[")[0])


def _marks(marks: Any, items: Mapping[str, Any], drawing: Drawing) -> list[Mark]:
    if not isinstance(marks, list):
        raise _refusal("marks", "must be a list")
    if len(marks) > settings.LIMNER_MAX_MARKS:
        raise _refusal("marks", f"may hold at most {settings.LIMNER_MAX_MARKS:,} marks (LIMNER_MAX_MARKS)")
    by_id: dict[str, Mark] = {}
    for index, sent in enumerate(marks):
        mark = _mark(sent, f"marks[{index}]", items, drawing)
        if by_id.setdefault(mark["id"], mark) is not mark:
            raise _refusal(f"marks[{index}].id", "is used by an earlier mark")
    return list(by_id.values())


def _mark(sent: Any, path: str, items: Mapping[str, Any], drawing: Drawing) -> Mark:
    if not isinstance(sent, dict):
        raise _refusal(path, "must be an object with item, x and y")
    if unknown := sent.keys() - MARK_FIELDS:
        raise _refusal(path, f"has no field {min(unknown)!r}")
    code = sent.get("item")
    if not isinstance(code, str) or code not in items:
        raise _refusal(f"{path}.item", f"must be the code of one of this task's items, and {code!r:.60} is not")
    kind = items[code]["kind"]
    if kind not in ("box", "point"):
        raise _refusal(f"{path}.item", f"must be a box or a point, and {code} is neither")
    given_id = str(sent["id"]) if type(sent.get("id")) is int else sent.get("id")
    mark: Mark = {"id": _text(given_id, f"{path}.id", MAX_ID) or secrets.token_hex(6), "item": code}
    for start, extent, limit in (("x", "width", drawing.width), ("y", "height", drawing.height)):
        mark[start] = _number(sent.get(start), f"{path}.{start}", limit)
        if kind == "box":
            mark[extent] = _number(sent.get(extent), f"{path}.{extent}", limit - mark[start])
            if not mark[extent]:
                raise _refusal(f"{path}.{extent}", "must be more than 0")
        elif sent.get(extent) is not None:
            raise _refusal(f"{path}.{extent}", f"must be left out, since {code} is a point")
    if comment := _text(sent.get("comment"), f"{path}.comment"):
        mark["comment"] = comment
    return mark


def _answers(answers: Any, items: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(answers, dict):
        raise _refusal("answers", "must be an object that maps item codes to answers")
    clean = {}
    for code, answer in answers.items():
        path, item = f"answers[{code!r:.60}]", items.get(code)
        if item is None or item["kind"] not in (Item.Kind.CHOICE, Item.Kind.RATING, Item.Kind.TEXT):
            raise _refusal(path, "is not one of this task's questions")
        if answer is None or answer == "":
            continue
        accepted = item["options"] + item["former_options"]
        if item["kind"] == Item.Kind.TEXT:
            clean[code] = _text(answer, path)
        elif answer in accepted and not isinstance(answer, bool):
            clean[code] = accepted[accepted.index(answer)]
        else:
            raise _refusal(path, f"must be one of {', '.join(map(repr, item['options']))}")
    return clean


def _number(value: Any, path: str, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not -ROUNDING <= value <= most + ROUNDING:
        raise _refusal(path, f"must be a number from 0 to {most:g}")
    return max(float(value), 0.0)


def _text(value: Any, path: str, longest: int = MAX_TEXT) -> str:
    if value is None:
        return ""
    if not isinstance(value, str) or len(value) > longest:
        raise _refusal(path, f"must be text of at most {longest:,} characters")
    # Pasted text can hold characters that no database stores, and they must not cost the annotator a save.
    return value.replace("\0", "").encode(errors="replace").decode()

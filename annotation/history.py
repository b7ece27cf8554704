"""Every state that an annotation has been in.

An earlier state is stored as its difference from the next one, so a save adds about as many bytes as it changed, and
nothing has to be thinned out.
"""

from collections.abc import Sequence
from typing import Any, overload

from annotation.models import Annotation
from limner.edits import Mark

WHOLE_FIELDS = ("answers", "comment")


def keep_state(annotation: Annotation, changes: dict[str, Any]) -> None:
    """Record the annotation as it is, just before these changes are made to it."""
    difference = {
        name: getattr(annotation, name)
        for name in WHOLE_FIELDS
        if name in changes and changes[name] != getattr(annotation, name)
    }
    if changes.get("marks", annotation.marks) != annotation.marks:
        difference["marks"] = _in_terms_of(annotation.marks, changes["marks"])
    if difference or changes["status"] != annotation.status:
        annotation.revisions.create(
            revision=annotation.revision, status=annotation.status, difference=difference, saved=annotation.updated
        )


def _in_terms_of(marks: list[Mark], later: list[Mark]) -> list[Any]:
    """The marks, with each run that is also in `later` replaced by its [start, stop] there."""
    places = {mark["id"]: place for place, mark in enumerate(later)}
    pieces: list[Any] = []
    for mark in marks:
        place = places.get(mark["id"])
        if place is None or later[place] != mark:
            pieces.append(mark)
        elif pieces and isinstance(pieces[-1], list) and pieces[-1][1] == place:
            pieces[-1][1] += 1
        else:
            pieces.append([place, place + 1])
    return pieces


def _rebuilt(pieces: list[Any], later: list[Mark]) -> list[Mark]:
    return [mark for piece in pieces for mark in (later[slice(*piece)] if isinstance(piece, list) else [piece])]


class History(Sequence[dict[str, Any]]):
    """The states, latest first. A slice rebuilds only as far back as it reaches."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.earlier = annotation.revisions.filter(revision__lt=annotation.revision)

    def __len__(self) -> int:
        return self.earlier.count() + 1

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, int):
            return self[index : index + 1][0]
        state = {name: getattr(self.annotation, name) for name in ("revision", "status", "marks", *WHOLE_FIELDS)}
        states: list[dict[str, Any]] = [state | {"saved": self.annotation.updated}]
        for row in self.earlier[: index.stop]:
            later, difference = states[-1], row.difference
            if "marks" in difference:
                difference["marks"] = _rebuilt(difference["marks"], later["marks"])
            states.append(later | difference | {"revision": row.revision, "status": row.status, "saved": row.saved})
        return states[index]

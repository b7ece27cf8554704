"""Each group's colours, positions and mean image."""

from dataclasses import dataclass

import numpy as np

from analysis.comparing.answers import captioned, parts_figure
from analysis.comparing.frame import Frame
from analysis.comparing.outcomes import read_outcomes
from analysis.comparing.question import Question
from analysis.comparing.scanner import scanner_warnings
from analysis.mean_images import MeanImage, mean_image
from limner.errors import InputError
from limner.figures import Figure
from limner.figures.side_by_side import positions_figure
from limner.statistics.columns import groups_of
from studies.access import Access


@dataclass(frozen=True)
class GroupSize:
    label: str
    n: int
    publishable: int
    gallery: str | None


@dataclass(frozen=True)
class SideBySide:
    variable: str
    groups: list[GroupSize]
    unknown: int
    """How many drawings have no value of the variable."""
    scanner: dict[str, str]
    figures: dict[str, Figure]


def side_by_side(access: Access, question: Question) -> SideBySide:
    """Call this in a child process."""
    frame = Frame(access, question)
    by = frame.variable(question.by)
    groups = groups_of(by)
    publishable = np.isin(frame.ids, list(frame.drawings.filter(publishable=True).values_list("id", flat=True)))
    figures = {}
    if groups:
        shape = float(np.nanmedian(frame.page_sizes[:, 0] / frame.page_sizes[:, 1]))
        figures["colours"] = parts_figure(read_outcomes(frame, "colour"), captioned(by, groups))
        for block in ("gravity", "position"):
            values = frame.features(block)
            figures[block] = positions_figure(captioned(by, groups), values[f"{block}_x"], values[f"{block}_y"], shape)
    return SideBySide(
        variable=by.label,
        groups=[
            GroupSize(label, int(rows.sum()), int(publishable[rows].sum()), frame.gallery_filter(rows))
            for label, rows in groups
        ],
        unknown=int(np.count_nonzero(~by.known)),
        scanner=scanner_warnings(frame, by, groups),
        figures={name: drawn for name, drawn in figures.items() if drawn},
    )


def group_image(access: Access, question: Question, group: str, publishable_only: bool) -> MeanImage:
    """Call this in a child process."""
    frame = Frame(access, question)
    rows = dict(groups_of(frame.variable(question.by))).get(group)
    if rows is None:
        raise InputError(f"There is no group called “{group}”.", "group")
    image = mean_image(access.study, np.array(frame.ids)[rows].tolist(), publishable_only=publishable_only)
    if image is None:
        raise InputError(f"No drawing of this group is {'publishable' if publishable_only else 'readable'}.", "group")
    return image

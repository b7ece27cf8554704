"""Every feature block, declared once. Forms, the API, exports and the commands all read this table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from limner import complexity, embedding
from limner.errors import InputError

if TYPE_CHECKING:
    from limner.pixels.sheet import Sheet

Values = Mapping[str, float | None]

# The chapter's names are wider than they sound, so pages show these labels.
COLOUR_LABELS = {
    "red": "red and pink",
    "orange": "orange, brown and beige",
    "yellow": "yellow and olive",
    "green": "green",
    "cyan": "cyan and teal",
    "blue": "blue",
    "purple": "purple",
    "pink": "magenta",
    "achromatic": "grey and black",
    "white": "white",
}
COLOURS = tuple(COLOUR_LABELS)
FORM_LABELS = {
    "form_box": "Share of the page in the marks’ bounding box",
    "form_hull": "Share of the page in the marks’ convex hull",
    "form_symmetry": "Left-right symmetry",
    "form_edge_density": "Edge density",
    "form_orientation_entropy": "Variety of edge directions",
    "form_colourfulness": "Colourfulness",
    "form_stroke_width": "Stroke width",
}
COLUMN_LABELS = {
    **{f"colour_{colour}": label.capitalize() for colour, label in COLOUR_LABELS.items()},
    **{f"has_{colour}": f"Uses {label.replace(' and ', ' or ')}" for colour, label in COLOUR_LABELS.items()},
    "colours_used": "Number of colours used",
    "gravity_x": "Gravity centre, left to right",
    "gravity_y": "Gravity centre, top to bottom",
    "gravity_inertia": "Spread around the gravity centre",
    "entropy": "Entropy of the grey levels",
    "coverage": "Share of the page drawn on",
    **FORM_LABELS,
    "position_x": "Main figure’s position, left to right",
    "position_y": "Main figure’s position, top to bottom",
    "position_area": "Main figure’s share of the page",
    "figure_none": "Main figure: no counted part",
    "anthropomorphism_none": "Anthropomorphism: no counted part",
    **{column: metric.label for column, metric in complexity.METRICS.items()},
}


@dataclass(frozen=True, kw_only=True)
class Block:
    """A group of columns that is measured together and enters a run with one weight."""

    name: str
    label: str
    description: str
    geometry: Literal["euclidean", "standardised", "chi-square"]
    columns: tuple[str, ...] = ()
    """Empty when the block is whichever columns start with its name and an underscore."""
    extras: tuple[str, ...] = ()
    """Columns that are measured with the block, to describe and export, and do not enter a run."""
    measure: Callable[[Sheet], Values] | None = None
    """How a pixel block is computed. The other blocks come from marks."""
    missing: str
    """Why a drawing can lack this block."""
    version: int = 1
    """Raised whenever the method changes, so that stored values are computed again."""
    on_request: bool = False
    """Slow to measure, with hundreds of columns. It reads uncorrected pixels, so it is the same by either recipe."""
    model: Callable[[], str] = lambda: ""
    """A short tag for the model that would measure the block now, where the user can choose one."""
    unavailable: Callable[[], str | None] = lambda: None
    """Why this installation cannot measure the block, and what to do about it."""

    def require(self) -> None:
        if reason := self.unavailable():
            raise InputError(reason, "blocks")

    def columns_in(self, available: Iterable[str]) -> tuple[str, ...]:
        return self.columns or tuple(column for column in available if column.startswith(f"{self.name}_"))


BLOCKS = {
    block.name: block
    for block in (
        Block(
            name="colour",
            label="Colour",
            description="How much of each colour was used.",
            geometry="chi-square",
            columns=tuple(f"colour_{colour}" for colour in COLOURS),
            extras=(*(f"has_{colour}" for colour in COLOURS if colour != "white"), "colours_used"),
            measure=lambda sheet: sheet.colour(),
            missing="blank sheet",
        ),
        Block(
            name="gravity",
            label="Gravity",
            description="Where on the page the drawing sits, and how far it spreads.",
            geometry="euclidean",
            columns=("gravity_x", "gravity_y", "gravity_inertia"),
            measure=lambda sheet: sheet.gravity(),
            missing="blank sheet",
        ),
        Block(
            name="entropy",
            label="Entropy",
            description="How varied the grey levels are. It mostly follows coverage.",
            geometry="euclidean",
            columns=("entropy",),
            measure=lambda sheet: sheet.entropy(),
            missing="not measured",
        ),
        Block(
            name="coverage",
            label="Coverage",
            description="How much of the page is drawn on.",
            geometry="euclidean",
            columns=("coverage",),
            measure=lambda sheet: sheet.coverage(),
            missing="not measured",
        ),
        Block(
            name="form",
            label="Form",
            description="Extent, symmetry, edges, colourfulness and stroke width.",
            geometry="standardised",
            measure=lambda sheet: sheet.form(),
            missing="blank sheet",
        ),
        Block(
            name="position",
            label="Position",
            description="Where the main figure's box is on the page.",
            geometry="euclidean",
            columns=("position_x", "position_y"),
            extras=("position_area",),
            missing="no single main figure marked",
        ),
        Block(
            name="figure",
            label="Main figure",
            description="Counts of marked parts, on the main figure alone.",
            geometry="chi-square",
            missing="no single main figure marked",
        ),
        Block(
            name="anthropomorphism",
            label="Anthropomorphism",
            description="Counts of marked parts, on the whole sheet.",
            geometry="chi-square",
            missing="not annotated",
        ),
        Block(
            name="complexity",
            label="Complexity",
            description="246 measures of detail and texture, such as how well the image compresses.",
            geometry="standardised",
            columns=complexity.COLUMNS,
            measure=lambda sheet: sheet.complexity(),
            missing="not measured",
            on_request=True,
        ),
        Block(
            name="embedding",
            label="Embedding",
            description="Subject and style, as a pretrained network sees them. Its numbers mean nothing one by one.",
            geometry="euclidean",
            measure=lambda sheet: embedding.embedding(sheet.image),
            missing="not measured, or measured by another model",
            on_request=True,
            model=embedding.model_tag,
            unavailable=embedding.unavailable,
        ),
    )
}
DEFAULT_BLOCKS = ("colour", "gravity", "entropy")


def block_named(name: str) -> Block:
    if name not in BLOCKS:
        raise InputError(f"There is no block called “{name}”. Choose from {', '.join(BLOCKS)}.", "blocks")
    return BLOCKS[name]


def pixel_measure(name: str) -> Callable[[Sheet], Values]:
    """How a block is computed from pixels. A block that comes from marks, or is unavailable, is refused."""
    block_named(name).require()
    measure = block_named(name).measure
    if measure is None:
        choices = ", ".join(block.name for block in BLOCKS.values() if block.measure)
        raise InputError(f"The block “{name}” comes from annotations, not pixels. Choose from {choices}.", "blocks")
    return measure


def column_label(column: str) -> str:
    """A column in plain words. One that follows from a codebook, such as `figure_eyes`, reads “Main figure: eyes”."""
    if column in COLUMN_LABELS:
        return COLUMN_LABELS[column]
    prefix, _, rest = column.partition("_")
    return f"{BLOCKS[prefix].label}: {rest.replace('_', ' ')}" if prefix in BLOCKS and rest else column

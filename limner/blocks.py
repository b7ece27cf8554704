"""Every feature block, declared once. Forms, the API, exports and the commands all read this table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from limner.errors import InputError

if TYPE_CHECKING:
    from limner.pixels.sheet import Sheet

Values = Mapping[str, float | None]

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "achromatic", "white")


@dataclass(frozen=True, kw_only=True)
class Block:
    """A group of columns that is measured together and enters a run with one weight."""

    name: str
    label: str
    description: str
    geometry: Literal["euclidean", "standardised", "chi-square"]
    columns: tuple[str, ...] = ()
    """Empty when the block is whichever columns start with its name and an underscore."""
    measure: "Callable[[Sheet], Values] | None" = None
    """How a pixel block is computed. The other blocks come from marks."""
    missing: str
    """Why a drawing can lack this block."""
    version: int = 1
    """Raised whenever the method changes, so that stored values are computed again."""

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
    )
}
DEFAULT_BLOCKS = ("colour", "gravity", "entropy")


def block_named(name: str) -> Block:
    if name not in BLOCKS:
        raise InputError(f"There is no block called “{name}”. Choose from {', '.join(BLOCKS)}.", "blocks")
    return BLOCKS[name]


def pixel_measure(name: str) -> "Callable[[Sheet], Values]":
    """How a block is computed from pixels. A block that comes from marks is refused."""
    measure = block_named(name).measure
    if measure is None:
        choices = ", ".join(block.name for block in BLOCKS.values() if block.measure)
        raise InputError(f"The block “{name}” comes from annotations, not pixels. Choose from {choices}.", "blocks")
    return measure

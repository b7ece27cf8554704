"""Deciding whether a picture shows paper, and whether that paper needs evening to white."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image
from threadpoolctl import ThreadpoolController

from limner.pixels.bare_paper import bare_cells, flat_cells, surface, with_shadows
from limner.pixels.ceiling import ceiling
from limner.pixels.cells import Cells, Floats, Mask, could_be_paper
from limner.pixels.codes import LIGHTEST_MARK
from limner.pixels.palette import Rgb

DEEPEST_SHADOW = np.log(3)
"""A ground that fades by more than this is a gradient in the picture itself."""
SMOOTH = 0.009
"""The roughness that paper seldom passes, and brushwork seldom stays under."""
LEAST_GLIMPSED = 0.005
"""A page on which less paper than this shows between the strokes is fully coloured."""


@dataclass(frozen=True)
class Paper:
    tone: Rgb | None = None
    """The bare paper's median colour, or None where the picture shows none."""
    white: Image.Image | None = None
    """A small picture of what is to become white, or None where the picture stays as it is."""


def find_paper(image: Image.Image) -> Paper:
    cells = Cells.of(image)
    flat, noise = _flat_on_sheet(cells)
    if _is_white(cells, flat):
        return Paper(_tone(cells.levels[:, flat]))
    # On matrices this small, more threads only fight the other processes for the cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        bare = bare_cells(cells, flat, noise) if flat.any() else flat
        return _traced(cells, bare) if _is_open(bare) else _under_crowded_drawing(cells, bare)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _flat_on_sheet(cells: Cells) -> tuple[Mask, float]:
    """`flat_cells`, less white that is not the sheet's: a scanner's lid around it, or a patch over a name."""
    white = cells.levels.min(axis=0) > np.log(LIGHTEST_MARK)
    rows, columns = (side // 4 for side in white.shape)
    middle = white[rows : white.shape[0] - rows, columns : white.shape[1] - columns]
    if white.any() and white.mean() < (0.35 if middle.mean() < 0.01 else 0.12):
        flat, noise = flat_cells(cells, among=~white)
        if noise < 2 * SMOOTH and flat.mean() >= 0.45:
            return flat, noise
    return flat_cells(cells, among=np.ones_like(white))


def _is_white(cells: Cells, bare: Mask) -> bool:
    return bool(bare.any() and (cells.samples.min(axis=0)[:, bare] > LIGHTEST_MARK).mean() > 0.9)


def _is_open(bare: Mask) -> bool:
    """Whether the bare part is most of the page or lies all round it. A painted sky does neither."""
    edge = max(1, min(bare.shape) // 8)
    least_side = min(side.mean() for side in (bare[:edge], bare[-edge:], bare[:, :edge], bare[:, -edge:]))
    return bool(bare.mean() >= 0.6 or (bare.mean() >= 0.45 and least_side >= 0.4))


def _is_filled_in(cells: Cells, bare: Mask, tone: Rgb) -> bool:
    """Whether the ground is a tablet's paint: of one exact colour, and either beside white or a bright pastel."""
    uniform = (abs(cells.levels[:, bare] - np.log(tone)[:, None]).max(axis=0) < 0.001).mean() > 0.75
    pastel = max(tone) > LIGHTEST_MARK and min(tone) < 0.85 * max(tone)
    return bool(uniform and (pastel or (cells.levels.min(axis=0) > np.log(254)).any()))


def _traced(cells: Cells, bare: Mask) -> Paper:
    tone = _tone(cells.levels[:, bare])
    # The second is a white scan, whose faintest shading has been taken for shadow.
    if _is_white(cells, bare) or (min(tone) >= 250 and np.quantile(cells.levels[:, bare], 0.1) > np.log(LIGHTEST_MARK)):
        return Paper(tone)
    bare = with_shadows(cells, bare)
    if np.ptp(cells.levels[1, bare]) > DEEPEST_SHADOW or _is_filled_in(cells, bare, tone):
        return Paper()
    white = np.exp(surface(cells, bare))
    # Marks only darken, so the lighter side of the paper shows its grain alone. Grain coarser than the rule for a
    # marked pixel forgives has to be burnt out, or it would count as marks all over the page.
    grain = np.quantile((cells.samples / white[:, None]).max(axis=0)[:, bare], 0.99) - 1
    return Paper(tone, _picture(white * (1 - np.clip(1.25 * grain - 0.025, 0, 0.2))))


def _under_crowded_drawing(cells: Cells, bare: Mask) -> Paper:
    levels, touching = ceiling(cells)
    white, tone = np.exp(levels), _tone(levels.reshape(3, -1))
    glimpsed = ((cells.samples / white[:, None]).min(axis=0) > 0.95).mean() >= LEAST_GLIMPSED
    if min(tone) > LIGHTEST_MARK and np.quantile(white.min(axis=0), 0.1) >= 235:
        return Paper(tone if glimpsed else None)
    roughness = np.median(cells.roughness[bare]) if bare.mean() >= 0.03 else np.inf
    # Two signs tell a drawing from a painting, a ceiling and a smooth bare part. Each makes up for a lack of the other.
    smooth = roughness < SMOOTH
    if not (glimpsed and touching >= (0.3 if smooth else 0.46) and could_be_paper(np.log(tone))):
        return _traced(cells, bare) if smooth and bare.mean() >= 0.25 else Paper()
    # A camera's noise and shadows lift the ceiling off the paper, and then tracing is the more exact.
    if bare.mean() >= 0.15 and roughness < 2 * SMOOTH and np.median((levels - cells.levels)[:, bare]) > 0.012:
        return _traced(cells, bare)
    return Paper(tone, _picture(white)) if np.ptp(levels[1]) <= DEEPEST_SHADOW else Paper()


def _tone(levels: Floats) -> Rgb:
    red, green, blue = (min(255, round(float(level))) for level in np.exp(np.median(levels, axis=1)))
    return red, green, blue


def _picture(channels: Floats) -> Image.Image:
    return Image.fromarray(np.rint(channels).clip(1, 255).astype(np.uint8).transpose(1, 2, 0))

"""How well paper correction undoes bad light, and how often it alters what it should leave alone.

python -m benchmarks.paper
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.inputs import dimmed, real_images
from limner.blocks import BLOCKS
from limner.images import read_image
from limner.pixels.sheet import Sheet


@dataclass(frozen=True)
class Recovery:
    altered: int
    """Scans that were evened although their paper is white."""
    recovered: float
    """The share whose gravity centre came back within 0.02, and colours within 0.05, after dimming."""
    entropy_shift: float
    """The median, in bits."""


def recovery(scans: list[Path], random: np.random.Generator) -> Recovery:
    altered, recovered, shifts = 0, [], []
    for image in map(read_image, scans):
        sheets = Sheet(image), Sheet(dimmed(image, random))
        clean, dim = map(_features, sheets)
        moved = math.hypot(*(clean[column] - dim[column] for column in ("gravity_x", "gravity_y")))
        recoloured = sum(abs(clean[column] - dim[column]) for column in BLOCKS["colour"].columns) / 2
        altered += sheets[0].evened
        recovered.append(moved <= 0.02 and recoloured <= 0.05 * image.width * image.height)
        shifts.append(abs(clean["entropy"] - dim["entropy"]))
    return Recovery(altered, float(np.mean(recovered)), float(np.median(shifts)))


def _features(sheet: Sheet) -> dict[str, float]:
    values = {**sheet.colour(), **sheet.gravity(), **sheet.entropy()}
    return {column: math.nan if value is None else value for column, value in values.items()}


def main() -> None:
    scans, paintings = real_images("scans"), real_images("paintings")
    result = recovery(scans, np.random.default_rng(0))
    print(f"Dimmed scans recovered: {result.recovered:.1%} of {len(scans)} (target 95%)")
    print(f"Median shift of entropy: {result.entropy_shift:.3f} bit (target 0.1)")
    print(f"White scans altered: {result.altered} of {len(scans)}")
    altered = [path.stem for path in paintings if Sheet(read_image(path)).evened]
    print(f"Paintings altered: {len(altered)} of {len(paintings)}: {', '.join(altered)}")


if __name__ == "__main__":
    main()

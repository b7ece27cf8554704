"""Colour, gravity and entropy of an A4 page, beside Pillow's decoding and the authors' package.

    python -m benchmarks.features

The authors' package is under the GPL and is no dependency of Limner. To include it, install it aside:

    pip install --no-deps --target FOLDER color-extraction
    PYTHONPATH=FOLDER python -m benchmarks.features
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.inputs import scans, write_a4
from limner.images import read_image
from limner.pixels import measure
from limner.recipes import Recipe

PAGES = 12
REPEATS = 5
# On Linux. `ru_maxrss` would include the memory of the process that started this one.
PEAK_MEMORY = """
import sys
from limner.images import read_image
from limner.pixels import measure
for path in sys.argv[1:]:
    measure(read_image(path), blocks=["colour", "gravity", "entropy", "coverage", "form"])
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.load()


def features(path: Path, recipe: Recipe = "corrected") -> dict:
    return measure(read_image(path), recipe=recipe)


def against_decoding(label: str, paths: list[Path], recipe: Recipe, target: float) -> None:
    works = (decode, partial(features, recipe=recipe))
    times = np.array([[[seconds(partial(work, path)) for work in works] for path in paths] for _ in range(REPEATS)])
    decoding, measuring = times.min(axis=0).T
    print(
        f"{label}: decoding {median(decoding) * 1000:.0f} ms, features {median(measuring) * 1000:.0f} ms; "
        f"median {median(measuring / decoding):.2f}×, worst page {max(measuring / decoding):.2f}× (target {target}×)"
    )


def against_authors(path: Path) -> None:
    if not find_spec("color_extraction"):
        print("Authors' package: skipped, as color-extraction is not installed.")
        return
    import color_extraction

    start = time.perf_counter()
    counts = color_extraction.get_counts(np.asarray(Image.open(path)))
    theirs = time.perf_counter() - start
    ours = min(seconds(partial(features, path)) for _ in range(REPEATS))
    colours = features(path, "published")["colour"]
    same = all(colours[f"colour_{name.replace('achro', 'achromatic')}"] == count for name, count in counts.items())
    print(
        f"Authors' package: {theirs:.1f} s for the colours alone; Limner is {theirs / ours:.0f}× faster (target 200×), "
        f"with {'the same' if same else 'DIFFERENT'} counts"
    )


def peak_memory(paths: list[Path]) -> None:
    if sys.platform == "linux":
        kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *paths]))
        print(f"Peak memory of one process, all pixel blocks: {kilobytes * 1024 / 1e6:.0f} MB (target 300 MB)")


def command(label: str, paths: list[Path], output: Path) -> None:
    line = [Path(sys.executable).with_name("limner"), "features", *paths, "-o", output]
    print(f"limner features, {label}: {best_of(line):.2f} s")


def best_of(line: list) -> float:
    return min(seconds(partial(subprocess.run, line, check=True, capture_output=True)) for _ in range(REPEATS))


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        white, dim = write_a4(folder, PAGES), write_a4(folder, PAGES, dim=True)
        print(f"First page, which builds the colour table: {seconds(partial(features, white[0])) * 1000:.0f} ms")
        against_decoding("White paper, corrected", white, "corrected", 2.5)
        against_decoding("White paper, published", white, "published", 2.5)
        against_decoding("Dim paper, corrected", dim, "corrected", 4)
        against_authors(white[0])
        peak_memory([*white, *dim, *write_a4(folder, 2, extension=".tif")])
        print(f"Python importing NumPy and Pillow: {best_of([sys.executable, '-c', 'import numpy, PIL.Image']):.2f} s")
        command("ten small scans", scans(10), folder / "features.csv")
        command(f"{2 * PAGES} A4 pages", [*white, *dim], folder / "features.csv")


if __name__ == "__main__":
    main()

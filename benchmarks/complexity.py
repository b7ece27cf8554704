"""The 246 complexity metrics on one core, beside a plain NumPy version of the same definition."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from limner.complexity.metrics import complexity
from limner.images import image_files, read_image
from tests.library.plain_complexity import plain_complexity
from tests.samples import samples

IMAGES = 8


def timed(measure: Callable[[Image.Image], dict[str, float]], image: Image.Image) -> tuple[float, dict[str, float]]:
    start = time.process_time()
    values = measure(image)
    return time.process_time() - start, values


def main() -> None:
    for folder in ("paintings", "scans"):
        files = image_files([samples(folder)])
        ours, plain, differences = [], [], []
        for path in files[:: len(files) // IMAGES][:IMAGES]:
            image = read_image(path)
            (fast, found), (slow, expected) = timed(complexity, image), timed(plain_complexity, image)
            ours.append(fast)
            plain.append(slow)
            differences += [found[column] - expected[column] for column in expected]
        print(
            f"{folder}: median {median(ours) * 1000:.0f} ms of CPU an image, plain NumPy {median(plain) * 1000:.0f} ms "
            f"({sum(plain) / sum(ours):.1f}× in all); largest difference {np.abs(differences).max():.0e}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

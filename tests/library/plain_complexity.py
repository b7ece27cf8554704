"""The complexity metrics written straight from their definition: the tests' oracle and the benchmark's baseline.

It shares no code with Limner. Each region, channel and level is done by itself, and each range block is compared with
all its domains in one NumPy expression.
"""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage

REGIONS = {
    "whole": np.s_[:, :],
    "top_left": np.s_[:64, :64],
    "top_right": np.s_[:64, 64:],
    "bottom_left": np.s_[64:, :64],
    "bottom_right": np.s_[64:, 64:],
    "centre": np.s_[32:96, 32:96],
}
LEVELS = {"coarse": (32, 16), "medium": (32, 8), "fine": (16, 4)}


def plain_complexity(image):
    hsv = image.resize((128, 128), Image.Resampling.BOX).convert("HSV")
    return {
        f"complexity_{region}_{name}_{channel}": float(value)
        for region, window in REGIONS.items()
        for channel, band in zip(("hue", "saturation", "value"), hsv.split(), strict=True)
        for name, value in plane_metrics(np.asarray(band, float)[window], channel).items()
    }


def plane_metrics(plane, channel):
    found = {f"jpeg_{quality}": jpeg(plane, quality) for quality in (20, 40, 60)}
    pools = {size: domain_pool(plane, size) for size in (32, 16, 8, 4)}
    for name, (largest, smallest) in LEVELS.items():
        tiles, bits = encode(plane, pools, largest, smallest)
        found[f"fractal_{name}"] = rms(decode(tiles, len(plane)) - plane) * math.ceil(bits / 8) / plane.size

    counts = sorted(np.unique(plane, return_counts=True)[1], reverse=True)
    found["zipf_rank_slope"], found["zipf_rank_fit"] = log_line(range(1, len(counts) + 1), counts)
    steps = np.abs(np.append(plane[1:] - plane[:-1], plane[:, 1:] - plane[:, :-1]))
    if channel == "hue":
        steps = np.minimum(steps, 255 - steps)
    found["zipf_size_slope"], found["zipf_size_fit"] = log_line(*np.unique(steps[steps > 0], return_counts=True))

    if channel == "hue":
        angles = plane / 255 * 2 * np.pi
        x, y = np.cos(angles).mean(), np.sin(angles).mean()
        found["mean"] = round(math.atan2(y, x) / (2 * np.pi) * 255, 9) % 255 if math.hypot(x, y) > 1e-12 else 0
        found["mean_length"] = math.hypot(x, y)
        found["deviation"] = rms((plane - found["mean"] + 127.5) % 255 - 127.5)
    else:
        found["mean"], found["deviation"] = plane.mean(), plane.std()

    if channel == "value":
        light = otsu(plane)
        horizontal, vertical = ndimage.sobel(plane, axis=0), ndimage.sobel(plane, axis=1)
        found["dimension"] = dimension(light if light.mean() < 0.5 else ~light)
        found["dimension_horizontal"] = dimension(otsu(np.abs(horizontal)))
        found["dimension_vertical"] = dimension(otsu(np.abs(vertical)))
        found["dimension_edges"] = dimension(otsu(np.round(np.hypot(horizontal, vertical))))
    return found


def rms(errors):
    return math.sqrt(np.mean(errors**2))


def jpeg(plane, quality):
    if np.ptp(plane) == 0:
        return 0
    file = io.BytesIO()
    Image.fromarray(plane.astype(np.uint8)).save(file, "JPEG", quality=quality)
    return rms(np.asarray(Image.open(file)) - plane) * len(file.getvalue()) / plane.size


def log_line(x, y):
    if len(set(y)) < 2:
        return 0, 0
    x, y = np.log(x), np.log(y)
    return np.polyfit(x, y, 1)[0], np.corrcoef(x, y)[0, 1] ** 2


def otsu(plane):
    levels, counts = np.unique(plane, return_counts=True)
    if len(levels) == 1:
        return np.zeros(plane.shape, bool)
    low, low_sum = np.cumsum(counts)[:-1], np.cumsum(levels * counts)[:-1]
    high, high_sum = plane.size - low, plane.sum() - low_sum
    between = low * high * (low_sum / low - high_sum / high) ** 2
    return plane > levels[np.argmax(between >= between.max() * (1 - 1e-12))]


def dimension(mask):
    side = len(mask)
    across = [side // box for box in (1, 2, 4, 8, 16, 32, 64) if box < side]
    return log_line(across, [mask.reshape(n, side // n, n, side // n).any(axis=(1, 3)).sum() for n in across])[0]


def shrunk(plane):
    return plane.reshape(len(plane) // 2, 2, -1, 2).mean(axis=(1, 3))


def domain(half, top, left, size, symmetry):
    block = half[top // 2 : top // 2 + size, left // 2 : left // 2 + size]
    block = np.rot90(np.fliplr(block) if symmetry >= 4 else block, symmetry % 4)
    return block - block.mean()


def domain_pool(plane, size):
    half, corners = shrunk(plane), range(0, len(plane) - 2 * size + 1, size)
    places = [(top, left, size, symmetry) for top in corners for left in corners for symmetry in range(8)]
    blocks = np.array([domain(half, *place).ravel() for place in places])
    return places, blocks, np.linalg.norm(blocks, axis=1)


def encode(plane, pools, largest, smallest):
    tiles, bits = [], 0
    waiting = [(top, left, largest) for top in range(0, len(plane), largest) for left in range(0, len(plane), largest)]
    while waiting:
        top, left, size = waiting.pop()
        places, blocks, lengths = pools[size]
        block = plane[top : top + size, left : left + size].ravel()
        detail = block - block.mean()
        correlations = np.abs(blocks @ detail) / np.maximum(lengths * np.linalg.norm(detail), 1e-12)
        best = np.argmax(correlations >= correlations.max() - 1e-9)
        slope = blocks[best] @ detail / (blocks[best] @ blocks[best]) if lengths[best] else 0
        scale, mean = min(max(round(slope * 16), -15), 15) / 16, round(block.mean())
        bits += size > smallest
        if size > smallest and rms(scale * blocks[best] + mean - block) > 8:
            half = size // 2
            waiting += [(top + down, left + across, half) for down in (0, half) for across in (0, half)]
        else:
            tiles.append((top, left, size, places[best], scale, mean))
            bits += 5 + 8 + (math.ceil(math.log2(len(places) / 8)) + 3 if scale else 0)
    return tiles, bits


def decode(tiles, side):
    plane = np.full((side, side), 128.0)
    while True:
        half, before = shrunk(plane), plane.copy()
        for top, left, size, place, scale, mean in tiles:
            plane[top : top + size, left : left + size] = scale * domain(half, *place) + mean
        if np.abs(plane - before).max() < 1e-9:
            return np.clip(np.round(plane), 0, 255)

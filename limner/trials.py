"""For experiments with people: accuracy over repeated answers, and telling copies of a picture apart from others."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from limner.learning.scores import Score, accuracy

FINE, COARSE = (32, 32), (6, 6)
COPY_CORRELATION = 0.88


def crossed_accuracy(right: np.ndarray, participants: np.ndarray, images: np.ndarray) -> Score:
    """The share of right answers, with a 95% interval for other people looking at other images.

    Each array has an entry per answer. Variances by participant and by image add, less the part that both hold, as in
    Cameron, Gelbach and Miller's two-way clustering. Here the rule joins the squared margins on each side, so that the
    interval stays lopsided near 0 and 1. It is never narrower than either one-way interval.
    """
    scores = np.array([accuracy(right, units) for units in (participants, images, np.arange(len(right)))])
    value = float(scores[0, 0])
    by_participant, by_image, shared = np.square(scores[:, 1:] - value)
    below, above = np.sqrt(np.max([by_participant + by_image - shared, by_participant, by_image], axis=0))
    return Score(value, max(value - float(below), 0), min(value + float(above), 1))


def without_copies(thumbnails: Sequence[bytes]) -> list[int]:
    """The places of those JPEGs that are not an earlier one saved again, resized, brightened or turned."""
    signatures = np.stack([_signature(thumbnail) for thumbnail in thumbnails])
    flat, alike = signatures.reshape(len(signatures), -1), np.zeros((len(signatures),) * 2, bool)
    for turns in range(4):
        alike |= flat @ np.rot90(signatures, turns, axes=(1, 2)).reshape(flat.shape).T > COPY_CORRELATION
    return np.flatnonzero(~np.tril(alike, -1).any(axis=1)).tolist()


def _signature(thumbnail: bytes) -> np.ndarray:
    """The detail without the broad layout, which any two landscapes share. A product of two is their correlation."""
    with Image.open(BytesIO(thumbnail), formats=["JPEG"]) as image:
        small = image.convert("RGB").resize(FINE, Image.Resampling.BILINEAR)
    layout = small.resize(COARSE, Image.Resampling.BILINEAR).resize(FINE, Image.Resampling.BILINEAR)
    detail = np.array(small, np.float32) - np.array(layout, np.float32)
    detail -= detail.mean(axis=(0, 1))
    return detail / max(float(np.linalg.norm(detail)), 1)

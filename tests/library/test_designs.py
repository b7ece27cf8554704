"""The generated design items, judged from their pixels."""

import numpy as np
import pytest

from limner.designs import design_item


@pytest.fixture(scope="module")
def items():
    return [design_item(index, seed=3) for index in range(36)]


def ink(image):
    """Each pixel's contrast with the ground, which is the commonest level, inside the frame."""
    levels = np.asarray(image.convert("L"), int)[4:-4, 4:-4]
    return np.abs(levels - np.bincount(levels.ravel()).argmax())


def test_a_seed_fixes_an_item(items):
    assert design_item(1, seed=3) == items[1] != design_item(1, seed=4)


def test_the_key_can_be_anywhere_among_different_plates(items):
    assert {(len(item.images), item.key) for item in items} >= {(2, 0), (2, 1), (3, 2)}
    assert all(len({image.tobytes() for image in item.images}) == len(item.images) for item in items)


def test_an_items_plates_hold_the_same_ink(items):
    assert max(np.ptp([np.mean(image) for image in item.images]) for item in items) < 1


def test_the_balanced_plate_has_its_weight_nearest_the_centre(items):
    for index in (index for index in range(0, 36, 3) if index % 9 != 3):  # panels can hide most of their ground
        places = np.linspace(-0.5, 0.5, 504)
        weights = map(ink, items[index].images)
        offsets = [np.hypot(w.sum(axis=0) @ places, w.sum(axis=1) @ places) / w.sum() for w in weights]
        assert (items[index].principle, items[index].key) == ("balance", np.argmin(offsets))

"""Real drawings, which belong to other people and so live outside the project."""

import os
from pathlib import Path

import pytest


def samples(folder):
    """A folder of `LIMNER_SAMPLES`. Skips the calling test when that is unset."""
    if not os.environ.get("LIMNER_SAMPLES"):
        pytest.skip("LIMNER_SAMPLES does not point to the folder of real drawings")
    return Path(os.environ["LIMNER_SAMPLES"]) / folder

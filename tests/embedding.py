import os

import pytest

from limner.blocks import BLOCKS


def need_embedding():
    """Skip without the extra, except in CI, which must run the real model."""
    if reason := BLOCKS["embedding"].unavailable():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

"""A command's progress, on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 0.3


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """A function of the share done and a message. Short work gets no bar, which would take longer to load."""
    bar, due = None, time.monotonic() + PATIENCE_SECONDS

    def show(done: float, message: str) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > due and sys.stderr.isatty():
            from tqdm import tqdm

            bar = tqdm(total=1, desc=message, bar_format="{percentage:3.0f}% {bar:30} {desc}", leave=False, miniters=0)
        if bar is not None:
            bar.n, renamed = done, message != bar.desc
            bar.set_description_str(message, refresh=renamed)
            bar.update(0)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()

"""Long work as a generator that a child process advances. Whoever asks sees its progress, and cancels by closing it."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, NamedTuple

from django.conf import settings

from studies.jobs.awaited import own_child

PACE_SECONDS = 0.2

_begun: Generator[Any, None, Any]
"""The work of this process, when it is a child."""


class Progress(NamedTuple):
    done: float
    """From 0 to 1."""
    message: str


type Steps[T] = Generator[Progress, None, T]


def stepwise[Step, T](work: Callable[..., Generator[Step, None, T]], *arguments: Any) -> Generator[Step, None, T]:
    """`work(*arguments)` in a child, which rests between steps. The time limit is for each step."""
    with own_child() as child:
        child.call(_begin, work, arguments, seconds=settings.LIMNER_JOB_SECONDS)
        while True:
            ended, value = child.call(_advance, seconds=settings.LIMNER_JOB_SECONDS)
            if ended:
                return value
            yield value


def _begin(work: Callable[..., Generator[Any, None, Any]], arguments: tuple[Any, ...]) -> None:
    global _begun
    _begun = work(*arguments)


def _advance() -> tuple[bool, Any]:
    """The next step, or the result. Progress is passed on only a few times a second."""
    due = time.monotonic() + PACE_SECONDS
    try:
        while isinstance(step := next(_begun), Progress) and time.monotonic() < due:
            pass
    except StopIteration as end:
        return True, end.value
    return False, step


def completed[T](steps: Steps[T], show: Callable[[float, str], object] = lambda done, message: None) -> T:
    with closing(steps):
        try:
            while True:
                show(*next(steps))
        except StopIteration as end:
            return end.value

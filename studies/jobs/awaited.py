"""Heavy work that a request waits for, such as a comparison or an export. In a server thread it would hold up saves."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Semaphore
from typing import Any

from django.conf import settings

from limner.errors import InputError
from studies.jobs.children import Children, CrashedError, TooSlowError

_warm: deque[Children] = deque(maxlen=settings.LIMNER_JOBS)  # A child that drops out of here loses its pipe, and ends.
_turns = Semaphore(settings.LIMNER_JOBS + 1)  # One to spare, so that a long import never stops all comparisons.


@contextmanager
def own_child() -> Iterator[Children]:
    """Every call goes to the same process. It takes no turn, so a slow download keeps nobody waiting."""
    try:
        child = _warm.pop()
    except IndexError:
        child = Children(1)
    try:
        yield child
    except InputError:
        _warm.append(child)
        raise
    except TooSlowError as error:
        raise InputError(f"{error} Ask for less at once.") from error
    except CrashedError as error:
        raise InputError("The server's process for this work stopped. It may need more memory.") from error
    _warm.append(child)


def in_child[T](function: Callable[..., T], *arguments: Any, seconds: float = 300) -> T:
    with _turns, own_child() as child:
        return child.call(function, *arguments, seconds=seconds)

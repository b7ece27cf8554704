"""A child process of one's own, for an export or an import that would hold up every save in a server thread."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings

from limner.errors import InputError
from studies.jobs.children import Children, CrashedError, TooSlowError

T = TypeVar("T")
_warm: deque[Children] = deque(maxlen=1)  # A child that drops out of here loses its pipe, and ends.


@contextmanager
def own_child() -> Iterator[Children]:
    """Every call goes to the same process. A slow download then keeps nobody waiting for a shared one."""
    try:
        child = _warm.pop()
    except IndexError:
        child = Children(1)
    try:
        yield child
    except TooSlowError as error:
        raise InputError(f"Stopped at the limit of {settings.LIMNER_JOB_SECONDS} s (LIMNER_JOB_SECONDS).") from error
    except CrashedError as error:
        raise InputError("The server's process for this work stopped. It may need more memory.") from error
    _warm.append(child)


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    with own_child() as child:
        try:
            return child.call(function, *arguments, seconds=settings.LIMNER_JOB_SECONDS)
        except InputError as error:
            refusal = error
    raise refusal

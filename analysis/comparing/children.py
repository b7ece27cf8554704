"""Comparisons read every drawing and load SciPy and statsmodels, so they run in child processes of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings

from limner.errors import InputError
from studies.jobs.children import Children, TooSlowError

T = TypeVar("T")
SECONDS = 300

analysts = Children(settings.LIMNER_JOBS)


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return analysts.call(function, *arguments, seconds=SECONDS)
    except TooSlowError:
        raise InputError(f"This took more than {SECONDS} s. Compare fewer outcomes, or filter the drawings.") from None

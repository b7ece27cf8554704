"""Logs that hold no personal data."""

import copy
import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Says where a fault happened, and never with what.

    An address can hold a name or a one-time secret, and an exception's message can quote a file name or a cell.
    """

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None
        if request := getattr(record, "request", None):
            route = getattr(getattr(request, "resolver_match", None), "route", "")
            record.msg, record.args = "%s /%s failed", (request.method, route)
        elif record.name.startswith(("waitress", "celery")) and record.exc_info:
            record.msg, record.args = "A request or a task failed", ()
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        lines: list[str] = []
        error, seen = ei[1], set()
        while error and id(error) not in seen:
            seen.add(id(error))
            lines[:0] = [*traceback.format_tb(error.__traceback__), f"{type(error).__qualname__}\n"]
            error = error.__cause__ or error.__context__
        return "".join(lines).rstrip()

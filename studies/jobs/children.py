"""Low-priority child processes for heavy or risky work.

Python in a server thread would hold up every save, and a decoder that crashes would take the server with it.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any

from limner.errors import InputError

logger = logging.getLogger(__name__)
WATCH_SECONDS = 0.5
_in_child = False
_context: Any = multiprocessing.get_context("spawn")


class CrashedError(Exception):
    """The child died before it answered."""


class TooSlowError(Exception):
    """The child passed its time limit and was stopped."""


class ChildError(Exception):
    """The function raised something that is no fault of the input. The child has logged it."""


def share_libraries(modules: Sequence[str]) -> None:
    """Fork all later children from one process that has loaded these, so that they hold one copy between them."""
    global _context
    if sys.platform == "linux":  # On macOS, system libraries may crash after a fork.
        _context = multiprocessing.get_context("forkserver")
        _context.set_forkserver_preload(["studies.jobs.ancestor", *modules])
        # Or that process would take a researcher's analysis.py, in the current folder, for Limner's.
        os.environ["PYTHONSAFEPATH"] = "1"
        forkserver.ensure_running()


class Children:
    """A few processes with Django set up, started when first needed and kept warm. Safe to share between threads."""

    def __init__(self, count: int, preload: Sequence[str] = ()) -> None:
        self.preload = preload
        self._all = [_Child(preload) for _ in range(count)]
        self._idle: LifoQueue[_Child] = LifoQueue()
        for child in self._all:
            self._idle.put(child)

    def warm_up(self) -> None:
        for child in self._all:
            threading.Thread(target=child.start, daemon=True).start()

    @property
    def idle(self) -> int:
        return self._idle.qsize()

    def call[T](
        self, function: Callable[..., T], *args: Any, seconds: float, watch: Callable[[], None] | None = None
    ) -> T:
        """`function(*args)` in a child. `watch` is called while it works, and stops it by raising."""
        if _in_child:
            return function(*args)
        child = self._idle.get()
        try:
            return child.call(function, args, seconds, watch)
        finally:
            self._idle.put(child)


class _Child:
    def __init__(self, preload: Sequence[str]) -> None:
        self._preload = preload
        self._process: multiprocessing.process.BaseProcess | None = None
        self._starting = threading.Lock()

    def start(self) -> multiprocessing.process.BaseProcess:
        with self._starting:
            if self._process is None or not self._process.is_alive():
                self._pipe, far_end = _context.Pipe()
                process = _context.Process(target=_serve, args=(far_end, self._preload), daemon=True)
                process.start()
                far_end.close()
                self._process = process
            return self._process

    def call[T](
        self, function: Callable[..., T], args: tuple[Any, ...], seconds: float, watch: Callable[[], None] | None
    ) -> T:
        process = self.start()
        deadline = time.monotonic() + seconds
        try:
            self._pipe.send((function, args))
            while not self._pipe.poll(WATCH_SECONDS):
                if time.monotonic() > deadline:
                    raise TooSlowError(f"Stopped at the limit of {seconds:g} s.")
                if watch:
                    watch()
            value, error = self._pipe.recv()
        except BaseException as interruption:
            process.kill()
            process.join()
            if isinstance(interruption, EOFError | ConnectionError):
                raise CrashedError from interruption
            raise
        if error:
            raise error
        return value


def _serve(pipe: Connection, preload: Sequence[str]) -> None:
    global _in_child
    _in_child = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)

    import django
    from django.db import close_old_connections

    django.setup()
    for module in preload:
        import_module(module)
    with suppress(EOFError, ConnectionError):
        while True:
            function, args = pipe.recv()
            close_old_connections()
            answer: tuple[Any, Exception | None]
            try:
                answer = function(*args), None
            except (InputError, OSError) as error:
                answer = None, error
            except Exception as error:
                logger.exception("%s failed", function.__name__)
                answer = None, ChildError(type(error).__name__)
            pipe.send(answer)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)

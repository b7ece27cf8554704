"""The Celery app, and the worker that runs inside the server or on its own."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from celery import Celery
from django.conf import settings

_import_path = sys.path.copy()
app = Celery("limner", include=["studies.jobs.worker"])
# Celery puts the current folder first, where a researcher's analysis.py would be taken for Limner's.
sys.path[:] = _import_path
app.config_from_object("django.conf:settings", namespace="CELERY")


def start_worker() -> None:
    """Start working in the background. The pool is of threads, because each one only watches a child process."""
    from studies.jobs import worker

    quiet = {"without_gossip": True, "without_heartbeat": True, "without_mingle": True}
    controller = app.WorkController(pool="threads", concurrency=settings.LIMNER_JOBS, **quiet)
    worker.children.warm_up()  # Not sooner, as they copy the import path, and the line above changes it for a moment.
    for duty in (controller.start, worker.sweep_forever):
        threading.Thread(target=duty, daemon=True).start()


def run_until_stopped(main: Callable[[], object]) -> NoReturn:
    """Call `main` until Ctrl+C or SIGTERM, then give running jobs back to the queue and leave at once."""
    from studies.jobs import worker

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
    worker.hand_back_all()
    # An orderly exit would wait for the jobs that were just handed back.
    os._exit(0)

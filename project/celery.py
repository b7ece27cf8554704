"""The Celery app, and the worker that runs inside the server or on its own."""

import threading

from celery import Celery
from django.conf import settings

app = Celery("limner", include=["studies.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def run_worker() -> None:
    """Work until the process ends. The pool is of threads, because each one only watches a child process."""
    from studies.jobs import worker

    worker.children.warm_up()
    threading.Thread(target=worker.sweep_forever, name="sweeper", daemon=True).start()
    app.WorkController(
        pool="threads",
        concurrency=settings.LIMNER_JOBS,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()

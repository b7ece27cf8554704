"""Jobs for the tests to queue."""

import multiprocessing
import os
import time
from pathlib import Path

FILE_NAME = "private-name.jpg"


def note_and_wait(job, folder):
    """Notes which worker started it, then runs until a file called `go` appears."""
    with Path(folder, "starts").open("a") as starts:
        print(multiprocessing.parent_process().pid, os.getpid(), file=starts)
    while not Path(folder, "go").exists():
        time.sleep(0.02)
    return "finished"


def crash(job):
    os.abort()


def fail(job):
    raise KeyError(FILE_NAME)

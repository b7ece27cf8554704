"""The memory of running processes. It is read from /proc, so it needs Linux."""

import mmap
import sys
from contextlib import suppress
from pathlib import Path


def megabytes(pid: int) -> float:
    """Resident memory of a Python process and those below it, with shared pages counted in each."""
    with suppress(OSError):  # It has just ended.
        if Path(f"/proc/{pid}/exe").samefile(sys.executable):
            pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            return pages * mmap.PAGESIZE / 1e6 + megabytes_below(pid)
    return 0


def megabytes_below(pid: int) -> float:
    """The same without the process itself."""
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            children += (thread / "children").read_text().split()
    return sum(megabytes(int(child)) for child in children)

"""The memory of running processes. It is read from /proc, so it needs Linux."""

import re
import sys
from contextlib import suppress
from pathlib import Path


def megabytes(pid: int) -> float:
    """Resident memory of a Python process and those below it, with each shared page counted once."""
    with suppress(OSError):  # It has just ended.
        if Path(f"/proc/{pid}/exe").samefile(sys.executable):
            shares = re.findall(r"^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
            return sum(map(int, shares)) * 1024 / 1e6 + megabytes_below(pid)
    return 0


def megabytes_below(pid: int) -> float:
    """The same without the process itself."""
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            children += (thread / "children").read_text().split()
    return sum(megabytes(int(child)) for child in children)

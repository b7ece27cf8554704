"""Timing steps, with the peak memory of Limner's processes, and setting them out as a table."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread

from benchmarks.memory import megabytes_below


@dataclass
class Stopwatch:
    interface: str = ""
    count: int = 0
    seconds: dict[str, dict[str, dict[int, float]]] = field(default_factory=dict)

    @contextmanager
    def __call__(self, step: str) -> Iterator[None]:
        peak, over = 0.0, Event()

        def watch() -> None:
            nonlocal peak
            while not over.wait(1):  # Seldom, as a reading slows the processes that it looks at.
                peak = max(peak, megabytes_below(os.getpid()))

        Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        try:
            yield
        finally:
            over.set()
        taken = time.perf_counter() - start
        peak = max(peak, megabytes_below(os.getpid()))
        self.seconds.setdefault(step, {}).setdefault(self.interface, {})[self.count] = taken
        print(f"{self.count:>7,}  {self.interface:8}{step:52}{taken:8.2f} s {peak:6.0f} MB", flush=True)

    def table(self, interfaces: list[str]) -> str:
        """Markdown, with the seconds at each size in every cell."""
        rows = [["Step", *interfaces], ["---"] * (len(interfaces) + 1)]
        for step, by_interface in self.seconds.items():
            rows.append([step, *(" / ".join(map(_short, by_interface.get(name, {}).values())) for name in interfaces)])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _short(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f}"

import argparse
import shutil
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.grid import by_api, by_command, by_page, by_python
from benchmarks.grid.lab import Lab, make_lab
from benchmarks.grid.stopwatch import Stopwatch
from benchmarks.intake import decode
from tests.server import Server

INTERFACES = {"Page": by_page, "API": by_api, "Command": by_command, "Python": by_python}


def travel(folder: Path, lab: Lab, timed: Stopwatch, slow_blocks: list[str]) -> None:
    """Each interface starts from nothing, so that none gains from another's work."""
    way = INTERFACES[timed.interface]
    journey = partial(way.slow_journey, blocks=slow_blocks) if slow_blocks else way.journey
    if way is by_python:
        journey(folder, lab, timed)
    elif way is by_command:
        journey(Server(folder), lab, timed)
    else:
        with Server(folder) as server:
            (lead,) = server.add_users("lead")
            lead("POST", "studies/", {"slug": by_api.SLUG, "name": "Timed"})
            time.sleep(3)  # for the server's child processes to start
            journey(lead, lab, timed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grid")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1211, 12_000])
    parser.add_argument("--interfaces", choices=INTERFACES, nargs="+", default=INTERFACES)
    parser.add_argument(
        "--slow-blocks", choices=["complexity", "embedding"], nargs="+", default=[], help="time these instead"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the inputs and the last data")
    options = parser.parse_args()
    timed = Stopwatch()
    with ExitStack() as stack:
        root = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for timed.count in options.sizes:
            lab = make_lab(root / str(timed.count), timed.count)
            timed.interface = "Python"
            with timed("Baseline: Pillow decodes the images"):
                decode(list(lab.images.iterdir()))
            for timed.interface in options.interfaces:
                shutil.rmtree(lab.folder / timed.interface, ignore_errors=True)
                travel(lab.folder / timed.interface, lab, timed, options.slow_blocks)
    sizes = " / ".join(f"{size:,}" for size in options.sizes)
    print(f"\nSeconds at {sizes} drawings\n\n{timed.table(list(INTERFACES))}")


if __name__ == "__main__":
    main()

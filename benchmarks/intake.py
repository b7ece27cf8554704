"""Time the import of 1,211 JPEGs of 1280 × 900 until they are ready to annotate, by command, API and page.

The baseline is plain Pillow decoding the same files on the same cores. Run as `python -m benchmarks.intake [COUNT]`.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.inputs import scans
from tests.chromium import launch, sign_in
from tests.server import Caller, Server

SIZE = (1280, 900)
CLIENTS, BATCH = 4, 50


def write_inputs(folder: Path, count: int) -> list[Path]:
    def enlarge(scan: Path) -> Path:
        Image.open(scan).convert("RGB").resize(SIZE, Image.Resampling.BICUBIC).save(folder / scan.name, quality=90)
        return folder / scan.name

    folder.mkdir()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(enlarge, scans(count)))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def decode(paths: list[Path]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda path: Image.open(path).convert("RGB").size, paths))


def by_command(lead: Caller, slug: str, paths: list[Path]) -> float:
    return seconds(lambda: lead.server.limner("import", slug, paths[0].parent))


def by_api(lead: Caller, slug: str, paths: list[Path]) -> float:
    def send(path: Path) -> None:
        lead("POST", f"studies/{slug}/drawings/", file=(path.name, path.read_bytes()))

    with ThreadPoolExecutor(CLIENTS) as pool:
        return seconds(lambda: list(pool.map(send, paths)))


def by_api_in_batches(lead: Caller, slug: str, paths: list[Path]) -> float:
    start = b'--part\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n'
    headers = {"Authorization": f"Token {lead.token}", "Content-Type": "multipart/form-data; boundary=part"}

    def send(first: int) -> None:
        parts = [start % path.name.encode() + path.read_bytes() for path in paths[first : first + BATCH]]
        address = f"{lead.server.url}/api/v1/studies/{slug}/uploads/"
        urlopen(Request(address, b"\r\n".join([*parts, b"--part--\r\n"]), headers)).close()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return seconds(lambda: list(pool.map(send, range(0, len(paths), BATCH))))


def by_page(lead: Caller, slug: str, paths: list[Path]) -> float:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.set_default_timeout(600_000)
        sign_in(page, lead.server, lead.name)
        page.goto(f"{lead.server.url}/studies/{slug}/import/")

        def upload() -> None:
            page.get_by_label("Choose a folder").set_input_files(paths[0].parent)
            page.get_by_role("link", name="See the drawings").wait_for()

        return seconds(upload)


ROUTES = {
    "Command": by_command,
    "Page": by_page,
    f"API, {BATCH} files a request": by_api_in_batches,
    "API, one file a request": by_api,
}


def measure(folder: Path, route: Callable[[Caller, str, list[Path]], float], paths: list[Path]) -> tuple[float, float]:
    """The import, and then the first picture. Each route has its own server, which no earlier import keeps busy."""
    with Server(folder) as server:
        (lead,) = server.add_users("lead")
        lead("POST", "studies/", {"slug": "timed", "name": "Timed"})
        time.sleep(3)  # for the server's child processes to start
        importing = route(lead, "timed", paths)
        listed = lead("GET", "studies/timed/drawings/?page_size=1")
        assert listed["count"] == len(paths)
        return importing, seconds(lambda: lead("GET", f"studies/timed/drawings/{listed['results'][0]['id']}/image/"))


def main(count: int = 1211) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = write_inputs(Path(scratch, "scans"), count)
        print(
            f"{len(paths):,} JPEGs, {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB, {os.cpu_count()} cores"
        )
        baseline = seconds(lambda: decode(paths))
        print(f"{'Pillow, decoding only':<28}{baseline:6.1f} s")
        for name, route in ROUTES.items():
            importing, picture = measure(Path(scratch, route.__name__), route, paths)
            print(f"{name:<28}{importing:6.1f} s  {importing / baseline:4.1f} ×, first picture {picture * 1000:.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

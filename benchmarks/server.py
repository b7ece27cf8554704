"""A shared server under load.

python -m benchmarks.server saves     # 50 annotators during a big import; set LIMNER_TEST_DATABASE=postgresql too
python -m benchmarks.server workers   # measuring with one worker process, and with two
python -m benchmarks.server pages     # everyday pages with 100,000 drawings and a million marks
python -m benchmarks.server start     # from the command to the first answer, and to the finished demo
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.inputs import write_a4
from benchmarks.teamwork import twenty_marks
from tests.server import LIMNER, Caller, Server, until
from tests.services import Redis

ANNOTATORS, SECONDS = 50, 20
STUDY = "studies/large/"
PAGES = [
    *(
        "",
        "drawings/",
        "drawings/?sex=female&country=CH",
        "drawings/?page=900",
        "drawings/?school=s7",
        "drawings/500/",
        "compare/",
    ),
    *("annotate/anthropomorphism/", "tasks/", "tasks/anthropomorphism/progress/", "codebook/", "variables/"),
    *("import/", "runs/", "runs/new/", "export/", "members/", "jobs/"),
]


def timed(call: Callable[..., object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def copies(folder: Path, count: int) -> Path:
    """A folder of A4 JPEGs. Bytes after the end of the image make each a new file that costs the same to decode."""
    (folder / "scans").mkdir()
    pages = [path.read_bytes() for path in write_a4(folder, 8)]
    for number in range(count):
        (folder / "scans" / f"{number}.jpg").write_bytes(pages[number % 8] + str(number).encode())
    return folder / "scans"


def saves(folder: Path) -> None:
    scans = copies(folder, 1000)
    with Server(folder) as server:
        lead, *annotators = server.add_users("lead", *(f"rater{number}" for number in range(ANNOTATORS)))
        lead("POST", "studies/", {"slug": "large", "name": "Large"})
        for caller in annotators:
            lead("POST", f"{STUDY}members/", {"user": caller.name, "role": "annotator"})
        drawing = lead("POST", f"{STUDY}drawings/", file=("first.jpg", (scans / "0.jpg").read_bytes()))["id"]
        address = f"{STUDY}tasks/anthropomorphism/annotations/{drawing}/"

        def annotate(turn: int, caller: Caller) -> list[float]:
            first, times = caller("GET", address)["revision"], []
            begin = time.monotonic() + turn / ANNOTATORS
            for second in range(SECONDS):
                time.sleep(max(begin + second - time.monotonic(), 0))
                body = {"revision": first + second, "status": "draft", "marks": twenty_marks(second)}
                times.append(timed(lambda body=body: caller("PUT", address, body)))
            return times

        def measure(label: str) -> None:
            with ThreadPoolExecutor(ANNOTATORS) as pool:
                times = [each for own in pool.map(annotate, range(ANNOTATORS), annotators) for each in own]
            cuts = statistics.quantiles(times, n=20)
            print(
                f"{label}: {len(times)} saves, no error, median {1000 * cuts[9]:.0f} ms, p95 {1000 * cuts[18]:.0f} ms"
            )

        measure("Baseline, nothing else going on")
        importing = subprocess.Popen([LIMNER, "import", "large", scans], env=server.environment)
        until(lambda: lead("GET", f"{STUDY}drawings/?page_size=1")["count"] > 1)
        measure("During an import of A4 scans")
        print(f"The import was still going: {importing.poll() is None}")
        importing.terminate()


def workers(folder: Path) -> None:
    scans, seconds = copies(folder, 240), {}
    with Redis() as redis, Server(folder, REDIS_URL=redis.url, LIMNER_JOBS="1") as server:
        (lead,) = server.add_users("lead")
        server.limner("import", "large", scans, "--lead", "lead")
        running = []
        for count in (1, 2):
            server.python(
                "from analysis.models import Measurement\nfrom studies.models import Job\n"
                "Job.objects.filter(run=None).delete()\nMeasurement.objects.all().delete()"
            )
            running.append(server.start_worker())
            time.sleep(6)
            start = time.perf_counter()
            run = f"{STUDY}runs/{lead('POST', f'{STUDY}runs/', {'blocks': ['colour']})['id']}/"
            while lead("GET", run)["status"] in ("queued", "running"):
                time.sleep(0.25)
            seconds[count] = time.perf_counter() - start
            print(f"{count} worker(s): 240 A4 scans measured and clustered in {seconds[count]:.1f} s")
        print(f"Two are {seconds[1] / seconds[2]:.2f}× as fast as one")
        for worker in running:
            worker.terminate()


def fill_large() -> None:
    """Runs on the server's data. Half of the drawings get 20 marks each."""
    from benchmarks.teamwork import fill
    from drawings.models import Drawing
    from studies.models import Study

    fill("large", 100_000, 0, 50_000)
    Study.objects.update(nesting=["school"])
    study = Study.objects.get()
    study.variables.create(key="school", label="School", type="category")
    for group in range(40):
        known = {"country": ("CH", "JP", "RU", "BR")[group % 4], "sex": ("female", "male")[group // 4 % 2]}
        known |= {"age_months": 80 + 2 * group, "context": ("public", "religious")[group // 8 % 2]}
        drawings = Drawing.objects.filter(pk__gt=2500 * group, pk__lte=2500 * (group + 1))
        drawings.update(variables={"school": f"s{group}"}, **known)


def pages(folder: Path) -> None:
    with Server(folder) as server:
        server.add_users("lead", "second")
        session = server.python(
            "from benchmarks.server import fill_large\nfill_large()\n"
            "from django.contrib.auth.models import User\nfrom django.test import Client\n"
            "client = Client()\nclient.force_login(User.objects.get(username='lead'))\n"
            "print(client.session.session_key)"
        ).split()[-1]
        for page in ["account/", *(STUDY + page for page in PAGES)]:
            request = Request(f"{server.url}/{page}", headers={"Cookie": f"limner_session={session}"})
            first, *later = (timed(lambda request=request: urlopen(request).read()) for _ in range(6))
            print(f"/{page:52} first {1000 * first:4.0f} ms, then {1000 * statistics.median(later):4.0f} ms")


def start(folder: Path) -> None:
    print(
        f"Baseline, importing Django: {timed(lambda: subprocess.run([sys.executable, '-c', 'import django.db'])):.2f} s"
    )
    begin = time.perf_counter()
    with Server(folder).start("--demo") as server:
        urlopen(server.link).read()
        print(f"First answer: {time.perf_counter() - begin:.1f} s")
        server.limner("user", "add", "visitor", "--admin")
        visitor = Caller(server, "visitor", server.limner("token", "visitor").split()[-1])
        while {run["status"] for run in visitor("GET", "studies/demo/runs/")["results"]} != {"done"}:
            time.sleep(0.25)
        print(f"The demo and its maps: {time.perf_counter() - begin:.1f} s")


if __name__ == "__main__":
    for part in (saves, workers, pages, start):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))

"""Jobs on real Redis, with two worker processes, while things go wrong."""

import json
import os
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from tests.operations.study import STUDY, fill, launch, points
from tests.operations.tasks import FILE_NAME
from tests.server import Server, until
from tests.services import Redis

SOURCE = str(Path(__file__).parents[2])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = {"LIMNER_JOBS": "1", "LIMNER_LOST_JOB_SECONDS": "5", "LIMNER_FULL_LOGS": "0"}
    settings["PYTHONPATH"] = SOURCE
    with Redis() as redis, Server(tmp_path_factory.mktemp("site"), REDIS_URL=redis.url, **settings) as server:
        workers = [server.start_worker(), server.start_worker()]
        try:
            (lead,) = server.add_users("lead")
            fill(lead, 30)
            undisturbed = points(lead, launch(lead))
            yield SimpleNamespace(redis=redis, server=server, workers=workers, lead=lead, undisturbed=undisturbed)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def enqueue(site, task, **arguments):
    job = site.server.python(
        "from studies.jobs import queue\nfrom studies.models import Study\n"
        f"print(queue.enqueue(Study.objects.get(), 'Test', 'tests.operations.tasks.{task}', **{arguments!r}).pk)"
    )
    return f"{STUDY}jobs/{job.strip()}/"


def starts(folder, count):
    """The worker's and the child's process id for each start, once there are that many."""
    path = folder / "starts"
    until(lambda: path.exists() and path.read_text().count("\n") >= count)
    return [tuple(map(int, line.split())) for line in path.read_text().splitlines()]


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


def replace_worker(site, pid, signal):
    (index,) = (index for index, worker in enumerate(site.workers) if worker.pid == pid)
    os.kill(pid, signal)
    site.workers[index].wait()
    site.workers[index] = site.server.start_worker()


def test_health_counts_the_workers(site):
    until(lambda: json.load(urlopen(f"{site.server.url}/health/")) == {"database": True, "workers": 2})
    assert site.server.attempt("worker", "--check").returncode == 0


@pytest.mark.parametrize("signal", [9, 15], ids=["killed", "stopped"])
def test_another_worker_finishes_the_job_of_one_that_goes(site, tmp_path, signal):
    job = enqueue(site, "note_and_wait", folder=str(tmp_path))
    ((worker, child),) = starts(tmp_path, 1)
    replace_worker(site, worker, signal)
    assert starts(tmp_path, 2)[1][0] != worker
    until(lambda: not is_running(child))
    (tmp_path / "go").touch()
    assert site.lead.finished(job)["result"] == "finished"


def test_a_run_whose_workers_are_killed_gives_the_undisturbed_result(site):
    site.server.python("from analysis.models import Measurement\nMeasurement.objects.all().delete()")
    run = launch(site.lead)
    until(lambda: site.lead("GET", run)["status"] != "queued")
    for worker in list(site.workers):
        replace_worker(site, worker.pid, 9)
    assert points(site.lead, run) == site.undisturbed


def test_a_job_delivered_many_times_runs_once(site, tmp_path):
    job = enqueue(site, "note_and_wait", folder=str(tmp_path))
    site.server.python("from celery import current_app\nfor _ in range(20): current_app.send_task('limner.work')")
    starts(tmp_path, 1)
    # The other worker has then read all the messages, and was not held up by the long job.
    assert points(site.lead, launch(site.lead)) == site.undisturbed
    (tmp_path / "go").touch()
    assert site.lead.finished(job)["status"] == "done"
    assert len(starts(tmp_path, 1)) == 1


def test_jobs_go_on_after_redis_restarts(site):
    site.redis.stop()
    run = launch(site.lead)
    site.redis.start()
    assert points(site.lead, run) == site.undisturbed
    assert points(site.lead, launch(site.lead)) == site.undisturbed


def test_cancelling_stops_the_work_and_a_retry_starts_it_again(site, tmp_path):
    job = enqueue(site, "note_and_wait", folder=str(tmp_path))
    ((_, child),) = starts(tmp_path, 1)
    assert site.lead("POST", f"{job}cancel/")["status"] == "cancelled"
    until(lambda: not is_running(child))
    (tmp_path / "go").touch()
    site.lead("POST", f"{job}retry/")
    assert site.lead.finished(job)["status"] == "done"


def test_no_job_crashes_for_ever(site):
    assert "3 times" in site.lead.finished(enqueue(site, "crash"))["error"]


def test_no_job_runs_for_ever(tmp_path):
    with Server(tmp_path, LIMNER_JOB_SECONDS="3", PYTHONPATH=SOURCE) as server:
        (lead,) = server.add_users("lead")
        fill(lead, 1)
        endless = enqueue(SimpleNamespace(server=server), "note_and_wait", folder=str(tmp_path))
        assert "limit of 3 s" in lead.finished(endless)["error"]


def test_a_fault_is_logged_without_the_data_that_caused_it(site):
    error = site.lead.finished(enqueue(site, "fail"))["error"]
    log = (site.server.folder / "workers.log").read_text()
    assert "KeyError" in error
    assert "in fail" in log
    assert FILE_NAME not in error + log

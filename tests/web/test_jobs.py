"""The order in which jobs are taken, and how parts add up."""

import time
from collections import Counter

from studies.jobs import queue
from studies.membership import create_study
from studies.models import Job

TASK = "tests.operations.tasks.fail"


def split_job(study, parts, **options):
    queue.enqueue(study, "Long", TASK, **options)
    job = queue.claim_next()
    queue.split(job, "In parts", TASK, [{}] * parts)
    return job


def status(job):
    return Job.objects.get(pk=job.pk).status


def test_a_short_run_and_its_parts_pass_a_big_import(study):
    split_job(study, 100)
    queue.claim_next()
    run = split_job(study, 2)
    assert [queue.claim_next().parent_id for _ in range(2)] == [run.pk] * 2


def test_awaited_work_passes_background_work(study):
    queue.enqueue(study, "Background", TASK, priority=Job.Priority.BACKGROUND)
    queue.enqueue(study, "Awaited", TASK)
    queue.enqueue(study, "Not yet due", TASK, delay=60)
    assert [str(queue.claim_next()) for _ in range(3)] == ["Awaited", "Background", "None"]


def test_no_study_starves_even_with_one_worker(study):
    studies = [study, create_study("b", "B", None), create_study("c", "C", None)]
    Job.objects.bulk_create(Job(study=each, label="Part", task=TASK) for each in studies for _ in range(60))
    served = Counter()
    for _ in range(60):
        job = queue.claim_next()
        queue.finish(job)
        served[job.study_id] += 1
    assert len(served) == 3


def test_a_job_waits_for_its_parts_without_a_worker_and_is_then_called_again(study):
    job = split_job(study, 2)
    first, second = queue.claim_next(), queue.claim_next()
    queue.finish(first)
    assert (status(job), Job.objects.get(pk=job.pk).progress, queue.claim_next()) == ("waiting", 0.5, None)
    queue.finish(second)
    assert queue.claim_next() == job


def test_a_failed_part_fails_the_job_and_stops_the_other_parts(study):
    job = split_job(study, 3)
    queue.finish(queue.claim_next(), error="No room.")
    assert (status(job), Job.objects.get(pk=job.pk).error, queue.claim_next()) == ("failed", "No room.", None)


def test_a_job_is_not_lost_while_it_beats_whatever_the_clock_says(study, monkeypatch):
    monkeypatch.setattr(queue, "GRACE_SECONDS", 0.05)
    queue.enqueue(study, "Slow", TASK)
    job, seen = queue.claim_next(), []
    for second in (1, 2, 3, 3):
        Job.objects.update(last_beat=f"2000-01-01T00:00:0{second}Z")
        queue.requeue_lost()
        seen.append(status(job))
        time.sleep(0.06)
    assert seen == ["running", "running", "running", "queued"]


def test_a_worker_given_up_for_lost_can_no_longer_finish_the_job(study, monkeypatch):
    monkeypatch.setattr(queue, "GRACE_SECONDS", 0)
    queue.enqueue(study, "Slow", TASK)
    lost = queue.claim_next()
    Job.objects.update(last_beat="2000-01-01T00:00Z")
    queue.requeue_lost()
    second = queue.claim_next()
    queue.finish(lost, result="stale")
    queue.finish(second, result="fresh")
    assert Job.objects.get().result == "fresh"


def test_the_jobs_page_shows_errors_retries_and_says_when_no_worker_is_alive(study, lead):
    job = queue.enqueue(study, "Import", TASK)
    queue.finish(queue.claim_next(), error="The <archive> is damaged.")
    page = lead.get("/studies/gods/jobs/").content.decode()
    assert "The &lt;archive&gt; is damaged." in page
    assert "No worker is alive" in page
    lead.post(f"/studies/gods/jobs/{job.pk}/", {"retry": ""})
    assert status(job) == "queued"

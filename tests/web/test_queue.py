import re
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from scipy.stats import spearmanr

from annotation.entries import bring_up_to_date
from annotation.models import Hold
from annotation.progress import progress_of, task_progress
from annotation.raters import rater_named
from annotation.saving import save_annotation
from drawings.signals import drawings_changed
from studies.access import Access
from tests.web.annotating import API, GOD, PAGES, add_rows, call, change_task, save, take, work_through


def wait(hours):
    Hold.objects.update(until=F("until") - timedelta(hours=hours))


def progress(client):
    return call(client, "post", "tasks/position/next/")["progress"]


@pytest.mark.parametrize(
    ("drawings", "percent", "twice"), [(50, 20, 10), (13, 20, 3), (10, 1, 1), (7, 100, 7), (7, 0, 0)]
)
def test_the_overlap_is_exact(study, lead, annotator, second_annotator, drawings, percent, twice):
    ids = add_rows(study, drawings)
    change_task(lead, overlap_percent=percent)
    assert sorted(work_through(annotator)) == ids
    assert len(work_through(second_annotator)) == twice
    assert work_through(lead) == []
    position = task_progress(Access(study, second_annotator.user, "annotator"))[0]
    assert (position.done, position.required, position.submitted) == (drawings, drawings + twice, drawings + twice)
    assert (position.own_done, position.own_left) == (twice, 0)


def test_the_overlap_stays_exact_as_drawings_come_and_go(study, lead, annotator, second_annotator):
    add_rows(study, 20)
    change_task(lead, overlap_percent=20)
    work_through(annotator)
    early = work_through(second_annotator)
    add_rows(study, 31)
    study.drawings.filter(pk=early[0]).update(exclusion="Torn")
    work_through(annotator)
    work_through(second_annotator)
    seen = Counter(study.tasks.first().annotations.exclude(drawing=early[0]).values_list("drawing", flat=True))
    assert Counter(seen.values()) == {1: 40, 2: 10}


def test_the_second_rater_gets_the_drawing_and_nothing_of_the_first(study, lead, annotator, second_annotator):
    (drawing,) = add_rows(study, 1)
    change_task(lead, overlap_percent=100)
    save(annotator, drawing, [GOD | {"comment": "telltale"}], comment="telltale")
    assert take(second_annotator) == [drawing]
    task = f"{API}tasks/position/"
    own = [
        task,
        *(
            task + end
            for end in (
                "annotations/",
                f"annotations/{drawing}/",
                f"annotations/{drawing}/history/",
                f"sheets/{drawing}/",
            )
        ),
    ]
    for response in (
        second_annotator.post(task + "next/"),
        *map(second_annotator.get, [*own, f"{PAGES}annotate/position/"]),
    ):
        assert response.status_code == 200
        assert not any(word in response.text for word in ("telltale", "overlap", "child0"))
    for end in (
        "work/",
        "progress/",
        "agreement/",
        "agreement.csv",
        "disagreements/",
        *(f"adjudications/{drawing}/{end}" for end in ("", "ratings/", "history/")),
    ):
        assert second_annotator.get(task + end).status_code == 403
    for end in ("annotations/", "progress/", "agreement/", "disagreements/", "settings/"):
        assert second_annotator.get(f"{PAGES}tasks/position/{end}").status_code == 403


def test_the_order_tells_neither_origin_nor_overlap(study, lead, annotator, second_annotator):
    add_rows(study, 60)
    change_task(lead, overlap_percent=20)
    order = work_through(annotator)
    assert abs(spearmanr(order, range(60)).statistic) < 0.65
    shared = set(work_through(second_annotator))
    assert len(shared.intersection(order[:12])) < 12


def test_a_held_drawing_goes_to_nobody_else_until_it_is_given_back(study, annotator, second_annotator):
    add_rows(study, 3)
    held = take(annotator, 2)
    assert take(annotator, 2) == held
    (third,) = take(second_annotator, 3)
    assert third not in held
    answer = call(second_annotator, "post", "tasks/position/next/", {"exclude": [third]})
    assert answer == {"sheets": [], "held_by_others": 2, "progress": {"done": 0, "left": 1}}
    save(annotator, held[0], [GOD], "draft")
    call(annotator, "post", "tasks/position/release/", {"drawings": [*held, third]})
    assert take(second_annotator, 3) == [third, held[1]]


def test_work_that_was_walked_away_from_goes_to_others(study, annotator, second_annotator):
    add_rows(study, 2)
    started, untouched = take(annotator, 2)
    save(annotator, started, [GOD], "draft")
    wait(2)
    assert work_through(second_annotator) == [untouched]
    assert take(annotator, 3) == [started]
    wait(25)
    assert take(second_annotator) == [started]
    assert take(annotator, 3, exclude=[started]) == take(annotator, 3) == []
    assert len(call(annotator, "get", f"tasks/position/annotations/{started}/")["marks"]) == 1


def test_drawings_in_hand_stay_held_while_their_holder_works(study, annotator, second_annotator):
    add_rows(study, 1)
    held = take(annotator)
    wait(0.9)
    take(annotator, exclude=held)
    wait(0.9)
    assert take(second_annotator) == []


@pytest.mark.parametrize("how", ["removed", "viewer", "off the task", "freed"])
def test_what_a_departed_annotator_held_is_free_at_once(study, lead, annotator, second_annotator, how):
    (drawing,) = add_rows(study, 1)
    save(annotator, drawing, [GOD], "draft")
    assert take(second_annotator) == []
    {
        "removed": lambda: call(lead, "delete", "members/annotator/"),
        "viewer": lambda: call(lead, "post", "members/", {"user": "annotator", "role": "viewer"}),
        "off the task": lambda: change_task(lead, annotators=["second"]),
        "freed": lambda: call(lead, "delete", "tasks/position/holds/"),
    }[how]()
    assert take(second_annotator) == [drawing]


def test_a_skipped_drawing_goes_to_someone_else_and_is_not_done(study, lead, annotator, second_annotator):
    (drawing,) = add_rows(study, 1)
    save(annotator, take(annotator)[0], status="skipped")
    assert (take(annotator), progress(annotator)) == ([], {"done": 0, "left": 0})
    assert call(lead, "get", "tasks/position/progress/")["done"] == 0
    assert take(second_annotator) == [drawing]


def test_a_skipped_drawing_is_done_once_a_lead_has_settled_it(study, lead, annotator, second_annotator):
    (drawing,) = add_rows(study, 1)
    save(annotator, take(annotator)[0], status="skipped")
    call(lead, "put", f"tasks/position/adjudications/{drawing}/", {"revision": 0, "status": "submitted"})
    assert (call(lead, "get", "tasks/position/progress/")["done"], take(second_annotator)) == (1, [])
    for choice in ({"ids": add_rows(study, 1)}, None):
        change_task(lead, drawings=choice)
        assert drawing not in take(second_annotator, 3)


def test_returned_work_comes_first_then_drafts(study, lead, annotator):
    draft, returned, *_ = add_rows(study, 5)
    save(annotator, draft, [GOD], "draft")
    save(annotator, returned, [GOD])
    call(
        lead,
        "post",
        f"tasks/position/adjudications/{returned}/return/",
        {"rater": study.raters.get().pk, "note": "Wings"},
    )
    answer = call(annotator, "post", "tasks/position/next/", {"count": 3})
    assert [sheet["drawing"]["id"] for sheet in answer["sheets"]][:2] == [returned, draft]
    assert (answer["sheets"][0]["annotation"]["note"], answer["progress"]) == ("Wings", {"done": 1, "left": 5})
    assert save(annotator, returned, [], "draft")["note"] == "Wings"
    assert save(annotator, returned)["note"] == ""
    assert returned not in take(annotator, 3)


def test_the_queue_follows_imports_exclusions_and_closing(study, lead, annotator, add_drawing):
    assert take(annotator) == []
    first, second, imported = add_drawing(), add_drawing(), add_drawing()
    save_annotation(
        study.tasks.first(), imported, rater_named(study, "earlier"), {"revision": 0, "status": "submitted"}
    )
    assert sorted(take(annotator, 3)) == [first.pk, second.pk]
    study.drawings.filter(pk=first.pk).update(exclusion="Torn")
    drawings_changed.send(None, study=study)
    assert take(annotator, 3) == [second.pk]
    change_task(lead, closed=True)
    assert take(annotator) == []
    assert [each.task.slug for each in task_progress(Access(study, lead.user))] == ["anthropomorphism"]


def test_what_is_left_never_exceeds_the_drawings_while_an_import_runs(study, annotator):
    add_rows(study, 6)
    take(annotator)
    busy = []

    def import_between_queries(execute, *query):
        if not busy:
            busy.append(True)
            add_rows(study, 1)
            bring_up_to_date(study.tasks.first())
            busy.clear()
        return execute(*query)

    task = study.tasks.first()
    with connection.execute_wrapper(import_between_queries):
        (position,) = progress_of(Access(study, annotator.user, "annotator"), [task])
    assert position.own_left == position.drawings > 6


def test_each_task_has_its_own_counts_and_costs_no_query(study, lead, annotator, second_annotator):
    sent_back, *_ = add_rows(study, 5)
    save(annotator, sent_back, [GOD])
    call(lead, "post", f"tasks/position/adjudications/{sent_back}/return/", {"rater": study.raters.get().pk})
    take(second_annotator, 2, task="anthropomorphism")
    counts = task_progress(Access(study, annotator.user, "annotator"))
    assert [(each.own_done, each.own_left, each.own_returned) for each in counts] == [(1, 5, 1), (0, 3, 0)]

    def queries(path):
        lead.get(PAGES + path)
        with CaptureQueriesContext(connection) as made:
            assert lead.get(PAGES + path).status_code == 200
        return len(made)

    paths = ("", "tasks/", "codebook/items/GOD/")
    before = list(map(queries, paths))
    take(annotator, task=call(lead, "post", "tasks/", {"name": "More", "items": ["GOD"]})["slug"])
    assert list(map(queries, paths)) == before


def test_every_link_in_an_annotators_editor_is_open_to_them(annotator):
    links = re.findall(r'<a [^>]*href="([^"]+)"', annotator.get(f"{PAGES}annotate/position/").text)
    assert {annotator.get(link).status_code for link in links} == {200}

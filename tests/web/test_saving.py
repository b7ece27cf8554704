import json
import random

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotation.models import Annotation, Revision
from annotation.raters import rater_for, rater_named
from drawings.models import Drawing
from tests.web.annotating import API, GOD, add_item, add_rows, call, change_task, save, take

EYE = {"item": "A1.2.2", "x": 5, "y": 6}
HEAD = GOD | {"item": "A1.2.1"}


@pytest.fixture
def drawing(study):
    return add_rows(study, 1)[0]


def test_a_new_study_has_the_starter_codebook_and_two_tasks(study, annotator):
    items = [item for item in study.items.all() if item.kind != "group"]
    assert len({item.colour for item in items}) == len({item.hotkey for item in items}) == len(items) == 25
    assert all(item.guidance for item in items)
    assert len({item.count_label for item in items} - {""}) == 12
    assert [item["code"] for item in call(annotator, "get", "tasks/position/")["items"]] == ["GOD"]
    tree = {item["code"]: item for item in call(annotator, "get", "tasks/anthropomorphism/")["items"]}
    assert (tree["A1.2.6.3"]["parent"], tree["A1"]["offered"], "GOD" in tree) == ("A1.2.6", False, False)


def test_what_is_saved_comes_back_and_can_be_sent_again(annotator, drawing):
    path = f"tasks/position/annotations/{drawing}/"
    assert call(annotator, "get", path)["revision"] == 0
    saved = save(annotator, drawing, [GOD | {"x": 10.123456789}], "draft", comment="Zoé 画", seconds=4.5)
    assert saved == call(annotator, "get", path)
    assert saved["marks"] == [GOD | {"x": 10.123456789, "id": saved["marks"][0]["id"]}]
    assert call(annotator, "put", path, saved) == saved | {"revision": 2}
    assert call(annotator, "put", path, {"revision": 2, "status": "skipped"})["marks"] == saved["marks"]


@pytest.mark.parametrize("revision", [0, 2])
def test_a_second_tab_gets_409_with_the_first_tabs_marks(annotator, drawing, revision):
    first = save(annotator, drawing, [GOD], "draft")
    body = {"revision": revision, "status": "draft", "marks": []}
    assert call(annotator, "put", f"tasks/position/annotations/{drawing}/", body, 409) == first


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"marks": [EYE | {"item": "WINGS"}]}, "marks[0].item"),
        ({"marks": [GOD]}, "marks[0].item"),
        ({"marks": [EYE | {"item": "A1"}]}, "marks[0].item"),
        ({"marks": [EYE | {"item": ["A1.2.2"]}]}, "marks[0].item"),
        ({"marks": [EYE | {"item": "\ud800"}]}, "marks[0].item"),
        ({"marks": [EYE, EYE | {"x": 400.5}]}, "marks[1].x"),
        ({"marks": [EYE | {"y": -1}]}, "marks[0].y"),
        ({"marks": [EYE | {"x": float("nan")}]}, "marks[0].x"),
        ({"marks": [EYE | {"x": 10**400}]}, "marks[0].x"),
        ({"marks": [EYE | {"x": "5"}]}, "marks[0].x"),
        ({"marks": [EYE | {"x": True}]}, "marks[0].x"),
        ({"marks": [EYE | {"width": 3}]}, "marks[0].width"),
        ({"marks": [HEAD | {"width": -4}]}, "marks[0].width"),
        ({"marks": [HEAD | {"width": 0}]}, "marks[0].width"),
        ({"marks": [HEAD | {"height": 281}]}, "marks[0].height"),
        ({"marks": [HEAD | {"height": float("inf")}]}, "marks[0].height"),
        ({"marks": [EYE | {"item": "A1.2.1"}]}, "marks[0].width"),
        ({"marks": [EYE | {"id": "a"}] * 2}, "marks[1].id"),
        ({"marks": [EYE | {"id": "a" * 65}]}, "marks[0].id"),
        ({"marks": [EYE | {"wdth": 1}]}, "wdth"),
        ({"marks": [7]}, "marks[0]"),
        ({"marks": None}, "marks"),
        ({"marks": [EYE] * 5001}, "LIMNER_MAX_MARKS"),
        ({"mark": []}, "'mark'"),
        ({"answers": {"A1.2.2": 1}}, "answers['A1.2.2']"),
        ({"answers": []}, "answers"),
        ({"status": "done"}, "status"),
        ({"status": "returned"}, "status"),
        ({"revision": "1"}, "revision"),
        ({"seconds": -1}, "seconds"),
        ({"flagged": "yes"}, "flagged"),
        ({"comment": 3}, "comment"),
    ],
)
def test_a_bad_save_names_the_field_and_changes_nothing(annotator, drawing, change, named):
    path = f"tasks/anthropomorphism/annotations/{drawing}/"
    before = save(annotator, drawing, [EYE], "draft", "anthropomorphism")
    response = annotator.put(API + path, json.dumps(before | change), content_type="application/json")
    assert response.status_code == 400
    assert named in response.text
    assert call(annotator, "get", path) == before


def test_the_edges_and_unstorable_characters_do_not_cost_a_save(annotator, drawing):
    body = {
        "revision": 0,
        "status": "draft",
        "marks": [GOD | {"x": 0.1 + 0.2, "width": 399.70000000001}],
        "comment": "a\0b\ud83d",
    }
    response = annotator.put(
        f"{API}tasks/position/annotations/{drawing}/", json.dumps(body), content_type="application/json"
    )
    assert response.json()["comment"] == "ab?"


def test_answers_must_fit_their_questions(lead, drawing):
    add_item(lead, "mood", "choice", options=["calm", "angry"])
    add_item(lead, "joy", "rating", options=[0, 1, 2])
    add_item(lead, "words", "text")
    assert save(lead, drawing, answers={"mood": "calm", "joy": 0, "words": ""})["answers"] == {"mood": "calm", "joy": 0}
    for wrong in ({"mood": "sad"}, {"joy": 3}, {"joy": True}, {"joy": "1"}, {"words": 1}):
        assert next(iter(wrong)) in save(lead, drawing, answers=wrong, expect=400)["answers"][0]


def test_the_last_submitted_revision_counts_until_another_is_submitted(annotator, second_annotator, drawing):
    save(annotator, drawing, [GOD], "draft")
    assert not Annotation.objects.counted()
    first = save(annotator, drawing, [GOD])
    save(second_annotator, drawing, [])
    for status in ("draft", "skipped"):
        assert save(annotator, drawing, [], status)["submitted"]
        assert Annotation.objects.counted().get().submitted_marks == first["marks"]
    later = save(annotator, drawing, [GOD, GOD])
    assert Annotation.objects.counted().get().submitted_marks == later["marks"]


def test_history_gives_back_every_state_and_stores_only_the_changes(annotator, drawing):
    chance, marks, states = random.Random(0), [EYE | {"id": f"first{n}"} for n in range(100)], []
    for step in range(60):
        mark = marks.pop(chance.randrange(len(marks)))
        changed = [[], [mark | {"x": step + 6}], [mark, EYE | {"id": f"new{step}"}]][step % 3]
        place = chance.randrange(len(marks))
        marks[place:place] = changed
        saved = save(
            annotator,
            drawing,
            marks,
            chance.choice(["draft", "submitted"]),
            "anthropomorphism",
            comment=str(step // 20),
        )
        states.insert(0, [saved[name] for name in ("revision", "status", "marks", "comment")])
    path = f"tasks/anthropomorphism/annotations/{drawing}/history/?page_size=25&page="
    history = [state for page in "123" for state in call(annotator, "get", path + page)["results"]]
    assert [[state[name] for name in ("revision", "status", "marks", "comment")] for state in history] == states
    assert len(json.dumps([each.difference for each in Revision.objects.all()])) < 2 * len(json.dumps(marks))


def test_a_save_that_only_reports_time_adds_no_history(annotator, drawing):
    for seconds in (1, 9, 3):
        saved = save(annotator, drawing, [GOD | {"id": "a"}], "draft", seconds=seconds)
    assert (saved["seconds"], Revision.objects.count()) == (9, 0)


@pytest.mark.parametrize("opened_by", ["queue", "address"])
@pytest.mark.parametrize("change", ["retired", "item out", "excluded", "drawing out", "person out", "closed", "option"])
def test_work_in_an_open_editor_still_saves_after_a_leads_change(study, lead, annotator, drawing, change, opened_by):
    add_item(lead, "mood", "choice", options=["calm", "angry"])
    if opened_by == "queue":
        take(annotator)
    else:
        call(annotator, "get", f"tasks/position/sheets/{drawing}/")
    call(lead, "delete", "tasks/position/holds/")
    {
        "retired": lambda: call(lead, "patch", "items/GOD/", {"retired": True}),
        "item out": lambda: change_task(lead, items=["R1"]),
        "excluded": lambda: Drawing.objects.update(exclusion="No consent"),
        "drawing out": lambda: change_task(lead, drawings={"ids": add_rows(study, 1)}),
        "person out": lambda: change_task(lead, annotators=[]),
        "closed": lambda: change_task(lead, closed=True),
        "option": lambda: call(lead, "patch", "items/mood/", {"options": ["serene", "angry"]}),
    }[change]()
    for status in ("draft", "submitted"):
        assert len(save(annotator, drawing, [GOD], status, answers={"mood": "calm"})["marks"]) == 1


def test_nobody_saves_where_they_were_never_let_in(study, lead, annotator, viewer, outsider, drawing):
    chosen, (foreign,) = add_rows(study, 1), add_rows(outsider.user.memberships.get().study, 1)
    change_task(lead, drawings={"ids": chosen})
    change_task(lead, "anthropomorphism", annotators=[])
    for missing in (drawing, foreign, 10**30):
        save(annotator, missing, expect=404)
        call(annotator, "get", f"tasks/position/sheets/{missing}/", expect=404)
    save(annotator, chosen[0], task="anthropomorphism", expect=404)
    for client, status in ((viewer, 403), (outsider, 404), (APIClient(), 401)):
        save(client, chosen[0], expect=status)
    save(annotator, chosen[0])
    study.members.filter(user=annotator.user).delete()
    save(annotator, chosen[0], expect=404)


def test_anothers_work_on_a_drawing_does_not_open_it(study, lead, annotator, second_annotator):
    held, saved = add_rows(study, 2)
    call(second_annotator, "get", f"tasks/position/sheets/{held}/")
    save(second_annotator, saved)
    change_task(lead, annotators=["second"])
    for drawing in (held, saved):
        save(annotator, drawing, expect=404)


def test_an_excluded_drawing_leaves_its_annotators_list(study, annotator):
    kept, excluded = add_rows(study, 2)
    for drawing in (kept, excluded):
        save(annotator, drawing)
    study.drawings.filter(pk=excluded).update(exclusion="No consent")
    assert [row["drawing"] for row in call(annotator, "get", "tasks/position/annotations/")["results"]] == [kept]


def test_imported_raters_and_members_with_one_name_stay_apart(study):
    imported = rater_named(study, "ana")
    member = rater_for(study, User.objects.create(username="ana"))
    assert (member.name, rater_named(study, " ana ")) == ("ana (2)", imported)
    rater_for(study, User.objects.create(username="bo"))
    assert rater_named(study, "bo") == rater_named(study, "bo")
    assert rater_named(study, "bo").user is None

"""A lead's edits to pictures and variables, and erasure."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db import connection
from PIL import Image, ImageDraw

from drawings.models import Drawing, ErasedHash, Variable, WaitingRow
from drawings.signals import drawing_erased, drawings_changed
from tests.pictures import scan
from tests.server import until
from tests.web.uploading import API, pile, post_table, shown, upload

NAME_TAG = {"x": 290, "y": 10, "width": 100, "height": 50}


def patch(client, drawing, **changes):
    return client.patch(f"{API}drawings/{drawing.pk}/", changes, format="json")


def bulk(client, **body):
    return client.post(f"{API}drawings/edit/", body, format="json")


def stored(settings, drawing):
    return sorted(Path(settings.MEDIA_ROOT, f"studies/{drawing.study_id}").rglob(f"{drawing.sha256}*"))


@pytest.fixture
def signed(add_drawing):
    """A red spot at (100, 200), and a black name in the top right corner."""
    image, file = Image.new("RGB", (400, 300), "white"), BytesIO()
    ImageDraw.Draw(image).ellipse((90, 190, 110, 210), fill="red")
    ImageDraw.Draw(image).rectangle((300, 20, 380, 50), fill="black")
    image.save(file, "PNG")
    return add_drawing(content=file.getvalue())


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_marks_stay_on_what_they_marked(lead, signed, rotation):
    patch(lead, signed, rotation=rotation, crop={"x": 50, "y": 100, "width": 200, "height": 150})
    signed.refresh_from_db()
    picture, spot = shown(lead, signed.pk), signed.edits.place({"x": 100, "y": 200})
    assert picture.size == ((150, 200) if rotation % 180 else (200, 150))
    assert picture.getpixel((spot["x"], spot["y"])) == pytest.approx((255, 0, 0), abs=10)
    assert signed.edits.place({"x": 340, "y": 35}) is None


def test_only_a_lead_can_see_under_a_mask(lead, annotator, viewer, outsider, signed, settings):
    heard = []

    def hear(study, **_):
        heard.append(study)

    drawings_changed.connect(hear)
    assert patch(lead, signed, masks=[NAME_TAG]).json()["edits"]["masks"] == [NAME_TAG]
    assert len(heard) == 1
    assert [path.suffix for path in stored(settings, signed)] == [".png"]
    for client in lead, annotator, viewer:
        for size in "thumbnail", "display", "full":
            assert np.asarray(shown(client, signed.pk, size))[..., 0].min() > 150
    unedited = f"{API}drawings/{signed.pk}/unedited/"
    assert [client.get(unedited).status_code for client in (annotator, viewer, outsider)] == [403, 403, 404]
    answer = lead.get(unedited)
    assert Image.open(BytesIO(answer.content)).getpixel((340, 35)) == pytest.approx((0, 0, 0), abs=3)
    assert answer["Cache-Control"] == "no-store"
    patch(lead, signed, masks=[])
    assert shown(viewer, signed.pk).getpixel((340, 35)) == pytest.approx((0, 0, 0), abs=3)


@pytest.mark.parametrize(
    "changes",
    [
        {"rotation": 45},
        {"crop": NAME_TAG | {"width": 111}},
        {"masks": [NAME_TAG | {"height": 0}]},
        {"masks": [NAME_TAG | {"y": 10**30}]},
        {"masks": "all"},
        {"country": "Atlantis"},
        {"sex": "1"},
        {"age": "old"},
        {"age_span": 3},
        {"variables": {"shoe": 3}},
        {"variables": {"score": "high"}},
        {"variables": {"score": [1]}},
        {"publishble": True},
    ],
)
def test_a_bad_edit_names_its_field_and_changes_nothing(lead, study, signed, changes):
    study.variables.create(key="score", label="Score", type="number")
    answer = patch(lead, signed, context="public", **changes)
    assert (answer.status_code, list(answer.json())) == (400, list(changes))
    assert Drawing.objects.get().context == ""


def test_one_drawings_values_are_set_and_cleared(lead, study, add_drawing):
    study.variables.create(key="score", label="Score", type="number")
    drawing = add_drawing(context="public")
    answer = patch(lead, drawing, country="Japan", sex="female", age="9;6", variables={"score": "1,5"}).json()
    fields = "country", "sex", "age_months", "context", "variables"
    assert [answer[name] for name in fields] == ["JP", "female", 114, "public", {"score": 1.5}]
    answer = patch(lead, drawing, country=None, sex="", age="", variables={"score": None}).json()
    assert [answer[name] for name in fields] == [None, None, None, "public", {"score": None}]


def test_bulk_edits_reach_the_selection_or_the_filter_and_no_more(lead, viewer, outsider, add_drawing):
    girl, boy, other_girl = add_drawing(sex="female"), add_drawing(sex="male"), add_drawing("x.png", sex="female")
    foreign = add_drawing(into=outsider.user.memberships.get().study, sex="female")
    assert bulk(lead, filter={"sex": ["female"]}, publishable=True).json() == {"changed": 2}
    assert set(Drawing.objects.filter(publishable=True)) == {girl, other_girl}
    assert bulk(lead, filter={"sex": "female"}, q="x.p", exclusion="A copy").json() == {"changed": 1}
    assert viewer.get(f"{API}drawings/{other_girl.pk}/").status_code == 404
    for _ in range(3):
        bulk(lead, ids=[boy.pk], turn=90)
    assert [drawing.edits.rotation for drawing in Drawing.objects.all()] == [0, 270, 0, 0]
    for refused in {"ids": [boy.pk, foreign.pk]}, {}, {"filter": {"sexx": "male"}}:
        assert bulk(lead, **refused, context="public").status_code == 400
    assert not Drawing.objects.filter(context="public")


def test_only_leads_edit_and_erase(annotator, viewer, outsider, study, signed):
    study.variables.create(key="score", label="Score", type="number", open_to_viewers=True)
    for client, status in (annotator, 403), (viewer, 403), (outsider, 404):
        answers = [patch(client, signed, rotation=90), bulk(client, filter={}, turn=90)]
        answers += [client.delete(API + path) for path in (f"drawings/{signed.pk}/", "variables/score/")]
        answers += [client.patch(f"{API}variables/score/"), client.get(f"{API}metadata/waiting/")]
        assert {answer.status_code for answer in answers} == {status}
    assert outsider.delete(f"/api/v1/studies/other/drawings/{signed.pk}/").status_code == 404


def test_variables_are_renamed_opened_retyped_and_deleted(lead, viewer, add_drawing):
    drawing, address = add_drawing("a.png"), f"{API}variables/school/"
    post_table(lead, "file,school\na,7\nb,north")
    assert viewer.get(f"{API}drawings/{drawing.pk}/").json()["variables"] == {}
    assert viewer.get(f"{address}values/").status_code == 404
    lead.patch(address, {"label": "École", "open_to_viewers": True}, format="json")
    assert viewer.get(address).json()["label"] == "École"
    assert viewer.get(f"{address}values/").json()["results"] == [{"value": "7", "name": "7", "drawings": 1}]
    assert "“north”" in lead.patch(address, {"type": "number"}, format="json").text
    assert Drawing.objects.get().variables == {"school": "7"}
    assert lead.delete(address).status_code == 204
    assert (Variable.objects.count(), Drawing.objects.get().variables, add_drawing("b").variables) == (0, {}, {})


def test_erasure_leaves_only_a_hash_that_blocks_the_file(lead, study, add_drawing, settings):
    name = "ch10_ge_m_rbc_13_01_zqx"
    post_table(lead, f"file,child\n{name}-r,c1\nother,c2")
    front, back, kept = add_drawing(f"{name}-r.png"), add_drawing(f"{name}-v.png"), add_drawing()
    patch(lead, front, masks=[NAME_TAG])
    shown(lead, front.pk)
    failures = [{"name": f"copy/{name}-r.png", "reason": "Empty."}, {"name": "other.png", "reason": "Empty."}]
    job = study.jobs.create(status="done", result={"failed": failures})
    heard = []

    def hear(drawing, **_):
        heard.append(drawing.code)

    drawing_erased.connect(hear)
    assert lead.delete(f"{API}drawings/{front.pk}/").status_code == 204
    assert heard == [front.code, back.code]
    assert list(Drawing.objects.all()) == [kept]
    assert stored(settings, front) == stored(settings, back) == []
    assert stored(settings, kept)
    assert [row.file for row in WaitingRow.objects.all()] == ["other"]
    job.refresh_from_db()
    assert [failure["name"] for failure in job.result["failed"]] == ["copy/(erased)", "other.png"]
    assert front.code in study.log.filter(action="erasure").last().detail
    assert {row.sha256 for row in ErasedHash.objects.all()} == {front.sha256, back.sha256}
    assert "erased" in upload(lead, "renamed.png", scan(0)).json()["file"][0]
    assert stored(settings, front) == []


def test_an_erased_page_stays_out_of_its_file_and_of_any_other(lead, settings):
    upload(lead, "pile.tif", pile(3, "TIFF"))
    second = Drawing.objects.get(page=2)
    lead.delete(f"{API}drawings/{second.pk}/")
    for count in 3, 2:
        outcomes = upload(lead, "again.tif", pile(count, "TIFF")).json()["outcomes"]
        assert [outcome["status"] for outcome in outcomes] == ["duplicate", "failed", "duplicate"][:count]
    assert stored(settings, second) == []


def test_erasure_discards_the_archive_of_a_stopped_import(lead, study, signed):
    name = default_storage.save(f"studies/{study.pk}/archives/left.zip", BytesIO(b"scans"))
    study.jobs.create(status="failed", task="drawings.archive_jobs.import_archive", arguments={"archive": name})
    lead.delete(f"{API}drawings/{signed.pk}/")
    assert not default_storage.exists(name)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("only_the_variable", [False, True])
def test_erased_text_does_not_linger_in_sqlites_files(lead, add_drawing, only_the_variable):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reuses the space in its own time")
    connection.cursor().execute("PRAGMA secure_delete=OFF")
    post_table(lead, "file,remark\nQuillonette,first-private-remark")
    drawing = add_drawing("Quillonette.png")
    patch(lead, drawing, variables={"remark": "a longer second-private-remark"})

    def traces():
        database = Path(connection.settings_dict["NAME"])
        content = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
        return [word for word in (b"uillonette", b"private-remark") if word in content]

    assert len(traces()) == 2
    lead.delete(f"{API}variables/remark/" if only_the_variable else f"{API}drawings/{drawing.pk}/")
    assert traces() == [b"uillonette"] * only_the_variable


@pytest.mark.django_db(transaction=True)
def test_an_erasure_that_waits_for_a_reader_does_not_hold_up_saves(lead, add_drawing):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has one lock for all writers")
    drawing, database = add_drawing("Quillonette.png"), connection.settings_dict["NAME"]
    with closing(sqlite3.connect(database, check_same_thread=False)) as export, ThreadPoolExecutor(1) as pool:
        export.execute("BEGIN").execute("SELECT * FROM drawings_drawing").fetchall()

        def save_meanwhile():
            with closing(sqlite3.connect(database, timeout=5)) as other:
                try:
                    until(lambda: not other.execute("SELECT 1 FROM drawings_drawing").fetchall())
                    time.sleep(1)
                    other.execute("BEGIN IMMEDIATE").execute("COMMIT")
                finally:
                    export.rollback()

        saving = pool.submit(save_meanwhile)
        assert lead.delete(f"{API}drawings/{drawing.pk}/").status_code == 204
        saving.result()
        assert b"uillonette" not in Path(database).read_bytes() + Path(f"{database}-wal").read_bytes()

import json
import time

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import BinaryField, FileField, JSONField

from analysis.runs import is_out_of_date
from analysis.snapshots import Snapshot
from annotation.entries import bring_up_to_date
from annotation.models import Rater
from drawings.erasure import erase_drawing
from drawings.files import picture
from drawings.intake import import_file
from drawings.models import Drawing
from exchange.archive import contents
from exchange.archive.restoring import UNFINISHED
from learning.models import TrainedModel
from studies.access import Access
from studies.models import Job, Study
from tests.pictures import scan
from tests.web.exchange.files import FACE, HEAD, add_questions, download, unzipped, zipped


def restore(client, data, slug="copy"):
    return client.post(f"/api/v1/studies/{slug}/restore/", {"file": SimpleUploadedFile("archive.zip", data)})


@pytest.fixture
def archive(study, lead, add_drawing, annotate, run_jobs):
    """Of a study with something in every archived table."""
    add_questions(study)
    study.variables.create(key="grade", label="Grade", type="number")
    drawings = [add_drawing(sex="female", variables={"grade": number}) for number in range(8)]
    drawings[0].set_edits({"rotation": 90, "masks": [{"x": 1, "y": 1, "width": 9, "height": 9}]})
    drawings[0].back = add_drawing(is_back=True)
    drawings[0].save()
    study.waiting_rows.create(file="late.png", name_key="late", fields={"sex": "male"}, variables={"grade": 1})
    annotate(drawings[0], [HEAD])
    annotate(drawings[0], FACE, answers={"skill": 2}, comment="Zoé")
    annotate(drawings[0], [HEAD], rater="lea", adjudication=True)
    annotate(drawings[1], FACE, status="draft")
    Rater.objects.filter(name="lea").update(user=lead.user)
    task = study.tasks.first()
    task.chosen_drawings.add(drawings[1])
    task.former_items.add(study.items.last())
    task.annotators.add(lead.user)
    bring_up_to_date(task)
    lead.post("/api/v1/studies/gods/runs/", {"blocks": {"colour": 1}, "clusters": 2}, format="json")
    run_jobs()
    run, pair = study.runs.get(), {"first": drawings[1], "second": drawings[2], "key": 1}
    run.item_predictions.create(item=study.preference_items.create(**pair), chosen=0, confidence=0.5, **pair)
    run.predictions.create(drawing=drawings[1], predicted=1, confidence=0.5)
    experiment = study.experiments.create(kind="design", name="Which is better", consent="Yes", trials=1, open=True)
    participant = experiment.participants.create(
        digest="0" * 64, stage="end", replies={"Age": "adult"}, place_until="2031-05-06T07:08Z"
    )
    participant.trials.create(
        number=1, stimulus=experiment.stimuli.create(**pair), options=[1, 0], chosen=1, milliseconds=900
    )
    erase_drawing(Access(study, None), drawings[7])
    TrainedModel.objects.create(run=run, arrays=b"\0\xff", labelling=run.job)
    return download(lead, "archive.zip")


def test_every_model_is_archived_or_left_out_for_a_reason():
    own = [app for app in apps.get_app_configs() if app.path == str(settings.SOURCE / app.label)]
    labels = {model._meta.label for app in own for model in app.get_models()} - {"studies.Study"}
    assert labels == contents.ARCHIVED.keys() | contents.LEFT_OUT.keys(), "Decide in exchange/archive/contents.py."


@pytest.mark.parametrize("label", contents.ARCHIVED)
def test_no_field_of_an_archived_model_goes_unconsidered(label):
    fields = apps.get_model(label)._meta.concrete_fields
    free_form = {field.name for field in fields if isinstance(field, JSONField | BinaryField | FileField)}
    assert free_form == set(contents.ARCHIVED[label].free_form), "Can it hold an id, a path or code?"
    written = contents.archived_fields(apps.get_model(label))
    unfilled = {field.name for field in fields if not (field in written or field.null or field.has_default())}
    assert unfilled <= {"study", "job"}, "It needs a row that no archive holds."
    assert not [f.name for f in written if f.unique and not (f.primary_key or f.is_relation)], "Withhold it."


def portrait(study):
    """Every archived row, with each id replaced by the row's position in its table."""
    tables = {model: list(contents.rows_of(model, how, study)) for model, how in contents.archived_models().items()}
    position = {model: {row.pk: index for index, row in enumerate(rows)} for model, rows in tables.items()}

    def value(row, field):
        given = getattr(row, field.attname)
        if field.is_relation or field.primary_key:
            return position[field.related_model or type(row)].get(given)
        return None if field.name == "inputs" else bytes(given) if isinstance(field, BinaryField) else given

    return {
        model._meta.label: [[value(row, field) for field in contents.archived_fields(model)] for row in rows]
        for model, rows in tables.items()
    }


def test_a_restored_study_is_the_same_study(study, outsider, archive, tmp_path):
    assert restore(outsider, archive).status_code == 201
    copy = Study.objects.get(slug="copy")
    original, restored = portrait(study), portrait(copy)
    assert restored["studies.LogEntry"].pop()[2] == "restore"
    assert original["studies.LogEntry"].pop()[2] == "export"
    assert [label for label, table in restored.items() if not table] == []
    assert restored == original
    assert (copy.name, copy.created) == (study.name, study.created)
    assert picture(copy.drawings.first()).tobytes() == picture(study.drawings.first()).tobytes()

    run = copy.runs.get()
    assert list(Snapshot.of(run).ids) == list(copy.drawings.fronts().values_list("id", flat=True))
    assert is_out_of_date(run) == is_out_of_date(study.runs.get())
    assert outsider.get(f"/api/v1/studies/copy/runs/{run.pk}/points.csv").status_code == 200
    (path := tmp_path / "erased.png").write_bytes(scan(7))
    assert "erased" in import_file(copy, path, path.name)[0].reason

    assert [member.user for member in copy.members.all()] == [outsider.user]
    assert not copy.raters.exclude(user=None).exists()
    assert not copy.experiments.get().open
    assert study.experiments.get().token.encode() not in b"".join(unzipped(archive).values())
    assert copy.experiments.get().participants.get().place_until is None
    assert b"2031-05-06" not in b"".join(unzipped(archive).values())
    assert not copy.tasks.first().annotators.exists()


def altered(files, label, changes):
    name = next(name for name in files if name.startswith(f"tables/{label}."))
    first, *rest = files[name].splitlines()
    return files | {name: b"\n".join([json.dumps(json.loads(first) | changes).encode(), *rest])}


def test_an_altered_archive_is_refused_and_leaves_nothing(study, outsider, archive, add_drawing):
    files, elsewhere = unzipped(archive), add_drawing(into=Study.objects.get(slug="other"))
    original = next(name for name in files if name.startswith("originals/"))
    manifest = json.loads(files["study.json"])
    changes = [
        ("drawings.Drawing", {"sha256": "../" * 20}),
        ("drawings.Drawing", {"format": "PNG/../X"}),
        ("drawings.Drawing", {"width": 4000}),
        ("drawings.Drawing", {"back_id": elsewhere.pk}),
        ("drawings.Drawing", {"study_id": study.pk}),
        ("drawings.Drawing", {"stored_edits": {"crop": {"x": 0, "y": 0, "width": 10**6, "height": 10**6}}}),
        ("drawings.Drawing", {"variables": {"grade": "high"}}),
        ("drawings.WaitingRow", {"fields": {"study_id": study.pk}}),
        ("annotation.Annotation", {"drawing_id": elsewhere.pk}),
        ("annotation.Annotation", {"submitted_marks": [{"item": "A1.2.2", "x": "1", "y": 1}]}),
        ("annotation.Rater", {"user_id": outsider.user.pk}),
        ("annotation.Item", {"colour": "red;x:y"}),
        ("annotation.Item", {"parent_id": study.items.order_by("pk").first().pk}),
        ("annotation.Task", {"slug": "a/b"}),
        ("experiments.Experiment", {"open": True}),
        ("analysis.Run", {"job_id": Job.objects.first().pk}),
        ("analysis.StoredSnapshot", {"inputs": "gASVAAAA"}),
    ]
    attempts = [
        *(altered(files, *change) for change in changes),
        files | {original: scan(99)},
        {name: data for name, data in files.items() if name != original},
        {name: data for name, data in files.items() if "Revision" not in name},
        files | {"study.json": json.dumps(manifest | {"version": 2})},
        files | {"study.json": json.dumps(manifest | {"rows": manifest["rows"] | {"studies.Job": 1}})},
        files | {"study.json": json.dumps(manifest | {"study": manifest["study"] | {"id": study.pk}})},
        {"scan.png": scan(0)},
    ]

    def state():
        stored = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file() and path.stat().st_mtime >= began}
        return Study.objects.count(), Drawing.objects.count(), Job.objects.count(), portrait(study), stored

    assert restore(outsider, zipped(altered(files, "drawings.Drawing", {})), "unaltered").status_code == 201
    began = time.time()
    before = state()
    assert [restore(outsider, zipped(attempt)).status_code for attempt in attempts] == [400] * len(attempts)
    assert restore(outsider, archive[:-50]).status_code == 400
    assert "slug" in restore(outsider, archive, "gods").json()
    assert state() == before


def test_a_path_in_the_stamp_of_edits_is_not_believed(outsider, archive):
    files = altered(unzipped(archive), "drawings.Drawing", {"edit_stamp": "/../../x"})
    assert restore(outsider, zipped(files | {"../outside": "x"})).status_code == 201
    ours, theirs = (Drawing.objects.filter(study__slug=slug).first().edit_stamp for slug in ("gods", "copy"))
    assert ours == theirs


def test_a_restore_that_was_cut_off_is_cleared_away_by_the_next(study, lead):
    Study.objects.create(slug=f"restoring-{'a' * 16}", name=UNFINISHED)
    Study.objects.update(created="2020-01-01T00:00Z")
    restore(lead, download(lead, "archive.zip"))
    assert {each.slug for each in Study.objects.all()} == {"gods", "copy"}


def test_an_upload_past_the_limit_is_refused(outsider, archive, settings):
    settings.LIMNER_MAX_ARCHIVE_BYTES = 1000
    assert "limit" in str(restore(outsider, archive).json())

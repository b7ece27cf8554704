"""The pages for importing drawings and tables, and for the study's variables."""

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from drawings import archive_jobs
from drawings.archives import TABLES
from drawings.describing import spanning_ages
from drawings.metadata import ROLES, TYPES
from drawings.models import Variable
from frontend.pages import study_page
from limner.ages import WHOLE_YEAR_BOUNDARIES
from limner.images.files import NOT_IMAGES, SYSTEM_NAMES
from studies.access import LEADS, Access
from studies.models import Job, Study

SHOWN_ROWS = 20


def import_page(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    archive_jobs.discard_spent(study)
    context = {
        "rules": {
            "roles": ROLES,
            "types": TYPES,
            "tables": TABLES,
            "notImages": sorted(NOT_IMAGES),
            "systemNames": sorted(SYSTEM_NAMES),
            "imageBytes": settings.LIMNER_MAX_IMAGE_BYTES,
            "archiveBytes": settings.LIMNER_MAX_ARCHIVE_BYTES,
        },
        "jobs": study.jobs.filter(task=archive_jobs.TASK, status__in=Job.UNFINISHED),
    }
    return render(request, "drawings/import.html", context | _notes(study))


def import_notes(request: HttpRequest, access: Access) -> HttpResponse:
    """The parts of the import page that an import changes."""
    return render(request, "drawings/notes.html", _notes(access.study))


def _notes(study: Study) -> dict[str, object]:
    waiting = study.waiting_rows.filter(drawing=None).values_list("file", flat=True)
    return {"waiting_count": waiting.count(), "waiting": waiting[:SHOWN_ROWS], **_ages(study)}


def _ages(study: Study) -> dict[str, object]:
    middle, old = WHOLE_YEAR_BOUNDARIES
    offer = {"middle_from_months": middle, "old_from_months": old}
    return {"spanning": spanning_ages(study), "offer": None if study.age_boundaries == (middle, old) else offer}


def variables_page(request: HttpRequest, access: Access) -> HttpResponse:
    variables = list(Variable.objects.visible_to(access))
    standard = {
        "Country": ~Q(country=""),
        "Sex": ~Q(sex=""),
        "Age": Q(age_months__isnull=False),
        "Context": ~Q(context=""),
    }
    conditions = [*standard.values(), *(Q(variables__has_key=variable.key) for variable in variables)]
    tallies = {f"known_{index}": Count("id", filter=condition) for index, condition in enumerate(conditions)}
    counts = access.study.drawings.fronts().aggregate(total=Count("id"), **tallies)
    known = [counts[name] for name in tallies]
    context = {
        "total": counts["total"],
        "standard": zip(standard, known, strict=False),
        "variables": list(zip(variables, known[len(standard) :], strict=True)),
        "types": Variable.Type.choices,
    }
    return render(request, "drawings/variables.html", context | _ages(access.study))


urlpatterns = [
    study_page("import/", import_page, "import", LEADS),
    study_page("import/notes/", import_notes, "import-notes", LEADS),
    study_page("variables/", variables_page, "variables", LEADS),
]

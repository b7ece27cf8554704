"""A study's front page: what is under way, how far annotation has come, and the runs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.kinds import all_runs
from annotation.progress import task_progress
from drawings.files import image_url
from drawings.models import Drawing
from frontend.pages import study_page
from studies.access import MEMBERS, Access
from studies.models import Job

GLIMPSES = 8


def dashboard(request: HttpRequest, access: Access) -> HttpResponse:
    drawings = Drawing.objects.visible_to(access).in_analysis()
    # Runs show their own progress.
    jobs = access.study.jobs.filter(parent=None, run=None, priority=Job.Priority.AWAITED, status__in=Job.UNFINISHED)
    glimpses = drawings.order_by("code")[:GLIMPSES] if access.can_read_results else drawings.none()
    context = {
        "size": drawings.count(),
        "glimpses": [(drawing, image_url(access.study.slug, drawing, "thumbnail")) for drawing in glimpses],
        "jobs": jobs if access.is_lead else [],
        "has_runs": all_runs(access).exists(),
        "tasks": task_progress(access),
    }
    return render(request, "dashboard.html", context)


urlpatterns = [study_page("", dashboard, "dashboard", MEMBERS)]

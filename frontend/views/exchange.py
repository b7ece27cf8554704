"""Taking data out of a study, and bringing annotations or a whole study in."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from exchange.formats import FORMATS
from frontend.pages import study_page
from studies.access import LEADS, Access


def export(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "exchange/export.html", {"formats": FORMATS.values()})


urlpatterns = [study_page("export/", export, "export", LEADS)]

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend.pages import study_page
from studies.access import MEMBERS, Access


def dashboard(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "base.html")


urlpatterns = [study_page("", dashboard, "dashboard", MEMBERS)]

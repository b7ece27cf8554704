from django.apps import apps
from django.conf import settings

from tests.web.access.conftest import API

OWN_APPS = ("drawings", "annotation", "analysis", "learning", "experiments")


def test_deleting_a_study_needs_its_name_and_leaves_nothing_of_it(world, study, lead, outsider, add_drawing):
    other = outsider.user.memberships.get().study
    kept = add_drawing(into=other)
    assert lead.delete(f"{API}?confirm=other").status_code == 400
    assert lead.delete(f"{API}?confirm=gods").status_code == 204

    assert not [path for path in (settings.MEDIA_ROOT / "studies" / str(study.pk)).rglob("*") if path.is_file()]
    assert outsider.get(f"/api/v1/studies/other/drawings/{kept.pk}/image/").status_code == 200
    assert outsider.post("/studies/other/settings/", {"confirm": "other"}).url == "/"
    left = [model for app in OWN_APPS for model in apps.get_app_config(app).get_models() if model.objects.exists()]
    assert not left

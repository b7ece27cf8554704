"""The gallery and a drawing's page, for each role."""

import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from drawings.models import Drawing
from tests.web.annotating import change_task
from tests.web.uploading import API

GALLERY = "/studies/gods/drawings/"


@pytest.fixture
def drawings(study, add_drawing):
    study.variables.create(key="school", label="School", type="category")
    return [
        add_drawing("Zoé.png", sex="female", country="CH", age_months=100, variables={"school": "Northgate"}),
        add_drawing("adam.png", sex="male", country="CH", age_months=160),
        add_drawing("<b>mia.png", sex="female", country="JP", age_months=120),
        add_drawing("Eva.png", sex="female"),
    ]


def listed(client, query):
    return [tile["drawing"] for tile in client.get(GALLERY + query).context["tiles"]]


def test_each_count_is_what_ticking_that_value_would_show(lead, drawings):
    facets = lead.get(f"{GALLERY}?sex=female&country=CH").context["facets"]
    counts = {facet["key"]: {row[0]: row[2] for row in facet.get("options", ())} for facet in facets}
    assert counts["sex"] == {"female": 1, "male": 1}
    assert counts["country"] == {"CH": 1, "JP": 1, "unknown": 1}
    assert counts["age_group"] == {"young": 1}
    options = lead.get(f"{GALLERY}values/school/?sex=female").context["facet"]["options"]
    assert options == [("Northgate", "Northgate", 1, False), ("unknown", "unknown", 2, False)]


def test_sort_and_search(lead, drawings):
    zoe, adam, mia, eva = drawings
    assert listed(lead, "?sort=file") == [mia, adam, eva, zoe]
    assert listed(lead, "?sort=-age_months") == [adam, mia, zoe, eva]
    assert listed(lead, "?q=ZOE\u0301") == [zoe]
    assert listed(lead, f"?q={eva.code}") == [eva]
    assert listed(lead, "?q=%25") == []


def test_a_thumbnail_under_a_filter_and_a_sort_opens_that_drawing(lead, drawings):
    zoe, _, mia, eva = drawings
    page = lead.get(f"{GALLERY}?sex=female&sort=-age_months").text
    tiles = re.findall(r'class="tile" href="(.*?)".*?<img src=".*?/drawings/(\d+)/image/', page, re.DOTALL)
    opened = [lead.get(html.unescape(link)).context for link, _ in tiles]
    assert [int(pk) for _, pk in tiles] == [one["drawing"].pk for one in opened] == [mia.pk, zoe.pk, eva.pk]
    assert (opened[1]["previous"], opened[1]["next"]) == (mia.pk, eva.pk)
    assert "<b>mia" not in page


def test_pages_hold_every_drawing_once_in_a_fixed_number_of_queries(lead, study, drawings):
    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            assert lead.get(address).status_code == 200
        return len(captured)

    few = queries(GALLERY), queries(f"{API}drawings/")
    Drawing.objects.bulk_create(Drawing(study=study, sha256=str(number), width=1, height=1) for number in range(130))
    assert (queries(GALLERY), queries(f"{API}drawings/")) == few
    seen = [drawing.pk for number in (1, 2, 3) for drawing in listed(lead, f"?sort=sex&page={number}")]
    assert len(set(seen)) == len(seen) == 134


def test_viewers_get_no_names_and_no_closed_variables(viewer, drawings):
    zoe = drawings[0]
    for address in GALLERY, f"{GALLERY}{zoe.pk}/", f"{API}drawings/":
        page = viewer.get(address).text
        assert zoe.code in page
        assert not re.search("Zoé|Northgate|School", page)
    assert listed(viewer, "?q=Zo%C3%A9") == []
    assert listed(viewer, "?sort=file") == list(Drawing.objects.order_by("code"))
    for query in "?school=Northgate", "?sort=school":
        assert viewer.get(GALLERY + query).status_code == 400
    assert viewer.get(f"{GALLERY}values/school/").status_code == 404


def test_viewers_reach_the_drawings_in_the_analysis_and_annotators_those_of_their_tasks(
    study, lead, viewer, annotator, add_drawing
):
    back = add_drawing(is_back=True)
    chosen, other, excluded = add_drawing(back=back), add_drawing(), add_drawing(exclusion="No consent")

    def reached(client):
        ids = sorted(row["id"] for row in client.get(f"{API}drawings/").json()["results"])
        every = (back, chosen, other, excluded)
        return ids, [each for each in every if client.get(f"{API}drawings/{each.pk}/image/").status_code == 200]

    assert reached(viewer) == reached(annotator) == ([chosen.pk, other.pk], [chosen, other])
    change_task(lead, drawings={"ids": [chosen.pk]})
    change_task(lead, "anthropomorphism", annotators=[])
    assert reached(annotator) == ([chosen.pk], [chosen])
    change_task(lead, show_back=True)
    assert reached(annotator)[1] == [back, chosen]


def test_who_can_open_which_page(lead, viewer, annotator, outsider, drawings):
    pages = {
        "drawings/": 200,
        f"drawings/{drawings[0].pk}/": 200,
        "import/": 403,
        "import/notes/": 403,
        "variables/": 403,
    }
    for page, for_viewer in pages.items():
        statuses = [client.get(f"/studies/gods/{page}").status_code for client in (lead, viewer, annotator, outsider)]
        assert statuses == [200, for_viewer, 403, 404]
    for query in "?sort=id", "?sex=female", "?view=backs":
        assert annotator.get(f"{API}drawings/{query}").status_code == 400


@pytest.mark.parametrize("query", ["?sex=girl", "?sexx=female", "?view=bin", "?sort=%00", "?age_months=x"])
def test_a_mistyped_filter_is_refused(lead, drawings, query):
    assert lead.get(GALLERY + query).status_code == lead.get(f"{API}drawings/{query}").status_code == 400

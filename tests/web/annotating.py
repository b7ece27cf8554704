"""Short ways to say what the annotation tests do."""

from annotation.entries import mark_stale
from drawings.models import Drawing

API = "/api/v1/studies/gods/"
PAGES = "/studies/gods/"
GOD = {"item": "GOD", "x": 10, "y": 20, "width": 100, "height": 50}


def add_rows(study, count, **fields):
    """The ids of 400 × 300 drawings that have no files."""
    start = study.drawings.count()
    rows = [
        Drawing(
            study=study, sha256=f"{start + n:064}", file_name=f"child{start + n}.png", width=400, height=300, **fields
        )
        for n in range(count)
    ]
    ids = [drawing.pk for drawing in Drawing.objects.bulk_create(rows)]
    mark_stale(study.pk)
    return ids


def call(client, method, path, body=None, expect=None):
    response = getattr(client, method)(API + path, body, **({} if method == "get" else {"format": "json"}))
    assert response.status_code == expect if expect else response.status_code < 300, response.content
    return response.json() if response.content else None


def save(client, drawing, marks=(), status="submitted", task="position", expect=None, **fields):
    """On top of the current revision."""
    path = f"tasks/{task}/annotations/{drawing}/"
    revision = client.get(API + path).json().get("revision", 0)
    return call(client, "put", path, {"revision": revision, "status": status, "marks": list(marks), **fields}, expect)


def take(client, count=1, exclude=(), task="position"):
    answer = call(client, "post", f"tasks/{task}/next/", {"count": count, "exclude": list(exclude)})
    return [sheet["drawing"]["id"] for sheet in answer["sheets"]]


def work_through(client, task="position"):
    done = []
    while handed := take(client, 3, task=task):
        for drawing in handed:
            save(client, drawing, task=task)
        done += handed
    return done


def change_task(lead, task="position", expect=None, **fields):
    return call(lead, "patch", f"tasks/{task}/", fields, expect)


def add_item(lead, code, kind, tasks=("position",), expect=None, **fields):
    return call(
        lead, "post", "items/", {"code": code, "name": code.title(), "kind": kind, "tasks": tasks, **fields}, expect
    )

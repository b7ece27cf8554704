"""A small study on a real server, and everything that can be read back from it."""

from tests.pictures import scan

STUDY = "studies/gods/"
RUN = {"blocks": {"colour": 1, "gravity": 1}, "seed": 7}


def god(x):
    return {"id": "god", "item": "GOD", "x": x, "y": 20.25, "width": 30.5, "height": 40}


def fill(lead, count=9, size=(400, 300)):
    """Drawings with variables, of which the first has a submitted mark. Returns their ids."""
    lead("POST", "studies/", {"slug": "gods", "name": "Drawings of gods"})
    ids = [lead("POST", f"{STUDY}drawings/", file=(f"Zoé {n}.png", scan(n, size)))["id"] for n in range(count)]
    table = "file,sex,age,school\n" + "".join(f"Zoé {n}.png,{'FM'[n % 2]},8;{n % 12},s{n % 3}\n" for n in range(count))
    lead("POST", f"{STUDY}metadata/", file=("table.csv", table.encode()))
    body = {"revision": 0, "status": "submitted", "marks": [god(10.125)]}
    lead("PUT", f"{STUDY}tasks/position/annotations/{ids[0]}/", body)
    return ids


def launch(lead):
    return f"{STUDY}runs/{lead('POST', f'{STUDY}runs/', RUN)['id']}/"


def points(lead, run):
    finished = lead.finished(run)
    assert finished["status"] == "done", finished
    return lead("GET", f"{run}points.csv")


def contents(lead):
    """What a user can get out of the study."""
    drawings, runs = (lead("GET", f"{STUDY}{kind}/")["results"] for kind in ("drawings", "runs"))
    return {
        "drawings": drawings,
        "images": [lead("GET", f"{STUDY}drawings/{drawing['id']}/image/") for drawing in drawings],
        "marks": lead("GET", f"{STUDY}export/marks.csv"),
        "members": lead("GET", f"{STUDY}members/"),
        "runs": runs,
        "points": [points(lead, f"{STUDY}runs/{run['id']}/") for run in runs],
    }

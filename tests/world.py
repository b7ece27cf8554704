"""A study that has one of everything, made through the API, and every route with ids that lead there."""

import csv
import io
import re
from types import SimpleNamespace

from django.urls import get_resolver, resolve, reverse

from tests.pictures import scan

FILE_NAME, CLOSED_VALUE, CONTEXT, OWN_COMMENT = "Privatename", "Closedschool", "Opencontext", "Ratercomment"
MARKUP = "<img src=x id=injected>"
DRAWINGS = 25


def routes(patterns=None, namespace="", parameters=()):
    """Each route's name, with the names of its parameters."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace, own)
        else:
            yield f"{namespace}{pattern.name}", own


def route_of(template):
    """The name and the parameters of a path of the OpenAPI schema."""
    found = resolve(re.sub(r"{\w+}", "1", template))
    return found.view_name, tuple(found.kwargs)


def furnish(slug, lead, second, finish_jobs, markup=MARKUP):
    """Fill a new study, with `markup` in all of its users' text.

    `lead` and `second` call the API as `tests.server.Caller` does, with paths that follow the study's.
    """
    lead("PATCH", "", {"name": markup})
    lead("PATCH", "items/GOD/", {"name": markup, "guidance": markup})
    lead("PATCH", "tasks/position/", {"name": markup, "instructions": markup})
    question = {"code": "MOOD", "name": markup, "kind": "choice", "options": [markup, "calm"], "tasks": ["position"]}
    lead("POST", "items/", question)
    drawings = add_drawings(lead, range(DRAWINGS), markup)
    lead("PATCH", f"drawings/{drawings[-1]}/", {"exclusion": f"{CLOSED_VALUE} {markup}"})
    lead("PATCH", "variables/school/", {"label": f"School {markup}"})
    lead("PATCH", "variables/prompt/", {"label": f"Prompt {markup}", "type": "category", "open_to_viewers": True})
    lead("PUT", "nesting/", {"levels": ["school"]})
    annotate((lead, second), drawings[0], markup, answer=markup)
    for drawing in drawings[1:-1]:
        annotate((lead,), drawing, markup, answer=(markup, "calm")[drawing % 3 == 0])
    lead("POST", "tasks/position/agreement/")
    measuring = lead("GET", "comparisons/?outcome=colour&by=prompt")["id"]
    settings = {"blocks": ["colour"], "name": markup, "max_clusters": 3}
    run, other = (lead("POST", "runs/", settings)["id"] for _ in range(2))
    item = add_preference_items(lead, range(DRAWINGS - 1), markup)
    model, preference = (new_model(lead, kind, markup) for kind in ("classification", "preference"))
    finish_jobs()
    assert {(each["status"], each["error"]) for each in lead("GET", "runs/")["results"]} == {("done", "")}
    lead("PUT", f"runs/{run}/clusters/1/", {"name": markup})
    experiment = new_experiment(lead, markup)

    # The first of these words in a route's name says what its id stands for.
    by_kind = {"experiment": experiment["id"], "participant": experiment["id"], "preference-item": item}
    by_kind |= {"model": model, "predictions": model, "label": model, "choices": preference}
    by_kind |= {"job": measuring, "measuring": measuring, "run": run, "drawing": drawings[0]}
    values = {
        **{"slug": slug, "task": "position", "key": "prompt", "view": "marked", "cluster": 1},
        **{
            "drawing": drawings[0],
            "other": other,
            "annotation": lead("GET", "tasks/position/work/")["results"][0]["id"],
        },
    }
    queries = {"run-against": f"?other={other}", "api:comparison-mean-image": "?by=sex&group=female"}

    def arguments(name, parameters):
        own = {"pk": next((pk for kind, pk in by_kind.items() if kind in name), None)}
        own["name"] = "second" if name == "api:member" else "marks.csv"
        own["code"] = values["participant"] if name == "api:participant" else "GOD"
        return {key: (values | own)[key] for key in parameters}

    def address(name, parameters, /, **changes):
        query = queries.get(name, "?outcome=colour&by=prompt" if "compar" in name else "")
        return reverse(name, kwargs=arguments(name, parameters) | changes) + query

    ids = {
        "drawing_id": drawings[0],
        "preference": preference,
        "experiment": experiment["id"],
        "link": experiment["link"],
    }
    return SimpleNamespace(address=address, arguments=arguments, values=values, **ids)


def new_model(lead, kind, markup=MARKUP):
    target = {"target": "prompt"} if kind == "classification" else {}
    return lead("POST", "runs/", {"kind": kind, "name": markup, "blocks": ["colour"], **target})["id"]


def add_preference_items(lead, numbers, markup=MARKUP):
    """Of the drawings with these numbers, in pairs. Gives the id of one item."""
    rows = [
        [file_name(first), file_name(second), 1, markup]
        for first, second in zip(numbers[::2], numbers[1::2], strict=False)
    ]
    lead("POST", "preference-items/", file=table([["first", "second", "key", "principle"], *rows]))
    return lead("GET", "preference-items/")["results"][0]["id"]


def file_name(number):
    """A file's name cannot hold all that other text can."""
    return f"{FILE_NAME} {MARKUP} {number}.png"


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return "table.csv", text.getvalue().encode()


def new_experiment(lead, markup=MARKUP):
    text = {"name": markup, "consent": markup, "questions": [{"label": markup, "options": [markup, "No"]}]}
    design = {"kind": "attribution", "variable": "prompt", "references": 2, "trials": 2, "open": True}
    return lead("POST", "experiments/", text | design)


def add_drawings(lead, numbers, markup=MARKUP):
    """Publishable and fully described. One more row of their table is left waiting."""
    ids = [lead("POST", "drawings/", file=(file_name(number), scan(number)))["id"] for number in numbers]
    rows = [["file", "country", "sex", "age", "context", "publishable", "school", "prompt"]]
    for number in [*numbers, 1000 + numbers[0]]:
        standard = ["CH", ("female", "male")[number % 2], 6 + number % 9, f"{CONTEXT} {markup}", "yes"]
        rows.append([file_name(number), *standard, f"{CLOSED_VALUE} {number // 2}", f"{markup} {number % 2}"])
    assert lead("POST", "metadata/", file=table(rows))["matched"] == len(ids)
    return ids


def annotate(raters, drawing, markup=MARKUP, answer="calm"):
    """They disagree, comment and flag."""
    for x, rater in enumerate(raters):
        mark = {"item": "GOD", "x": 90 * x, "y": 5, "width": 50, "height": 50, "comment": f"{OWN_COMMENT} {markup}"}
        body = {"revision": 0, "status": "submitted", "marks": [mark], "comment": mark["comment"], "flagged": True}
        rater("PUT", f"tasks/position/annotations/{drawing}/", body | {"answers": {"MOOD": answer}})

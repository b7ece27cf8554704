"""How well the participants did, and how a model did on the same images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from analysis.kinds import all_runs
from analysis.models import Run
from drawings.variables import read_variables, value_label
from experiments.models import Experiment, Stimulus, Trial
from experiments.pools import class_variables
from experiments.questions import NO_REPLY
from learning.predictions import held_out, held_out_choices
from limner.errors import InputError
from limner.learning.scores import accuracy
from limner.trials import crossed_accuracy
from studies.access import Access

HARDEST = 12
EVERYONE = "Everyone"
POSITIONS = ["First", "Second", "Third"]


def answered(experiment: Experiment) -> QuerySet[Trial]:
    return Trial.objects.filter(participant__experiment=experiment, participant__preview=False).exclude(chosen=None)


def class_of(experiment: Experiment, stimulus: Stimulus) -> str:
    if experiment.is_attribution:
        return value_label(experiment.variable, experiment.classes[stimulus.key])
    return stimulus.principle or "No stated principle"


class Answers:
    """Those that count, as arrays with an entry for each."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.stimuli = {stimulus.pk: stimulus for stimulus in experiment.stimuli.counted().with_drawings()}
        given = list(answered(experiment).values_list("participant", "stimulus", "chosen", "milliseconds", "options"))
        rows: list[Any] = [row for row in given if row[1] in self.stimuli]
        self.left_out = len(given) - len(rows)
        self.participant, self.stimulus, self.chosen, self.milliseconds = (
            np.array([row[:4] for row in rows], int).reshape(-1, 4).T
        )
        self.options: list[list[int]] = [row[4] for row in rows]
        self.key = np.array([self.stimuli[pk].key for pk in self.stimulus], int)
        self.right = (self.chosen == self.key).astype(float)
        self.chance = np.array([1 / len(options) for options in self.options])
        self.everyone = np.ones(len(rows), bool)

    def row(self, label: str, among: np.ndarray) -> dict[str, Any]:
        people, images = len(set(self.participant[among])), len(set(self.stimulus[among]))
        row = {"label": label, "participants": people, "images": images, "answers": int(among.sum())}
        if not among.any():
            return row | dict.fromkeys(("accuracy", "accuracy_interval", "chance", "median_seconds"))
        return row | {
            **crossed_accuracy(self.right[among], self.participant[among], self.stimulus[among]).named("accuracy"),
            "chance": float(self.chance[among].mean()),
            "median_seconds": float(np.median(self.milliseconds[among])) / 1000,
        }

    def groups(self) -> Iterator[tuple[str, str, np.ndarray]]:
        """The question, the reply, and the answers of those who gave it."""
        replies = dict(self.experiment.participants.values_list("id", "replies"))
        for question in self.experiment.questions:
            label = question["label"]
            for option in (*question["options"], NO_REPLY):
                members = [pk for pk, given in replies.items() if given.get(label, NO_REPLY) == option]
                if (among := np.isin(self.participant, members)).any():
                    yield label, option, among


def results(access: Access, experiment: Experiment, run_id: int | None = None) -> dict[str, Any]:
    answers = Answers(experiment)
    classes = {pk: class_of(experiment, stimulus) for pk, stimulus in answers.stimuli.items()}
    of_answer = np.array([classes[pk] for pk in answers.stimulus], object)
    return {
        "overall": answers.row(EVERYONE, answers.everyone),
        "classes": [answers.row(name, of_answer == name) for name in dict.fromkeys(classes.values())],
        "groups": [answers.row(reply, among) | {"question": question} for question, reply, among in answers.groups()],
        "confusion": _confusion(answers),
        "hardest": _hardest(answers, classes),
        "excluded_answers": answers.left_out,
        "changed_keys": changed_keys(access, experiment),
        "beside_model": None if run_id is None else _beside_model(answers, _run(access, experiment, run_id)),
    }


def _confusion(answers: Answers) -> dict[str, Any]:
    """Designs have no classes to confuse, so theirs is by place on the screen, and shows a liking for one side."""
    experiment, rows, columns = answers.experiment, answers.key, answers.chosen
    labels = [value_label(experiment.variable, value) for value in experiment.classes]
    if not experiment.is_attribution:
        labels = POSITIONS[: max(map(len, answers.options), default=2)]
        rows, columns = (
            np.array(list(map(list.index, answers.options, places.tolist(), strict=True)), int)
            for places in (rows, columns)
        )
    counts = np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, (rows, columns), 1)
    return {"labels": labels, "counts": counts.tolist()}


def _hardest(answers: Answers, classes: dict[int, str]) -> list[dict[str, Any]]:
    """Each share is drawn towards the overall one by two answers, so that a single slip does not head the list."""
    ids, which, seen = np.unique(answers.stimulus, return_inverse=True, return_counts=True)
    right = np.bincount(which, answers.right, len(ids))
    share = (right + 2 * right.sum() / max(seen.sum(), 1)) / (seen + 2)
    slowness = np.bincount(which, answers.milliseconds, len(ids)) / seen
    order = np.lexsort((-slowness, share))
    return [
        {
            "stimulus": answers.stimuli[ids[at]],
            "label": classes[ids[at]],
            "answers": int(seen[at]),
            "right": int(right[at]),
        }
        for at in order[right[order] < seen[order]][:HARDEST]
    ]


def changed_keys(access: Access, experiment: Experiment) -> int:
    """How many images or items the study now gives another key than the one that the experiment scores by."""
    if not experiment.is_attribution:
        stimuli = experiment.stimuli.select_related("item")
        return sum(bool(each.item and each.item.preferred_id != each.drawing_ids[each.key]) for each in stimuli)
    variables = [variable for variable in class_variables(access) if variable.key == experiment.variable]
    drawings = access.study.drawings.filter(pk__in=experiment.stimuli.values("first"))
    columns = read_variables(access.study, drawings, variables)
    today = dict(zip(columns["id"], columns.get(experiment.variable, []), strict=False))
    return sum(today.get(pk) != experiment.classes[key] for pk, key in experiment.stimuli.values_list("first", "key"))


def comparable_runs(access: Access, experiment: Experiment) -> list[Run]:
    """Those that were set the participants' question. A model with other classes had an easier or a harder one."""
    runs = all_runs(access).finished().filter(summary__isnull=False)
    if not experiment.is_attribution:
        return list(runs.filter(kind="preference"))
    runs = runs.filter(kind="classification", settings__target=experiment.variable)
    return [run for run in runs if run.summary and set(run.summary["classes"]) == set(experiment.classes)]


def _run(access: Access, experiment: Experiment, run_id: int) -> Run:
    for run in comparable_runs(access, experiment):
        if run.pk == run_id:
            return run
    wanted = (
        f"classification of {experiment.variable} into the same classes" if experiment.classes else "preference run"
    )
    raise InputError(f"Choose a finished {wanted}.", "run")


def _beside_model(answers: Answers, run: Run) -> dict[str, Any]:
    """The model is scored on the very trials of each group, so an image counts as often for it as for them."""
    stimuli, classes = answers.stimuli.values(), answers.experiment.classes
    if classes:
        guesses = held_out(run)
        hits = {each.pk: guesses[each.first_id] == classes[each.key] for each in stimuli if each.first_id in guesses}
    else:
        picks = held_out_choices(run)
        hits = {each.pk: picks[each.item_id] == each.drawing_ids[each.key] for each in stimuli if each.item_id in picks}
    shared = np.isin(answers.stimulus, list(hits))
    right = np.array([hits.get(pk, False) for pk in answers.stimulus], float)
    rows = []
    for question, label, group in [("", EVERYONE, answers.everyone), *answers.groups()]:
        if (among := group & shared).any():
            model = accuracy(right[among], answers.stimulus[among]).named("model_accuracy")
            rows.append(answers.row(label, among) | model | {"question": question})
    return {"run": run.pk, "name": run.name, "rows": rows, "answers_left_out": int((~shared).sum())}

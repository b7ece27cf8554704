"""A row for each answer."""

from collections.abc import Iterator
from typing import Any

from experiments.models import LETTERS, Experiment, Participant
from experiments.results import answered, class_of
from limner.tables import csv_chunks
from studies.access import Access

COLUMNS = [
    *("participant", "day", "finished", "trial", "drawings", "class", "options", "key", "answer", "choice"),
    *("correct", "response_ms", "counted"),
]


def trials_csv(access: Access, experiment: Experiment) -> Iterator[bytes]:
    access.log("export", f"The trials of experiment {experiment.pk}")
    asked = [question["label"] for question in experiment.questions]
    header = [*COLUMNS, *(f"q{number}: {label}" for number, label in enumerate(asked, 1))]
    return csv_chunks(header, _rows(experiment, asked))


def _rows(experiment: Experiment, asked: list[str]) -> Iterator[list[Any]]:
    stimuli = {stimulus.pk: stimulus for stimulus in experiment.stimuli.with_drawings()}
    counted = set(experiment.stimuli.counted().values_list("id", flat=True))
    for trial in list(answered(experiment).select_related("participant")):
        if trial.chosen is None or not (stimulus := stimuli.get(trial.stimulus_id)):
            continue
        person, place = trial.participant, trial.options.index(trial.chosen)
        codes = [drawing.code for drawing in stimulus.drawings]
        if experiment.is_attribution:
            meanings, choice = experiment.classes, LETTERS[place]
        else:
            meanings, choice, codes = codes, str(place + 1), [codes[option] for option in trial.options]
        yield [
            *(person.code, person.day.isoformat(), int(person.stage == Participant.Stage.END), trial.number),
            *(" ".join(codes), class_of(experiment, stimulus), len(trial.options)),
            *(meanings[stimulus.key], meanings[trial.chosen], choice, int(trial.chosen == stimulus.key)),
            *(trial.milliseconds, int(stimulus.pk in counted), *map(person.replies.get, asked)),
        ]

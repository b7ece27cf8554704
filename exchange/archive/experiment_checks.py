"""What an archived experiment must satisfy. Its places are used as indexes, so each must be in range."""

from exchange.archive.checks import Restored, require
from experiments import questions
from experiments.models import LETTERS, Experiment, Participant, Stimulus, Trial
from limner.errors import InputError


def experiment(row: Experiment, restored: Restored) -> None:
    require(all(isinstance(text, str) for text in row.classes + row.notes), "its classes or notes are not text")
    require(len(row.classes) in (range(2, len(LETTERS) + 1) if row.is_attribution else [0]), "bad classes")
    try:
        row.questions = questions.checked(row.questions)
    except InputError as error:
        raise ValueError("bad questions") from error


def _options(row: Stimulus) -> list[int]:
    return list(range(len(row.experiment.classes) or len(row.drawing_ids)))


def _is_order_of(places: list[int], options: list[int]) -> bool:
    return all(type(place) is int for place in places) and sorted(places) == options


def stimulus(row: Stimulus, restored: Restored) -> None:
    require(row.key in _options(row) and row.experiment.is_attribution == (not row.second_id), "its key fits nothing")


def participant(row: Participant, restored: Restored) -> None:
    require(_is_order_of(row.letters, list(range(len(row.experiment.classes)))), "bad letters")
    require(all(isinstance(reply, str) for reply in row.replies.values()), "bad replies")


def trial(row: Trial, restored: Restored) -> None:
    require(row.participant.experiment_id == row.stimulus.experiment_id, "it spans two experiments")
    require(_is_order_of(row.options, _options(row.stimulus)), "bad options")
    require(row.chosen is None or (row.chosen in row.options and row.milliseconds is not None), "bad answer")

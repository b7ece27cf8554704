"""A participant's way through an experiment. Callers pass on only what is returned here, and never a key."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from drawings.models import Drawing
from experiments import places
from experiments.models import Experiment, Participant, Stimulus, Trial
from experiments.pools import lots
from limner.errors import InputError
from studies.accounts import digest

Stage = Participant.Stage
AHEAD = 2
"""The trials whose images a participant can fetch: the current one, and the next."""
LONGEST_RESPONSE = 2**31 - 1


class OutOfTurnError(Exception):
    """An answer to any trial but the current one."""


def participant_with(experiment: Experiment, secret: str, *, preview: bool) -> Participant | None:
    return experiment.participants.filter(digest=digest(secret), preview=preview).first()


def trial_pools(experiment: Experiment) -> list[list[Stimulus]]:
    """A pool for each class, or one of all the items. Empty unless a whole sitting can be drawn from them today."""
    pools, studied = defaultdict(list), set()
    for stimulus in experiment.stimuli.showable():
        if stimulus.reference:
            studied.add(stimulus.key)
        else:
            pools[stimulus.key if experiment.is_attribution else 0].append(stimulus)
    count = len(experiment.classes) or 1
    enough = len(pools) == count and min(map(len, pools.values())) >= experiment.trials // count
    return list(pools.values()) if enough and len(studied) == len(experiment.classes) else []


@transaction.atomic
def start(experiment: Experiment, secret: str, *, preview: bool = False) -> Participant | None:
    """Enrol someone who has consented, once however often they ask. None if there is no place for them."""
    # Locked, so that those who start together are counted one by one.
    experiment = get_object_or_404(Experiment.objects.select_for_update(), pk=experiment.pk)
    if known := experiment.participants.filter(digest=digest(secret)).first():
        return known
    pools = trial_pools(experiment)
    if not pools or not (preview or (experiment.open and places.make_room(experiment))):
        return None
    if preview:
        experiment.participants.filter(preview=True, day__lt=timezone.localdate() - timedelta(days=1)).delete()
    stimuli = [stimulus for pool in pools for stimulus in lots.sample(pool, experiment.trials // len(pools))]
    lots.shuffle(stimuli)
    letters = _shuffled(len(experiment.classes))
    stage = Stage.QUESTIONS if experiment.questions else Stage.BRIEFING
    participant = experiment.participants.create(
        digest=digest(secret),
        preview=preview,
        stage=stage,
        letters=letters,
        place_until=timezone.now() + places.TIME_TO_BEGIN,
    )
    Trial.objects.bulk_create(
        Trial(participant=participant, number=n, stimulus=each, options=letters or _shuffled(len(each.drawing_ids)))
        for n, each in enumerate(stimuli, 1)
    )
    return participant


def _shuffled(count: int) -> list[int]:
    return lots.sample(range(count), count)


def reply(participant: Participant, replies: list[str]) -> None:
    """One for each question. Whatever is not among its options counts as no reply, and is not kept."""
    pairs = zip(participant.experiment.questions, replies, strict=True)
    kept = {question["label"]: text for question, text in pairs if text in question["options"]}
    Participant.objects.filter(pk=participant.pk, stage=Stage.QUESTIONS).update(replies=kept, stage=Stage.BRIEFING)


def gallery(participant: Participant) -> list[list[Drawing]]:
    """The reference images of each of their letters. They are put away when the trials begin."""
    if participant.stage != Stage.BRIEFING:
        return []
    references = participant.experiment.stimuli.showable().filter(reference=True).select_related("first")
    return [[stimulus.first for stimulus in references if stimulus.key == key] for key in participant.letters]


def begin_trials(participant: Participant) -> None:
    Participant.objects.filter(pk=participant.pk, stage=Stage.BRIEFING).update(stage=Stage.TRIALS)


def trials_left(participant: Participant) -> list[Trial]:
    """Those that may no longer be shown are dropped for good, and the sitting ends when none is left."""
    if participant.stage != Stage.TRIALS:
        return []
    unanswered = participant.trials.filter(chosen=None)
    showable = set(Stimulus.objects.filter(trials__in=unanswered).showable().values_list("id", flat=True))
    trials = list(unanswered.all())
    if withheld := [trial.pk for trial in trials if trial.stimulus_id not in showable]:
        unanswered.filter(pk__in=withheld).delete()
    if len(withheld) == len(trials):
        participant.stage = Stage.END
        Participant.objects.filter(pk=participant.pk).update(stage=Stage.END)
    return [trial for trial in trials if trial.pk not in withheld]


def shown_in(trial: Trial) -> list[Drawing]:
    """In the order on the screen. Nothing, if one of them has just been withheld."""
    stimulus = Stimulus.objects.showable().with_drawings().filter(pk=trial.stimulus_id).first()
    if not stimulus:
        return []
    return [stimulus.drawings[place] for place in trial.options] if stimulus.second else [stimulus.first]


def trial_drawing(participant: Participant, number: int, place: int) -> Drawing:
    for trial in trials_left(participant)[:AHEAD]:
        if trial.number == number and place < len(drawings := shown_in(trial)):
            return drawings[place]
    raise Http404


def answer(participant: Participant, number: int, place: int, milliseconds: int) -> None:
    """`place` counts the options on the screen from 0. The first answer stands."""
    left = trials_left(participant)
    if not left or left[0].number != number:
        raise OutOfTurnError
    if not 0 <= place < len(left[0].options) or milliseconds < 0:
        raise InputError("That is not one of the options, with its response time.")
    if participant.place_until:
        Participant.objects.filter(pk=participant.pk).update(place_until=None)
    values = {"chosen": left[0].options[place], "milliseconds": min(milliseconds, LONGEST_RESPONSE)}
    if not Trial.objects.filter(pk=left[0].pk, chosen=None).update(**values):
        raise OutOfTurnError


def score(participant: Participant) -> dict[str, float]:
    """For the end only."""
    answers = list(participant.trials.values_list("options", flat=True))
    right = participant.trials.filter(chosen=F("stimulus__key")).count()
    return {"right": right, "answers": len(answers), "by_chance": sum(1 / len(options) for options in answers)}

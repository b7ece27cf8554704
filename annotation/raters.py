"""Who made an annotation: a member, or a name from an imported file."""

from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Rater
from limner.errors import InputError
from studies.models import Study

MAX_NAME = 180


def rater_for(study: Study, user: User) -> Rater:
    """A member never inherits the work of an imported rater, or of a deleted account, with the same name."""
    if rater := study.raters.filter(user=user).first():
        return rater
    with transaction.atomic():
        taken = set(study.raters.values_list("name", flat=True))
        names = (user.username if number == 1 else f"{user.username} ({number})" for number in count(1))
        name = next(name for name in names if name not in taken)
        return study.raters.get_or_create(user=user, defaults={"name": name})[0]


def rater_named(study: Study, name: str) -> Rater:
    """The rater with no account who goes by this name. Their work never mixes with that of a member called the same."""
    name = name.strip()
    if not name or len(name) > MAX_NAME or "\0" in name:
        raise InputError(f"A rater needs a name of 1 to {MAX_NAME} characters.", "rater")
    if study.raters.filter(name=name, user__isnull=False).exists():
        name += " (imported)"
    return study.raters.get_or_create(name=name, user=None)[0]

"""Creating studies, and letting people in and out of them."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from limner.errors import InputError
from studies.access import Access
from studies.accounts import digest, new_secret
from studies.models import Invitation, Member, Role, Study
from studies.signals import study_created

INVITATION_LIFETIME = timedelta(days=7)


@transaction.atomic
def create_study(slug: str, name: str, lead: User | None, *, synthetic: bool = False) -> Study:
    study = save_study(Study(slug=slug, name=name, synthetic=synthetic))
    if lead:
        Member.objects.create(study=study, user=lead, role=Role.LEAD)
    study_created.send(Study, study=study)
    return study


def free_slug(name: str) -> str:
    stem = slugify(name)[:40] or "study"
    slug, number = stem, 1
    while Study.objects.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    return slug


def save_study(study: Study) -> Study:
    try:
        study.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InputError(messages[0], field) from error
    if study.middle_from_months >= study.old_from_months:
        raise InputError("The old group must start after the middle group.", "old_from_months")
    study.save()
    return study


@transaction.atomic
def set_role(access: Access, user: User, role: str) -> Member:
    if role != Role.LEAD:
        _refuse_to_lose_last_lead(access.study, user)
    member, _ = Member.objects.update_or_create(study=access.study, user=user, defaults={"role": role})
    access.log("role", f"{user.username} is now {role}")
    return member


@transaction.atomic
def remove_member(access: Access, user: User) -> None:
    _refuse_to_lose_last_lead(access.study, user)
    access.study.members.filter(user=user).delete()
    access.log("role", f"{user.username} was removed")


def _refuse_to_lose_last_lead(study: Study, user: User) -> None:
    leads = study.members.select_for_update().filter(role=Role.LEAD)
    if list(leads.values_list("user_id", flat=True)) == [user.pk]:
        raise InputError("A study needs a lead. Make someone else a lead first.", "role")


def invite(access: Access, role: str) -> str:
    """The secret of a link that works once."""
    secret = new_secret()
    access.study.invitations.create(role=role, digest=digest(secret), expires=timezone.now() + INVITATION_LIFETIME)
    access.log("role", f"An invitation as {role} was made")
    return secret


def revoke_invitations(access: Access) -> None:
    access.study.invitations.all().delete()
    access.log("role", "The open invitations were revoked")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires__gt=timezone.now())


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """A member keeps their role and leaves the link unused: a lead may open it only to check it."""
    if invitation.study.members.filter(user=user).exists() or user.is_superuser:
        return
    used, _ = open_invitations().filter(pk=invitation.pk).delete()
    if not used:
        raise InputError("This invitation has been used or has expired. Ask the study's lead for a new one.")
    set_role(Access(invitation.study, user), user, invitation.role)

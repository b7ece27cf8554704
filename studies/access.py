"""Who is asking, in which study and in what role."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404

from studies.models import LogEntry, Member, Role, Study

LEADS = (Role.LEAD,)
ANNOTATORS = (Role.LEAD, Role.ANNOTATOR)
READERS = (Role.LEAD, Role.VIEWER)
MEMBERS = (Role.LEAD, Role.ANNOTATOR, Role.VIEWER)


@dataclass(frozen=True)
class Access:
    study: Study
    user: User | None
    """None for a command or a job, which acts as a lead."""
    role: str = Role.LEAD

    @property
    def is_lead(self) -> bool:
        return self.role in LEADS

    @property
    def can_annotate(self) -> bool:
        return self.role in ANNOTATORS

    @property
    def can_read_results(self) -> bool:
        return self.role in READERS

    def log(self, action: str, detail: str) -> None:
        actor = self.user.username if self.user else ""
        LogEntry.objects.create(study=self.study, actor=actor, action=action, detail=detail)


def access_to(slug: str, user: User, roles: tuple[Role, ...] = MEMBERS) -> Access:
    """Outsiders get a 404, so that they cannot tell which studies exist."""
    access = None
    if user.is_superuser:
        if study := Study.objects.filter(slug=slug).first():
            access = Access(study, user)
    elif member := Member.objects.select_related("study").filter(study__slug=slug, user=user).first():
        access = Access(member.study, user, member.role)
    if access is None:
        raise Http404("No such study.")
    if access.role not in roles:
        raise PermissionDenied(f"This is for the study's {' and '.join(f'{role}s' for role in roles)}.")
    return access

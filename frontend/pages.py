"""What every page shares: the check of the visitor's role, the navigation and the look of forms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path

from limner.errors import InputError
from studies.access import LEADS, Access, access_to
from studies.models import Role


def study_page(route: str, view: Callable[..., HttpResponseBase], name: str, roles: tuple[Role, ...]) -> URLPattern:
    """A page below `studies/{slug}/` that these roles may read, and only leads may post to.

    The view is called with the request and the visitor's access.
    """

    @wraps(view)
    def checked(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        access = access_to(slug, signed_in_user(request), roles if request.method in ("GET", "HEAD") else LEADS)
        request.META["limner.access"] = access
        return view(request, access, **arguments)

    return path(f"studies/<slug:slug>/{route}", checked, name=name)


def signed_in_user(request: HttpRequest) -> User:
    return cast(User, request.user)


def is_local(request: HttpRequest) -> bool:
    """Whether a link that is built for this request would work only on the server's own computer."""
    return not settings.LIMNER_URL and request.get_host().startswith(("127.0.0.1", "localhost", "[::1]"))


def study_context(request: HttpRequest) -> dict[str, Any]:
    """`section` is the part of the address after the study's name. It picks the current tab."""
    access: Access | None = request.META.get("limner.access")
    return {"access": access, "study": access.study, "section": request.path.split("/")[3]} if access else {}


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Show what a service function refuses beside the field that caused it."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"

"""The list of studies, and each study's members and settings."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from frontend.pages import errors_into, is_local, signed_in_user, study_page
from limner.errors import InputError
from studies import membership
from studies.access import LEADS, Access
from studies.accounts import user_named
from studies.deletion import delete_study
from studies.models import Role, Study

ROLE_MEANINGS = {
    Role.ANNOTATOR: "marks drawings, and sees no variables, file names or results",
    Role.VIEWER: "sees drawings and results, but no file names",
    Role.LEAD: "does everything",
}


class NewStudyForm(forms.Form):
    name = forms.CharField(label="Name of the study", max_length=200)


class MemberForm(forms.Form):
    user = forms.CharField(max_length=150, required=False)
    role = forms.ChoiceField(choices=[(role.value, role.label) for role in ROLE_MEANINGS])


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["name", "middle_from_months", "old_from_months"]
        help_texts = {
            "middle_from_months": "Children are grouped as young, middle or old. 114 months is 9½ years.",
            "old_from_months": "Ages given in whole years need whole-year boundaries, such as 120 and 156.",
        }


def studies(request: HttpRequest) -> HttpResponse:
    user, form = signed_in_user(request), NewStudyForm(request.POST or None)
    if form.is_valid():
        with errors_into(form):
            name = form.cleaned_data["name"]
            return redirect("dashboard", membership.create_study(membership.free_slug(name), name, user).slug)
    visible = Study.objects.visible_to(user).annotate(size=Count("drawings", filter=Q(drawings__is_back=False)))
    return render(request, "studies/list.html", {"form": form, "studies": visible.order_by("name")})


def members(request: HttpRequest, access: Access) -> HttpResponse:
    form, secret, role = MemberForm(request.POST or None), None, None
    if form.is_valid():
        role, name, action = form.cleaned_data["role"], form.cleaned_data["user"], request.POST.get("action")
        try:
            if action == "invite":
                secret = request.build_absolute_uri(reverse("invitation", args=[membership.invite(access, role)]))
            elif action == "revoke":
                membership.revoke_invitations(access)
                messages.success(request, "The unused links no longer work.")
            elif action == "remove":
                membership.remove_member(access, get_object_or_404(access.study.members, user__username=name).user)
                messages.success(request, f"{name} was removed.")
            else:
                membership.set_role(access, user_named(name), role)
                messages.success(request, f"{name} is now {role}.")
        except InputError as error:
            messages.error(request, str(error))
        if not secret:
            stepped_down = name == request.user.get_username() and not signed_in_user(request).is_superuser
            return redirect("studies") if stepped_down else redirect("members", access.study.slug)
    context = {
        "members": access.study.members.select_related("user"),
        "invitations": membership.open_invitations().filter(study=access.study).count(),
        "roles": ROLE_MEANINGS.items(),
        "secret": secret,
        "invited": role,
        "local": is_local(request),
    }
    return render(request, "studies/members.html", context)


def study_settings(request: HttpRequest, access: Access) -> HttpResponse:
    if "confirm" in request.POST:
        try:
            delete_study(access.study, request.POST["confirm"].strip())
        except InputError as error:
            messages.error(request, str(error))
            return redirect("settings", access.study.slug)
        messages.success(request, f"{access.study.name} was deleted.")
        return redirect("studies")
    # A copy, so that a refused name does not show in the page's header.
    form = SettingsForm(request.POST or None, instance=Study.objects.get(pk=access.study.pk))
    if form.is_valid():
        with errors_into(form):
            membership.save_study(form.instance)
            messages.success(request, "Saved.")
            return redirect("settings", access.study.slug)
    return render(request, "studies/settings.html", {"form": form})


urlpatterns = [
    path("", studies, name="studies"),
    study_page("members/", members, "members", LEADS),
    study_page("settings/", study_settings, "settings", LEADS),
]

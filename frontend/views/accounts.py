"""Signing in, the one-time links that make an account, and one's own password and tokens."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse, reverse_lazy
from django.utils.crypto import constant_time_compare
from django.utils.http import urlsafe_base64_encode

from frontend.pages import errors_into, signed_in_user
from limner.errors import InputError
from studies import accounts, membership

BACKEND = "django.contrib.auth.backends.ModelBackend"
FORM_PAGE = "accounts/form.html"
SIGN_IN_PAGE = {
    "heading": "Sign in",
    "action": "Sign in",
    "hint": "Forgot your password? Whoever runs Limner can make you a link with “limner user reset NAME”. "
    "No account? Ask your study's lead for an invitation.",
}
PASSWORD_PAGE = {
    "template_name": FORM_PAGE,
    "success_url": reverse_lazy("studies"),
    "success_message": "Your new password is saved.",
    "extra_context": {"heading": "Choose a password", "action": "Save the password"},
}


class SignUpForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        help_texts = {"username": "No spaces. It is shown beside your work."}


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)


def password_link(user: User) -> str:
    """The path of a link that sets this user's password. It stops working once the password changes."""
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[user_id, default_token_generator.make_token(user)])


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent.html", status=404)


def _sign_up(request: HttpRequest, admit: Callable[[User], str], page: dict[str, Any]) -> HttpResponse:
    """`admit` uses up the link for the new user and says where to go. If it raises, no account is made."""
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        with errors_into(form):
            with transaction.atomic():
                user.save()
                destination = admit(user)
            login(request, user, BACKEND)
            return redirect(destination)
    return render(request, FORM_PAGE, {"form": form, "action": "Create the account", **page})


@login_not_required
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    expected = accounts.first_account_secret()
    if not expected or not constant_time_compare(secret, expected):
        return _spent(request)

    def admit(user: User) -> str:
        if User.objects.count() > 1:
            raise InputError("Someone has just made the first account with this link.")
        User.objects.update(is_superuser=True)
        return reverse("studies")

    introduction = "Make the first account. It leads every study on this server, and can invite the others."
    return _sign_up(request, admit, {"heading": "Welcome to Limner", "introduction": introduction})


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = membership.open_invitations().filter(digest=accounts.digest(secret)).first()
    if found is None:
        return _spent(request)

    def admit(user: User) -> str:
        membership.accept(found, user)
        return reverse("dashboard", args=[found.study.slug])

    page = {"heading": f"Join {found.study.name}", "introduction": f"You are invited as {found.role}."}
    if not request.user.is_authenticated:
        page["introduction"] += " Choose a username and a password for your account."
        return _sign_up(request, admit, {**page, "offer_sign_in": True})
    if request.method != "POST":
        return render(request, FORM_PAGE, {**page, "action": f"Join as {request.user}"})
    try:
        return redirect(admit(signed_in_user(request)))
    except InputError:
        return _spent(request)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    pass


class SetPassword(SuccessMessageMixin, views.PasswordResetConfirmView):
    post_reset_login = True
    post_reset_login_backend = BACKEND

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        return super().render_to_response(context, **kwargs) if context["validlink"] else _spent(self.request)


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if request.POST.get("revoke", "").isdecimal():
        user.api_tokens.filter(pk=request.POST["revoke"]).delete()
        return redirect("account")
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        _, secret = accounts.create_token(user, form.cleaned_data["name"])
        form = TokenForm()
    return render(request, "accounts/account.html", {"form": form, "secret": secret, "tokens": user.api_tokens.all()})


urlpatterns = [
    path("sign-in/", views.LoginView.as_view(template_name=FORM_PAGE, extra_context=SIGN_IN_PAGE), name="sign-in"),
    path("sign-out/", views.LogoutView.as_view(), name="sign-out"),
    path("welcome/<secret>/", first_account, name="first-account"),
    path("join/<secret>/", invitation, name="invitation"),
    path("password/<uidb64>/<token>/", SetPassword.as_view(**PASSWORD_PAGE), name="set-password"),
    path("account/", account, name="account"),
    path("account/password/", ChangePassword.as_view(**PASSWORD_PAGE), name="change-password"),
]

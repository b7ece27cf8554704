"""Accounts, one-time links, members and tokens."""

import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from frontend.views.accounts import password_link
from project import uploads
from studies.accounts import add_user, create_token, first_account_secret, set_active
from studies.models import ApiToken, Invitation

PASSWORD = "crayon-on-paper"
MEMBERS = "/api/v1/studies/gods/members/"


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_the_first_account_link_works_once_and_makes_an_admin(db):
    link = f"/welcome/{first_account_secret()}/"
    assert sign_up("/welcome/guess/", "intruder").status_code == 404
    assert sign_up(link, "first").status_code == 302
    assert sign_up(link, "second").status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_a_password_link_works_once(db, client):
    user = add_user("new")
    assert not user.has_usable_password()
    link = password_link(user)
    form = client.get(link).url
    assert client.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD}).url == "/"
    assert client.get("/").status_code == 200
    assert Client().get(link).status_code == 404


def test_a_password_can_be_changed(db, client):
    client.force_login(User.objects.create_user("someone", password=PASSWORD))
    new = {"new_password1": "pencil-on-card", "new_password2": "pencil-on-card"}
    assert client.post("/account/password/", {"old_password": "wrong", **new}).status_code == 200
    assert client.post("/account/password/", {"old_password": PASSWORD, **new}).status_code == 302
    assert User.objects.get().check_password("pencil-on-card")


def test_guessing_locks_one_name_and_not_the_lab(db, client):
    for name in ("target", "colleague"):
        User.objects.create_user(name, password=PASSWORD)
    for _ in range(10):
        client.post("/sign-in/", {"username": "target", "password": "guess"})
    assert client.post("/sign-in/", {"username": "target", "password": PASSWORD}).status_code == 429
    assert client.post("/sign-in/", {"username": "colleague", "password": PASSWORD}).status_code == 302


def test_an_invitation_admits_one_person_in_its_role(study, lead):
    link = lead.post("/api/v1/studies/gods/invitations/", {"role": "viewer"}).json()["link"]
    assert lead.post(link).status_code == 302  # a lead who tries the link neither spends it nor steps down
    assert sign_up(link, "guest").status_code == 302
    assert sign_up(link, "gatecrasher").status_code == 404
    assert dict(study.members.values_list("user__username", "role")) == {"lead": "lead", "guest": "viewer"}


def test_an_invitation_expires(lead):
    link = lead.post("/api/v1/studies/gods/invitations/", {"role": "viewer"}).json()["link"]
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert sign_up(link, "late").status_code == 404


def test_an_open_invitation_needs_its_own_secret_and_can_be_revoked(lead, outsider):
    link = lead.post("/api/v1/studies/gods/invitations/", {"role": "viewer"}).json()["link"]
    assert [Client().get(address).status_code for address in (link, "/join/guess/")] == [200, 404]
    assert outsider.get("/api/v1/studies/other/invitations/").json()["count"] == 0
    lead.delete("/api/v1/studies/gods/invitations/")
    assert sign_up(link, "late").status_code == 404


def test_roles_change_and_are_logged_but_the_last_lead_stays(study, lead, viewer):
    assert "needs a lead" in lead.post(MEMBERS, {"user": "lead", "role": "viewer"}).json()["role"][0]
    assert lead.delete(f"{MEMBERS}lead/").status_code == 400
    assert "no user called" in lead.post(MEMBERS, {"user": "nobody", "role": "viewer"}).json()["user"][0]
    assert lead.post(MEMBERS, {"user": "viewer", "role": "annotator"}).status_code == 201
    assert lead.delete(f"{MEMBERS}viewer/").status_code == 204
    assert viewer.get("/api/v1/studies/gods/").status_code == 404
    assert [entry.detail for entry in study.log.all()] == ["viewer was removed", "viewer is now annotator"]


def test_a_token_is_shown_once_stored_hashed_and_revoked(lead, viewer, client):
    page = lead.post("/account/", {"name": "R script"}).content.decode()
    secret = re.search(r"<code data-secret>(\w+)<", page)[1]
    token = ApiToken.objects.get()
    assert secret not in repr(vars(token)) + lead.get("/account/").content.decode()

    def status():
        return client.get("/api/v1/studies/", headers={"Authorization": f"Token {secret}"}).status_code

    assert [list(each.get("/account/").context["tokens"]) for each in (lead, viewer)] == [[token], []]
    viewer.post("/account/", {"revoke": token.pk})
    assert status() == 200
    User.objects.update(is_active=False)
    assert status() == 401
    User.objects.update(is_active=True)
    lead.post("/account/", {"revoke": token.pk})
    assert status() == 401


def test_whoever_creates_a_study_leads_it_and_others_do_not_see_it(viewer, outsider):
    assert viewer.post("/api/v1/studies/", {"slug": "houses", "name": "Houses"}).status_code == 201
    assert viewer.get("/api/v1/studies/houses/members/").json()["results"] == [{"user": "viewer", "role": "lead"}]
    assert viewer.post("/api/v1/studies/", {"slug": "houses", "name": "Again"}).status_code == 400
    assert [study["slug"] for study in outsider.get("/api/v1/studies/").json()["results"]] == ["other"]


def test_a_token_under_another_scheme_is_told_the_right_header(lead):
    refused = Client().get("/api/v1/studies/", headers={"Authorization": f"Bearer {create_token(lead.user, 'R')[1]}"})
    assert (refused.status_code, "Authorization: Token" in refused.json()["detail"]) == (401, True)


def test_age_groups_must_be_in_order(lead):
    assert lead.patch("/api/v1/studies/gods/", {"middle_from_months": 160}).status_code == 400
    assert lead.patch("/api/v1/studies/gods/", {"middle_from_months": 120}).json()["middle_from_months"] == 120


def test_a_closed_account_loses_its_session_its_tokens_and_its_links_even_when_reopened(lead):
    _, secret = create_token(lead.user, "Script")
    link = password_link(lead.user)
    set_active(lead.user, False)
    set_active(lead.user, True)
    assert lead.get("/api/v1/studies/").status_code == 401
    assert Client().get("/api/v1/studies/", headers={"Authorization": f"Token {secret}"}).status_code == 401
    assert Client().get(link).status_code == 404


def test_a_closed_accounts_old_session_cannot_fill_the_disk(lead, monkeypatch):
    monkeypatch.setattr(uploads, "close_old_connections", lambda: None)
    headers = {"COOKIE": lead.cookies.output(attrs=[], header="", sep=";")}
    assert uploads._has_an_account(headers)
    set_active(lead.user, False)
    assert not uploads._has_an_account(headers)

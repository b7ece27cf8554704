"""Accounts, and the secrets that open them. There is never a default password."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac

from limner.errors import InputError
from studies.models import ApiToken


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    """What the database keeps of a secret. They are random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def first_account_secret() -> str | None:
    """The secret of the link that makes the first account, until there is one."""
    return None if User.objects.exists() else salted_hmac("first-account", "", algorithm="sha256").hexdigest()[:40]


def add_user(name: str, *, admin: bool = False) -> User:
    user = User(username=User.normalize_username(name), is_superuser=admin)
    user.set_unusable_password()
    if User.objects.filter(username__iexact=user.username).exists():
        raise InputError(f"There is already a user called “{name}”.", "user")
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(error.messages[0], "user") from error
    user.save()
    return user


def user_named(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(name)).first():
        return user
    raise InputError(f"There is no user called “{name}”.", "user")


def set_active(user: User, active: bool) -> None:
    """Closing an account ends its sessions, links and tokens for good. Its work and its name stay."""
    if not active:
        user.set_unusable_password()
        user.api_tokens.all().delete()
    user.is_active = active
    user.save()


def token_with(secret: str) -> ApiToken | None:
    return ApiToken.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()


def create_token(user: User, name: str) -> tuple[ApiToken, str]:
    """The token and its secret, which cannot be shown again."""
    secret = new_secret()
    return ApiToken.objects.create(user=user, name=name, digest=digest(secret)), secret

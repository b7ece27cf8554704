from django.contrib.auth.models import User
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from studies.accounts import token_with
from studies.models import ApiToken


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, checked against a hash."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = token_with(key)
        if token is None:
            raise AuthenticationFailed("This token is wrong or has been revoked.")
        return token.user, token

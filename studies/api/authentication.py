from django.contrib.auth.models import User
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from studies.accounts import digest
from studies.models import ApiToken


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, checked against a hash."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is wrong or has been revoked.")
        return token.user, token

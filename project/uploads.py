"""Waitress writes a whole request to disk before Django sees it. Only someone with an account may make it do so."""

import json
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections
from django.http import parse_cookie
from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from studies.accounts import token_with

ANYONE_MAY_SEND = 2**19  # Waitress keeps this much in memory.


class GuardedRequest(HTTPRequestParser):
    """A stranger's large body is read and thrown away. Cut short, its sender would not be shown the answer."""

    error: Error | None
    _admitted = False

    def received(self, data: bytes) -> int:
        if self.body_rcv is not None and not self._admitted and self.body_bytes_received + len(data) >= ANYONE_MAY_SEND:
            if not self.error and _has_an_account(self.headers):
                self._admitted = True
            else:
                self.error = _SignInFirst("")
                self.body_rcv.buf = OverflowableBuffer(ANYONE_MAY_SEND)
        return super().received(data)


class _SignInFirst(Error):
    code, reason = 401, "Unauthorized"

    def to_response(self, ident: Any = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": "Sign in again, or send a valid token, to upload this."}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json"), ("WWW-Authenticate", "Token")], body


def _has_an_account(headers: dict[str, str]) -> bool:
    """Only reads, since every connection waits meanwhile. Django checks the request properly afterwards."""
    close_old_connections()
    if (words := headers.get("AUTHORIZATION", "").split()) and token_with(words[-1]):
        return True
    session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    return SESSION_KEY in session and User.objects.filter(pk=session[SESSION_KEY], is_active=True).exists()

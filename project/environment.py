"""Reading environment variables. A wrong one stops Limner at once, with a message that names it."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ

from limner.errors import InputError


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or not int(value):
        raise InputError(f"{name} must be a whole number above 0, in digits alone, not “{value}”.")
    return int(value)


def switch(name: str, default: bool = False) -> bool:
    return environ.Env.parse_value(text(name, str(default)), bool)


def public_address() -> str:
    value = text("LIMNER_URL").rstrip("/").lower()
    parts = urlsplit(value)
    if value and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise InputError(f"LIMNER_URL must look like https://limner.example.org, with no path, not “{value}”.")
    return value


def time_zone() -> str:
    value = text("LIMNER_TIME_ZONE", "UTC")
    try:
        return ZoneInfo(value).key
    except KeyError, ValueError, OSError:
        raise InputError(f"LIMNER_TIME_ZONE must be a name such as Europe/Zurich, not “{value}”.") from None


def broker() -> str:
    # Like the database's address, it may hold a password, so it is never quoted.
    value = text("REDIS_URL")
    if value and not value.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("REDIS_URL must look like redis://localhost:6379/0.")
    return value


def database() -> dict[str, Any] | None:
    if not (value := text("DATABASE_URL")):
        return None
    if value.startswith(("postgres://", "postgresql://")):
        _needs("psycopg", "postgres", "DATABASE_URL")
    elif not value.startswith("sqlite://"):
        raise InputError("DATABASE_URL must look like postgres://user:password@host/name.")
    try:
        return environ.Env.db_url_config(value)
    except ValueError:
        raise InputError("DATABASE_URL cannot be read. In a password, write / as %2F, # as %23 and ? as %3F.") from None


def bucket() -> str:
    if value := text("LIMNER_S3_BUCKET"):
        _needs("storages", "s3", "LIMNER_S3_BUCKET")
    return value


def _needs(module: str, extra: str, name: str) -> None:
    if not find_spec(module):
        raise InputError(f'{name} needs the {extra} extra: pip install "/path/to/limner[{extra}]"')

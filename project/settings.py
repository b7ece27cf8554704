"""Settings. Each environment variable has a default that is safe on a laptop: see docs/reference/settings.md."""

import os
import zlib
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.utils.csp import CSP

from project import environment
from project.data_folder import open_data_folder, secret_key

SOURCE = Path(__file__).resolve().parent.parent

LIMNER_DATA = open_data_folder()
LIMNER_URL = environment.public_address()
LIMNER_JOBS = environment.number("LIMNER_JOBS", min(os.cpu_count() or 1, 8))
LIMNER_MAX_MEGAPIXELS = environment.number("LIMNER_MAX_MEGAPIXELS", 200)
LIMNER_MAX_IMAGE_BYTES = environment.number("LIMNER_MAX_IMAGE_BYTES", 10**9)
LIMNER_MAX_TABLE_ROWS = environment.number("LIMNER_MAX_TABLE_ROWS", 500_000)
LIMNER_MAX_MARKS = environment.number("LIMNER_MAX_MARKS", 5_000)
LIMNER_MAX_ARCHIVE_BYTES = environment.number("LIMNER_MAX_ARCHIVE_BYTES", 20 * 10**9)
LIMNER_MAX_ARCHIVE_FILES = environment.number("LIMNER_MAX_ARCHIVE_FILES", 200_000)
LIMNER_IMAGE_SECONDS = environment.number("LIMNER_IMAGE_SECONDS", 120)
LIMNER_JOB_SECONDS = environment.number("LIMNER_JOB_SECONDS", 3600)
LIMNER_LOST_JOB_SECONDS = environment.number("LIMNER_LOST_JOB_SECONDS", 30)
REDIS_URL = environment.broker()

DEBUG = environment.switch("LIMNER_DEBUG")
SECRET_KEY = environment.text("LIMNER_SECRET_KEY") or secret_key(LIMNER_DATA)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if LIMNER_URL:
    ALLOWED_HOSTS.append(urlsplit(LIMNER_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [LIMNER_URL]
if LIMNER_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
SESSION_COOKIE_NAME = "limner_session"
CSRF_COOKIE_NAME = "limner_csrf"

INSTALLED_APPS = [
    "project",
    "frontend",
    "exchange",
    "experiments",
    "learning",
    "analysis",
    "annotation",
    "drawings",
    "studies",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "project.middleware.private_responses",
    "project.middleware.addresses_without_nul",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
# Plotly needs inline styles and data: or blob: images. Nothing may reach another host.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
ROOT_URLCONF = "project.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.pages.study_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]
FORM_RENDERER = "frontend.pages.FormRenderer"
LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = environment.time_zone()

DATABASES: dict[str, dict[str, Any]] = {
    "default": environment.database()
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": LIMNER_DATA / "limner.sqlite3"}
}
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Without all three, writers that meet fail with "database is locked" instead of taking turns.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "timeout": 60,
        "transaction_mode": "IMMEDIATE",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = LIMNER_DATA / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "project.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := environment.bucket():
    # The address and the keys come from the AWS_… variables. Files reach browsers only through Limner.
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": bucket, "max_memory_size": 2**25},
    }
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 10**6

# The address of the static files changes whenever one of them does, so browsers may keep them for good.
_plotly = Path(str(getattr(find_spec("plotly"), "origin", ""))).parent / "package_data"
_static_files = [*sorted((SOURCE / "frontend" / "static").rglob("*")), _plotly / "plotly.min.js"]
STATIC_URL = f"/static/{zlib.crc32(repr([path.stat().st_mtime_ns for path in _static_files]).encode()):08x}/"
STATICFILES_DIRS = [("plotly", _plotly)]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0 if DEBUG else 365 * 24 * 3600

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "studies"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# A lab shares one address, so a lock-out holds one name at one address, and not for long.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "studies.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "rest_framework.parsers.JSONParser",
        "studies.api.bodies.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["studies.api.conventions.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "studies.api.conventions.IgnoreAcceptHeader",
    "DEFAULT_PAGINATION_CLASS": "studies.api.conventions.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "studies.api.conventions.handle_exception",
    # NaN must reach the validators, which can name the field that holds it.
    "STRICT_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Limner API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"ItemKind": "annotation.models.Item.Kind", "RunKind": "analysis.kinds.KINDS"},
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "studies.api.schema.add_common_errors",
        "studies.api.schema.prefer_json",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
# A request never waits for a broker that is down: its job is in the table, where the sweeper finds it.
_impatient = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}
CELERY_BROKER_TRANSPORT_OPTIONS = _impatient if REDIS_URL else {"polling_interval": 0.02}
CELERY_TASK_ACKS_LATE = bool(REDIS_URL)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# In memory there is one worker, and a prefetch limit would only make it pause between tasks.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if REDIS_URL else 0

_full_logs = environment.switch("LIMNER_FULL_LOGS", DEBUG)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if _full_logs else "project.logs.PrivateFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

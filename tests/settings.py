"""The product's own settings, on a scratch data folder that the tests' child processes share."""

import atexit
import os
import shutil
import tempfile

from tests.services import new_database

if "LIMNER_TEST_DATA" not in os.environ:
    os.environ["LIMNER_TEST_DATA"] = tempfile.mkdtemp(prefix="limner-tests-")
    atexit.register(shutil.rmtree, os.environ["LIMNER_TEST_DATA"], ignore_errors=True)
    os.environ["DATABASE_URL"] = new_database()
os.environ["LIMNER_DATA"] = os.environ["LIMNER_TEST_DATA"]
os.environ["LIMNER_JOBS"] = "2"
# The tests start hundreds of processes, and without bytecode each would compile Limner again.
for name in ("REDIS_URL", "LIMNER_URL", "LIMNER_S3_BUCKET", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(name, None)

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

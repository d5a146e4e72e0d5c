"""The real settings, with a throw-away data folder. TEST_DATABASE_URL moves the tests to PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["GRADER_HOME"] = tempfile.mkdtemp(prefix="grader-tests-")
atexit.register(shutil.rmtree, os.environ["GRADER_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
# Two test processes share the cores, and torch's threads spin badly when they have to wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
for variable in ("REDIS_URL", "GRADER_URL", "GRADER_API_KEY"):
    os.environ.pop(variable, None)

from grader.settings import *  # noqa: E402, F403
from grader.settings import DATABASES, GRADER_HOME  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, as in real use: threads cannot share an in-memory database's locks.
    DATABASES["default"]["TEST"] = {"NAME": str(GRADER_HOME / "test.sqlite3")}
# The live server starts a thread for each request, and a kept connection would outlive it.
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

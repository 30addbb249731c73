"""The real settings, in a scratch data folder and deaf to the developer's own environment.

TEST_DATABASE_URL and TEST_REDIS_URL run the suite on PostgreSQL and Redis.
"""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name.startswith(("PLUGIN_", "SEARCHYARD_")) or _name in ("DEBUG", "ALLOWED_HOSTS"):
        del os.environ[_name]

_data_dir = tempfile.mkdtemp(prefix="searchyard-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
# Each parallel test process has two Redis databases: one for itself and one for the servers it starts.
_process = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_redis = os.environ.get("TEST_REDIS_URL")
SERVERS_REDIS_URL = f"{_redis}/{_process * 2 + 1}" if _redis else ""
os.environ.update(
    SEARCHYARD_ENV_FILE=os.devnull,
    SEARCHYARD_DATA_DIR=_data_dir,
    SEARCHYARD_ENCRYPTION_KEYS="dGVzdHMtb25seS10ZXN0cy1vbmx5LXRlc3RzLW9ubHk=",
    SECRET_KEY="tests-only-" * 6,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL=f"{_redis}/{_process * 2}" if _redis else "",
)

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because searches run on several threads.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data_dir}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

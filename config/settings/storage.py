"""The data folder, the database, the shared state and the secrets that go with them."""

import base64
import secrets
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from config import environment as env

# No message quotes a URL, since it may hold a password.
_ESCAPING = "Percent-encode any / ? or # in its password."


def _postgresql(url: str) -> dict[str, Any]:
    with suppress(ValueError):
        database: dict[str, Any] = environ.Env.db_url_config(url)
        if "@" not in database["NAME"]:
            pool = {"min_size": 1, "max_size": env.whole("SEARCHYARD_DATABASE_CONNECTIONS", 8), "timeout": 10}
            options = database.get("OPTIONS", {}) | {"pool": pool}
            return database | {"CONN_HEALTH_CHECKS": True, "OPTIONS": options}
    raise ImproperlyConfigured(f"DATABASE_URL must read postgres://user:password@host:port/name. {_ESCAPING}")


def _sqlite(file: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": env.private_file(file),
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }


def _database(url: str) -> dict[str, Any]:
    if not url:
        return _sqlite(DATA_DIR / "searchyard.sqlite3")
    if url.startswith(("postgres://", "postgresql://")):
        return _postgresql(url)
    if url.startswith("sqlite:///") and (name := environ.Env.db_url_config(url)["NAME"]) != ":memory:":
        return _sqlite(Path(name))
    raise ImproperlyConfigured(
        "DATABASE_URL must start with postgres://, or be sqlite:/// and a file's path."
    )


def _is_redis_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("redis", "rediss", "unix") and parts.port != 0
    except ValueError:
        return False


def _new_encryption_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


DATA_DIR = env.data_dir()
STATE_FILE = DATA_DIR / "state.sqlite3"
DATABASES = {"default": _database(env.text("DATABASE_URL"))}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = env.text("REDIS_URL")
SECRET_KEY = env.text("SECRET_KEY")
_keys = env.text("SEARCHYARD_ENCRYPTION_KEYS")

_outside_database = DATABASES["default"]["ENGINE"] == "django.db.backends.postgresql"
if (_outside_database and not find_spec("psycopg_pool")) or (REDIS_URL and not find_spec("redis")):
    raise ImproperlyConfigured('PostgreSQL and Redis need the extra "cluster": pip install ".[cluster]".')
if REDIS_URL and not _is_redis_url(REDIS_URL):
    raise ImproperlyConfigured(f"REDIS_URL must be a redis://, rediss:// or unix:// URL. {_ESCAPING}")
if _outside_database and not (SECRET_KEY and _keys):
    raise ImproperlyConfigured(
        "With an outside database, set SECRET_KEY and SEARCHYARD_ENCRYPTION_KEYS, to the same values on "
        "every node. Generated ones would differ from node to node and be lost with the data folder."
    )

SECRET_KEY = SECRET_KEY or env.generated_secret(DATA_DIR / "secret_key", lambda: secrets.token_urlsafe(50))
_keys = _keys or env.generated_secret(DATA_DIR / "encryption_key", _new_encryption_key)
# Fernet takes only the URL-safe alphabet, and `openssl rand -base64` prints the ordinary one.
ENCRYPTION_KEYS = env.split(_keys.replace("+", "-").replace("/", "_"))

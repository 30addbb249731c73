"""Limits, storage, secrets and the application's parts."""

import base64
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from config import environment as env

env.read_env_file()

BASE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = env.data_dir()

DEBUG = bool(env.flag("DEBUG"))
ALLOWED_HOSTS = env.words("ALLOWED_HOSTS") or ["localhost", "127.0.0.1", "[::1]"]

SEARCHES_PER_MINUTE = env.whole("SEARCHYARD_SEARCHES_PER_MINUTE", 600)
TRUSTED_PROXIES = env.whole("SEARCHYARD_TRUSTED_PROXIES", 0, minimum=0)
METRICS_TOKEN = env.text("SEARCHYARD_METRICS_TOKEN")
CACHE_BYTES = env.whole("SEARCHYARD_CACHE_MB", 128) * 2**20
USAGE_RETENTION_DAYS = env.whole("SEARCHYARD_USAGE_RETENTION_DAYS", 90)
MAX_IN_FLIGHT = env.whole("SEARCHYARD_MAX_IN_FLIGHT", 1500)

# Data

REDIS_URL = env.text("REDIS_URL")
STATE_FILE = DATA_DIR / "state.sqlite3"

_database: dict[str, Any] = environ.Env.db_url_config(env.text("DATABASE_URL", "sqlite://:memory:"))
if not env.text("DATABASE_URL"):
    _database["NAME"] = env.private_file(DATA_DIR / "searchyard.sqlite3")
_outside_database = _database.get("ENGINE") == "django.db.backends.postgresql"
if _outside_database:
    _database["CONN_HEALTH_CHECKS"] = True
    _database.setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": env.whole("SEARCHYARD_DATABASE_CONNECTIONS", 8),
        "timeout": 10,
    }
elif _database.get("ENGINE") == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://.")
if (_outside_database and not find_spec("psycopg_pool")) or (REDIS_URL and not find_spec("redis")):
    raise ImproperlyConfigured('PostgreSQL and Redis need the extra "cluster": pip install ".[cluster]".')
if REDIS_URL and not REDIS_URL.startswith(("redis://", "rediss://", "unix://")):
    raise ImproperlyConfigured("REDIS_URL must start with redis://, rediss:// or unix://.")
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Secrets

SECRET_KEY = env.text("SECRET_KEY")
ENCRYPTION_KEYS = env.words("SEARCHYARD_ENCRYPTION_KEYS")
if _outside_database and not (SECRET_KEY and ENCRYPTION_KEYS):
    raise ImproperlyConfigured(
        "With an outside database, set SECRET_KEY and SEARCHYARD_ENCRYPTION_KEYS, to the same values on "
        "every node. Generated ones would differ from node to node and be lost with the data folder."
    )
SECRET_KEY = SECRET_KEY or env.generated_secret(DATA_DIR / "secret_key", lambda: secrets.token_urlsafe(50))
ENCRYPTION_KEYS = ENCRYPTION_KEYS or env.generated_secret(
    DATA_DIR / "encryption_key", lambda: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
).split(",")

# The application

INSTALLED_APPS = [
    "search",
    "search.discovery",
    "search.doors.admin.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "auditlog",
    "axes",
    "django_tasks_db",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "search.doors.middleware.trust_proxies",
    "search.doors.middleware.log_requests",
    "search.doors.middleware.shed_load",
    "django.middleware.security.SecurityMiddleware",
    "search.signals.remember_request",
    "search.doors.middleware.serve_api",
    # The rest is for browsers: the API has no cookies, sessions or pages.
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "search.doors.pages.middleware.PagesMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "config.urls"
API_URLCONF = "config.api_urls"
WSGI_APPLICATION = "config.wsgi.application"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "search.logs.JSONFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "search": {"level": env.text("SEARCHYARD_LOG_LEVEL", "INFO").upper()},
        "django": {"level": "ERROR"},
        # These two quote what was typed as a user name, and vendors' URLs.
        "axes": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},
    },
}

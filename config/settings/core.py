"""Limits, the application's parts and its log."""

from pathlib import Path

from config import environment as env

BASE_DIR = Path(__file__).resolve().parents[2]

DEBUG = bool(env.flag("DEBUG"))
ALLOWED_HOSTS = env.split(env.text("ALLOWED_HOSTS")) or ["localhost", "127.0.0.1", "[::1]"]

SEARCHES_PER_MINUTE = env.whole("SEARCHYARD_SEARCHES_PER_MINUTE", 600)
TRUSTED_PROXIES = env.whole("SEARCHYARD_TRUSTED_PROXIES", 0, minimum=0)
METRICS_TOKEN = env.text("SEARCHYARD_METRICS_TOKEN")
CACHE_BYTES = env.whole("SEARCHYARD_CACHE_MB", 128) * 2**20
USAGE_RETENTION_DAYS = env.whole("SEARCHYARD_USAGE_RETENTION_DAYS", 90)
MAX_IN_FLIGHT = env.whole("SEARCHYARD_MAX_IN_FLIGHT", 1500)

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
    "search.audit.remember_request",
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
        "search": {
            "level": env.choice(
                "SEARCHYARD_LOG_LEVEL", "INFO", ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
            )
        },
        "django": {"level": "ERROR"},
        # These two quote what was typed as a user name, and vendors' URLs.
        "axes": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},
    },
}

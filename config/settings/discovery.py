"""Discovery runs."""

from django.core.exceptions import ImproperlyConfigured

from config import environment as env
from providers.hosts import host_of_url

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

RUNS_PER_USER = env.whole("SEARCHYARD_RUNS_PER_USER", 3)
RUNS_PER_WORKER = env.whole("SEARCHYARD_RUNS_PER_WORKER", 4)
RUN_RETENTION_DAYS = env.whole("SEARCHYARD_RUN_RETENTION_DAYS", 7, minimum=0)
RUN_LEASE_SECONDS = env.whole("SEARCHYARD_RUN_LEASE_SECONDS", 30)
RUN_TURN_SECONDS = env.whole("SEARCHYARD_RUN_TURN_SECONDS", 15)

LLM_BASE_URL = env.text("SEARCHYARD_LLM_BASE_URL").rstrip("/").removesuffix("/chat/completions")
LLM_API_KEY = env.text("SEARCHYARD_LLM_API_KEY")
LLM_MODEL = env.text("SEARCHYARD_LLM_MODEL")
LLM_TIMEOUT_SECONDS = env.whole("SEARCHYARD_LLM_TIMEOUT_SECONDS", 300)
LLM_CONCURRENCY = env.whole("SEARCHYARD_LLM_CONCURRENCY", 2)
LLM_CALLS_PER_DAY = env.whole("SEARCHYARD_LLM_CALLS_PER_DAY", 2000)

if LLM_BASE_URL and not host_of_url(LLM_BASE_URL):
    raise ImproperlyConfigured("SEARCHYARD_LLM_BASE_URL must be a URL such as http://localhost:11434/v1.")
if not (LLM_API_KEY.isascii() and LLM_API_KEY.isprintable()):
    raise ImproperlyConfigured("SEARCHYARD_LLM_API_KEY has a character that no API key has.")

"""The first user, and what `serve` says when it is ready."""

import os
import secrets
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http.request import split_domain_port, validate_host

from config.environment import private_file
from search.cascade.scope import site_scope
from search.models import ApiKey
from search.server import database

_PASSWORD_VARIABLE = "SEARCHYARD_ADMIN_PASSWORD"


@dataclass(frozen=True)
class FirstUser:
    password: str  # As it may be shown: itself, or where to find it
    key: str  # As a shell would read it between double quotes


def create_first_user(*, on_terminal: bool) -> FirstUser | None:
    """Output that is no terminal ends up in logs, so there the secrets go to files."""
    with database.alone(), transaction.atomic():
        if User.objects.exists():
            return None
        given = os.environ.get(_PASSWORD_VARIABLE, "").strip()
        password = given or secrets.token_urlsafe(15)
        _, key = ApiKey.issue(User.objects.create_superuser("admin", password=password), "First key")
        if given:
            password = f"as in {_PASSWORD_VARIABLE}"
        if on_terminal:
            return FirstUser(password, key)
        return FirstUser(
            password if given else f"in {_keep('admin_password', password)}",
            f"$(cat {shlex.quote(str(_keep('api_key', key)))})",
        )


def greeting(url: str, first_user: FirstUser | None) -> str:
    lines = [f"Searchyard is at {url}/"]
    host, _ = split_domain_port(urlsplit(url).netloc)
    if not validate_host(host, settings.ALLOWED_HOSTS):
        lines.append(f"Requests for {host} are refused until ALLOWED_HOSTS lists it.")
    if first_user:
        lines.append(f"Sign in as admin. Password: {first_user.password}")
    if usable := site_scope().usable:
        names = [s.provider.name + (" (keyless trial)" if s.provider.is_trial else "") for s in usable]
        lines.append(f"Providers, in order: {', '.join(names)}")
    else:
        lines.append(
            f"No provider is set up for everyone yet. Add a key at {url}/admin/, "
            "or start again with a variable such as PLUGIN_BRAVE_API_KEY."
        )
    if first_user:
        lines += [
            "Try a search:",
            f'  curl {url}/api/search -H "Authorization: Bearer {first_user.key}"'
            """ -H "Content-Type: application/json" -d '{"query": "open-source search engines"}'""",
        ]
    else:
        lines.append(f"Make an API key at {url}/settings/, or with the command `apikey USERNAME`.")
    return "\n".join(lines)


def _keep(name: str, secret: str) -> Path:
    path = private_file(settings.DATA_DIR / name)
    path.write_text(secret + "\n")
    return path

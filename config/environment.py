"""Reads the environment and `.env`, and keeps the data folder with its generated secrets."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import dotenv
import platformdirs
from django.core.exceptions import ImproperlyConfigured

BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)


def read_env_file() -> None:
    """Variables that are already set win over the file.

    Not django-environ's reader, which takes a comment for part of a value and logs the lines that it
    cannot read, keys and all.
    """
    named = text("SEARCHYARD_ENV_FILE")
    path = Path(named or ".env").expanduser()
    if not named and not path.is_file():
        return
    try:
        with path.open(encoding="utf-8-sig") as file:
            dotenv.load_dotenv(stream=file, interpolate=False)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot read {path} (see SEARCHYARD_ENV_FILE): {error.strerror}."
        ) from None
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def split(entries: str) -> list[str]:
    return entries.replace(",", " ").split()


def choice(name: str, default: str, choices: Sequence[str]) -> str:
    value = text(name, default).upper()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of: {', '.join(choices)}.")
    return value


def flag(name: str) -> bool | None:
    value = text(name).lower()
    if value and value not in BOOLEANS:
        raise ImproperlyConfigured(f"{name} must be true or false.")
    return BOOLEANS.get(value)


def whole(name: str, default: int, minimum: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < minimum:
        raise ImproperlyConfigured(f"{name} must be a whole number, {minimum} or more.")
    return int(value)


def data_dir() -> Path:
    folder = Path(text("SEARCHYARD_DATA_DIR", platformdirs.user_data_dir("searchyard"))).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"SEARCHYARD_DATA_DIR: cannot create {folder}: {error.strerror}."
        ) from None
    return folder.resolve()


def private_file(path: Path) -> Path:
    """SQLite gives its journals the mode of the database, so making that first covers them all."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot create {path}: {error.strerror}.") from None
    return path


def generated_secret(path: Path, generate: Callable[[], str]) -> str:
    if not path.exists():
        # Linked into place whole, so processes that start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(generate())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()

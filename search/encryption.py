"""Providers' secrets at rest."""

import json

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from search.errors import EncryptionKeyError


def cipher() -> MultiFernet:
    try:
        return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])
    except ValueError:
        raise ImproperlyConfigured(
            "SEARCHYARD_ENCRYPTION_KEYS must hold Fernet keys: 32 random bytes in base64, "
            "as `openssl rand -base64 32` prints."
        ) from None


def encrypt(secrets: dict[str, str]) -> str:
    return cipher().encrypt(json.dumps(secrets).encode()).decode() if secrets else ""


def decrypt(token: str) -> dict[str, str]:
    try:
        return dict(json.loads(cipher().decrypt(token))) if token else {}
    except InvalidToken:
        raise EncryptionKeyError(
            "The stored provider secrets were encrypted with another key. Nothing was changed. "
            "Add that key to SEARCHYARD_ENCRYPTION_KEYS."
        ) from None

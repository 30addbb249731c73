from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from search.encryption import decrypt, encrypt
from search.errors import EncryptionKeyError
from search.management.base import SearchyardCommand
from search.memory import announce_change
from search.models import CONFIG_MODELS


class Command(SearchyardCommand):
    help = (
        "Re-encrypt the stored secrets under the first of SEARCHYARD_ENCRYPTION_KEYS: all of them, or none."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--discard-unreadable", action="store_true", help="after losing a key: delete what no key opens"
        )

    @transaction.atomic
    def handle(self, *args: Any, discard_unreadable: bool, **options: Any) -> None:
        count = 0
        for model in CONFIG_MODELS:
            rows: list[Any] = list(model.objects.select_for_update().exclude(encrypted_secrets=""))
            for row in rows:
                try:
                    row.encrypted_secrets = encrypt(decrypt(row.encrypted_secrets))
                    count += 1
                except EncryptionKeyError:
                    if not discard_unreadable:
                        raise
                    row.encrypted_secrets, row.secrets_saved_at = "", {}
                    self.stdout.write(f"Discarded the key of {row}.")
            model.objects.bulk_update(rows, ["encrypted_secrets", "secrets_saved_at"], batch_size=200)
        announce_change()
        self.stdout.write(f"Re-encrypted {count} stored secret(s). The older keys can now be removed.")

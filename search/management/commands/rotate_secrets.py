from typing import Any

from django.db import transaction

from search.encryption import decrypt, encrypt
from search.management.base import SearchyardCommand
from search.models import CONFIG_MODELS


class Command(SearchyardCommand):
    help = (
        "Re-encrypt the stored secrets under the first of SEARCHYARD_ENCRYPTION_KEYS: all of them, or none."
    )

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        count = 0
        for model in CONFIG_MODELS:
            rows: list[Any] = list(model.objects.select_for_update().exclude(encrypted_secrets=""))
            for row in rows:
                row.encrypted_secrets = encrypt(decrypt(row.encrypted_secrets))
            count += model.objects.bulk_update(rows, ["encrypted_secrets"], batch_size=200)
        self.stdout.write(f"Re-encrypted {count} stored secret(s). The older keys can now be removed.")

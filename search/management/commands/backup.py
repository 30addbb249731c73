import sqlite3
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from config.environment import private_file
from search.levels import check_encryption_key
from search.management.base import SearchyardCommand


class Command(SearchyardCommand):
    help = "Copy the SQLite database and the secrets into a new folder, which is itself a data folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("This backs up SQLite. For PostgreSQL use pg_dump, and keep the secrets too.")
        if not connection.introspection.table_names():
            raise CommandError(f"There is nothing in {settings.DATA_DIR}. Is SEARCHYARD_DATA_DIR set?")
        check_encryption_key()  # This shell may lack the key that the server is given.
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"Cannot create {folder}: {error.strerror}.") from None
        with closing(sqlite3.connect(private_file(folder / "searchyard.sqlite3"))) as copy:
            connection.connection.backup(copy)
        private_file(folder / "secret_key").write_text(settings.SECRET_KEY)
        private_file(folder / "encryption_key").write_text(",".join(settings.ENCRYPTION_KEYS))
        self.stdout.write(f"Backed up to {folder}. It holds the encryption key, so keep it private.")

from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from search.levels import check_encryption_key
from search.management.base import SearchyardCommand
from search.memory import announce_change
from search.server import database

_SOURCE = "source"
_BATCH = 2000


class Command(SearchyardCommand):
    # Not dumpdata and loaddata, which stumble on usage whose user is gone and would reuse that user's id.
    help = "Copy a SQLite database, whole or not at all, into the empty PostgreSQL database of DATABASE_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database to fill.")
        _open_source(file)
        database.migrate()
        if User.objects.exists():
            raise CommandError("That PostgreSQL database already has users. Import into an empty one.")
        models = apps.get_models(include_auto_created=True)
        with transaction.atomic(), transaction.atomic(using=_SOURCE):
            tables = [model._meta.db_table for model in models]
            connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
            count = sum(map(_copy, models))
            _copy_sequences(tables)
            check_encryption_key()
            announce_change()
        self.stdout.write(f"Copied {count:,} rows.")


def _open_source(file: Path) -> None:
    if not file.is_file():
        raise CommandError(f"There is no file {file}.")
    source = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(file)}}
    connections.settings[_SOURCE] = connections.configure_settings(source)["default"]
    executor = MigrationExecutor(connections[_SOURCE])
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError(f"{file} is not from this version. Start `serve` on it once, then import it.")


def _copy(model: type[Model]) -> int:
    """In plain SQL, because the ORM would stamp each row with a new creation time."""
    fields, quote = model._meta.local_concrete_fields, connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = model._base_manager.using(_SOURCE).values_list(*(field.attname for field in fields)).iterator()
    count = 0
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            cursor.executemany(
                sql,
                [
                    [f.get_db_prep_save(v, connection) for f, v in zip(fields, row, strict=True)]
                    for row in batch
                ],
            )
            count += len(batch)
    return count


def _copy_sequences(tables: list[str]) -> None:
    with connections[_SOURCE].cursor() as source, connection.cursor() as target:
        source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")
        for table, last_id in source.fetchall():
            if table in tables:
                target.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])

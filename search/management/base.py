from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import connection

from search import works
from search.errors import SearchyardError
from search.models import UsageRecord
from search.server import database
from search.server.first_run import create_first_user


class SearchyardCommand(BaseCommand):
    """Ends with our errors' messages rather than a stack."""

    requires_system_checks = ["searchyard"]

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except SearchyardError as error:
            raise CommandError(error.message) from None

    def user_named(self, username: str | None) -> User:
        """By default the first admin. A command that comes before the first `serve` does its set-up."""
        if UsageRecord._meta.db_table not in connection.introspection.table_names():
            database.migrate()
        if first := create_first_user(on_terminal=self.stderr.isatty()):
            self.stderr.write(f"Created the user admin. Password: {first.password}", str)
        admins = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
        user = works.find_user(username) if username else admins.first()
        if user is None or not user.is_active:
            raise CommandError(
                f"There is no active user named {username}." if username else "Pass --user NAME."
            )
        return user

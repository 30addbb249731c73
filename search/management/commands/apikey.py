from argparse import ArgumentParser
from typing import Any

from search.keys import issue_key
from search.management.base import SearchyardCommand


class Command(SearchyardCommand):
    help = "Print a new API key, alone on the last line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--work", metavar="UUID", help="bind the key to this work")
        parser.add_argument("--name", default="Command line", help="what the key is listed as")

    def handle(self, *args: Any, username: str, work: str | None, name: str, **options: Any) -> None:
        self.stdout.write(issue_key(self.user_named(username), {"name": name, "workId": work})[1])

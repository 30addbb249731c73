import re
from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

import msgspec

from search.errors import SearchyardError
from search.facade import Gateway
from search.management.base import SearchyardCommand
from search.options import OptionsBody
from search.replies import SearchReply
from search.validation import Flag, ListOf, Whole

_ARGUMENT_KINDS: dict[type, dict[str, Any]] = {
    Flag: {"action": BooleanOptionalAction},
    Whole: {"type": int, "metavar": "N"},
    ListOf: {"action": "extend", "type": lambda text: text.replace(",", " ").split(), "metavar": "HOST,HOST"},
}


class Command(SearchyardCommand):
    help = "Run one search."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="+")
        parser.add_argument("--user", metavar="NAME", help="whose settings to use; default: the first admin")
        parser.add_argument("--json", action="store_true", help="print the reply as the API gives it")
        for name, field in OptionsBody().fields.items():
            flag = "--" + re.sub("(?=[A-Z])", "-", name).lower()
            parser.add_argument(
                flag, dest=name, help=str(field.help_text), **_ARGUMENT_KINDS.get(type(field), {})
            )

    def handle(self, *args: Any, query: list[str], user: str | None, json: bool, **options: Any) -> None:
        body = {"query": " ".join(query)} | {name: options[name] for name in OptionsBody().get_fields()}
        try:
            reply = Gateway(self.user_named(user)).search(body)
        except SearchyardError as error:
            if json:
                self._print_json(error.reply())
            raise
        if json:
            self._print_json(reply)
        else:
            self._print(reply)

    def _print_json(self, reply: object) -> None:
        self.stdout.write(msgspec.json.format(msgspec.json.encode(reply)).decode())

    def _print(self, reply: SearchReply) -> None:
        for result in reply.results:
            lines = [f"{result.position}. {result.title}", result.url, result.snippet, result.content or ""]
            self.stdout.write("\n   ".join(filter(None, lines)) + "\n\n")
        cost = "from the cache" if reply.cached else f"for ${reply.cost_usd:g}"
        self.stdout.write(
            f"{len(reply.results)} result(s) from {reply.provider} in {reply.duration} ms, {cost}."
        )
        for warning in reply.warnings:
            self.stderr.write(f"Warning: {warning.message}")

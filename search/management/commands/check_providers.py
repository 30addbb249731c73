from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from search.cascade.resolution import Resolved
from search.errors import SearchyardError
from search.facade import Gateway
from search.management.base import SearchyardCommand
from search.routing import connection_test

_QUERY = "open-source search engines"
_HOST = "example.com"


class Command(SearchyardCommand):
    help = "Run a billed search, and an extraction where there is one, on each configured provider."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="whose settings to use; default: the first admin")

    def handle(self, *args: Any, user: str | None, **options: Any) -> None:
        gateway = Gateway(self.user_named(user))
        configured = [source for source in gateway.scope(None).providers.values() if source.configured]
        if not configured:
            raise CommandError("No provider is configured. Set a variable such as PLUGIN_BRAVE_API_KEY.")
        rows = [row for source in configured for row in _check(gateway, source)]
        for provider, check, verdict, detail in [("Provider", "Check", "Result", "Detail"), *rows]:
            self.stdout.write(f"{provider:<14}{check:<9}{verdict:<9}{detail}")
        if failures := sum(verdict == "FAILED" for _, _, verdict, _ in rows):
            raise CommandError(f"{failures} of {len(rows)} checks failed.")


def _check(gateway: Gateway, source: Resolved) -> list[tuple[str, str, str, str]]:
    if not source.enabled:
        return [(source.provider.name, "search", "skipped", "It is switched off.")]
    rows = []
    for name, check in [("search", _search), ("extract", _extract)][: len(source.provider.capabilities())]:
        connection_test.wake(source)  # A resting key would be skipped, not checked.
        try:
            verdict, detail = check(gateway, source.id)
        except SearchyardError as error:
            verdict, detail = "FAILED", error.message
        rows.append((source.provider.name, name, verdict, detail))
    return rows


def _search(gateway: Gateway, provider: str) -> tuple[str, str]:
    reply = gateway.search({"query": _QUERY, "provider": provider, "maxResults": 3, "cache": False})
    verdict = "ok" if reply.results else "FAILED"
    return verdict, f"{len(reply.results)} result(s) in {reply.duration} ms for ${reply.cost_usd:g}"


def _extract(gateway: Gateway, provider: str) -> tuple[str, str]:
    if not gateway.scope(None).rules.permits(_HOST):
        return "skipped", f"The domain rules do not permit {_HOST}."
    reply = gateway.extract({"urls": [f"https://{_HOST}/"], "provider": provider})
    if reply.failed:
        return "FAILED", reply.failed[0].message
    return "ok", f"{len(reply.results[0].content)} characters in {reply.duration} ms for ${reply.cost_usd:g}"

"""A provider's standing at one level, in words."""

import time
from dataclasses import dataclass
from functools import cached_property

from providers import Provider, RateLimit
from search.cascade.resolution import Resolved, Source
from search.cascade.scope import Scope
from search.levels import Level
from search.routing import connection_test, pacing, resting
from search.templatetags.figures import words

SOURCES = {
    Source.WORK: "From the work",
    Source.USER: "Yours",
    Source.ADMIN: "From the admin",
    Source.ENVIRONMENT: "From the environment",
    Source.DEFAULT: "Default",
}


@dataclass(frozen=True)
class Badge:
    text: str
    tone: str = ""


@dataclass(frozen=True)
class ProviderStatus:
    level: Level
    scope: Scope
    resolved: Resolved

    @property
    def provider(self) -> Provider:
        return self.resolved.provider

    @property
    def is_default(self) -> bool:
        return self.resolved.layer(self.level.source).default

    @property
    def is_active(self) -> bool:
        return bool(self.scope.usable) and self.scope.usable[0] is self.resolved

    @property
    def state(self) -> Badge:
        if self.resolved.blocked:
            return Badge("Blocked", "error")
        if self.resolved.usable:
            return Badge("Active" if self.is_active else "On", "success")
        return Badge("On, not configured", "warning") if self.resolved.enabled else Badge("Off")

    @property
    def key_origin(self) -> str:
        return SOURCES[self.resolved.key_source] if self.resolved.configured else "No"

    @property
    def lack(self) -> str:
        """What stands between it and being configured."""
        name, missing = self.provider.name, self.provider.missing_settings()
        if self.resolved.configured:
            return ""
        if self.resolved.needs_own_key:
            return f"An admin switched {name} off, so it runs only on a key of your own."
        needs_admin = self.level.source is not Source.ADMIN and any(s.admin_only for s in missing)
        labels = ", ".join(setting.label for setting in missing)
        return f"{name} still needs{', from an admin' if needs_admin else ''}: {labels}."

    @cached_property
    def health(self) -> Badge | None:
        if not self.resolved.configured:
            return None
        health = resting.health(self.resolved)
        if health is None:
            return Badge("No known fault")
        is_resting = (health.resting_until or 0) > time.time()
        return Badge(f"{'Resting' if is_resting else 'Failing'}: {words(health.outcome)}", "error")

    @cached_property
    def quota(self) -> RateLimit | None:
        return pacing.quota(self.resolved) if self.resolved.configured else None

    @property
    def test_note(self) -> str:
        price = "is free" if connection_test.is_free(self.resolved) else "costs one search"
        return f"The test saves your changes first, and {price}."


def statuses(level: Level) -> list[ProviderStatus]:
    """Those in use first, in the order in which they are asked."""
    scope = level.scope()
    unused = [resolved for resolved in scope.providers.values() if not resolved.usable]
    return [ProviderStatus(level, scope, resolved) for resolved in (*scope.usable, *unused)]

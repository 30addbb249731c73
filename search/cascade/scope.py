"""All that applies to one user in one work, read from the database once and then held in memory."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.contrib.auth.models import User

from providers.registry import registry
from search import memory, works
from search.cascade import environment
from search.cascade.resolution import Layer, Resolved, Source, in_order, resolve
from search.domains import DomainFilter
from search.models import (
    AdminProviderConfig,
    Policy,
    ProviderConfig,
    UserProviderConfig,
    Work,
    WorkProviderConfig,
)


@dataclass(frozen=True)
class Scope:
    providers: Mapping[str, Resolved]  # In registration order
    rules: DomainFilter
    failover: bool
    user_id: int | None = None
    work_id: UUID | None = None

    @cached_property
    def usable(self) -> list[Resolved]:
        """The active provider, then those that follow it."""
        return in_order([resolved for resolved in self.providers.values() if resolved.usable])

    @cached_property
    def fingerprint(self) -> bytes:
        """Differs between any two scopes that must not share a reply."""
        providers = [(resolved.setup, resolved.provider.settings["maxResults"]) for resolved in self.usable]
        parts = self.user_id, self.work_id, providers, self.rules.digests, self.failover
        return hashlib.sha256(repr(parts).encode()).digest()


def site_scope(known: memory.Memory | None = None) -> Scope:
    """The admin's and the environment's say alone."""
    return (known or memory.current()).recall("site", _load_site)


def user_scope(user: User, work_id: UUID | None = None) -> Scope:
    """Raises NotFound unless the user is a member of the work."""
    known = memory.current()
    return known.recall(("scope", user.pk, work_id), lambda: _load_user(known, user, work_id))


def work_scope(work: Work) -> Scope:
    """A work's say on top of the site's, with no user between them."""
    site = site_scope()
    layers = _layers(Source.WORK, WorkProviderConfig.objects.filter(work=work))
    return Scope(_overlaid(site.providers, layers), site.rules, site.failover, work_id=work.pk)


def _load_site() -> Scope:
    admin = _layers(Source.ADMIN, AdminProviderConfig.objects.all())
    providers = {
        id: resolve(provider, [admin.get(id, Layer(Source.ADMIN)), environment.layer(provider)])
        for id, provider in registry().items()
    }
    policy = Policy.load()
    rules = DomainFilter().narrowed(policy.allowed_domains, policy.blocked_domains)
    return Scope(providers, rules, policy.failover)


def _load_user(known: memory.Memory, user: User, work_id: UUID | None) -> Scope:
    site = site_scope(known)
    providers = _overlaid(site.providers, _layers(Source.USER, UserProviderConfig.objects.filter(user=user)))
    rules, failover = site.rules, site.failover
    if work_id:
        work = works.membership(user, work_id).work
        providers = _overlaid(providers, _layers(Source.WORK, WorkProviderConfig.objects.filter(work=work)))
        narrowed = known.recall(
            ("rules", work_id), lambda: site.rules.narrowed(work.allowed_domains, work.blocked_domains)
        )
        rules, failover = narrowed, failover and work.failover
    return Scope(providers, rules, failover, user.pk, work_id)


def _layers(source: Source, rows: Iterable[ProviderConfig]) -> dict[str, Layer]:
    return {
        row.provider: Layer(
            source, row.stored_values(), row.enabled, row.default, getattr(row, "blocked", False)
        )
        for row in rows
    }


def _overlaid(providers: Mapping[str, Resolved], nearer: Mapping[str, Layer]) -> Mapping[str, Resolved]:
    """Providers that the nearer level says nothing about stay shared with the level behind it."""
    return {
        id: resolve(type(resolved.provider), [nearer[id], *resolved.layers]) if id in nearer else resolved
        for id, resolved in providers.items()
    }

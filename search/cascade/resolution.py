"""The cascade's rules for one provider. No database here: the levels come in as layers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from providers import Provider, Setting


class Source(StrEnum):
    """Nearest first."""

    WORK = "work"
    USER = "user"
    ADMIN = "admin"
    ENVIRONMENT = "environment"
    DEFAULT = "default"

    @property
    def is_shared(self) -> bool:
        return self not in (Source.WORK, Source.USER)


@dataclass(frozen=True)
class Layer:
    """One level's say on one provider."""

    source: Source
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    enabled: bool | None = None
    default: bool = False
    blocked: bool = False


@dataclass(frozen=True)
class Resolved:
    provider: Provider = field(repr=False)
    layers: Sequence[Layer]
    sources: Mapping[str, Source]
    enabled: bool
    configured: bool
    blocked: bool
    needs_own_key: bool  # An admin switched it off, so their key is not inherited
    key_source: Source
    credential: str  # Names the key: pacing, and resting for a wrong or empty key, belong to it
    setup: str  # Names the key with all its settings: one caller's odd settings fail on their own
    shared_timeout: float  # The timeout before the caller's own settings had their say

    @property
    def id(self) -> str:
        return self.provider.id

    @property
    def usable(self) -> bool:
        return self.enabled and self.configured

    @property
    def is_withheld(self) -> bool:
        """Blocked, or on a shared key that its owner switched off."""
        shared = [layer for layer in self.layers if layer.source.is_shared]
        return self.blocked or (self.key_source.is_shared and _switch(shared) is False)

    def layer(self, source: Source) -> Layer:
        return next((layer for layer in self.layers if layer.source is source), Layer(source))


def resolve(provider_class: type[Provider], layers: Sequence[Layer]) -> Resolved:
    """`layers` run from the nearest level to the environment."""
    declared = provider_class.declared_settings().values()
    secrets = [setting.name for setting in declared if setting.secret]
    shared = [layer for layer in layers if layer.source.is_shared]
    switch = _switch(layers)
    needs_own_key = switch is True and _switch(shared) is False
    key_layers = [layer for layer in layers if not (needs_own_key and layer in shared)]
    key_layer = _nearest(secrets[0], key_layers) if secrets else None
    has_own_key = key_layer is not None and not key_layer.source.is_shared
    # The admin and the environment are one party, so the admin may describe the environment's key.
    describing_layers = layers[layers.index(key_layer) :] if key_layer and has_own_key else shared

    def layers_for(setting: Setting) -> Sequence[Layer]:
        if setting.admin_only:
            return shared
        if setting.secret:
            return key_layers
        return describing_layers if setting.describes_key else layers

    suppliers = {setting.name: _nearest(setting.name, layers_for(setting)) for setting in declared}
    provider = provider_class({name: layer.values[name] for name, layer in suppliers.items() if layer})
    configured = provider.is_available() and (has_own_key or not needs_own_key)
    blocked = any(layer.blocked for layer in layers)
    # A provider that runs without a key runs on the say of whoever set it up.
    key_layer = key_layer or next((layer for layer in shared if layer.values), None)
    timeout_layer = _nearest("timeoutSeconds", shared)
    return Resolved(
        provider=provider,
        layers=layers,
        sources={name: layer.source if layer else Source.DEFAULT for name, layer in suppliers.items()},
        enabled=not blocked and (configured if switch is None else switch),
        configured=configured,
        blocked=blocked,
        needs_own_key=needs_own_key,
        key_source=key_layer.source if key_layer else Source.DEFAULT,
        credential=_digest(provider.id, provider.base_url, [provider.settings[name] for name in secrets]),
        setup=_digest(provider.id, provider.settings | {"maxResults": None}),
        shared_timeout=timeout_layer.values["timeoutSeconds"] if timeout_layer else provider.usual_timeout(),
    )


def in_order(providers: Sequence[Resolved]) -> list[Resolved]:
    """Sort providers that come in registration order."""

    def rank(resolved: Resolved) -> tuple[bool, ...]:
        marks = (resolved.layer(source).default for source in (Source.WORK, Source.USER, Source.ADMIN))
        return resolved.provider.is_trial, *(not mark for mark in marks), not resolved.provider.is_default

    return sorted(providers, key=rank)


def _nearest(name: str, layers: Sequence[Layer]) -> Layer | None:
    return next((layer for layer in layers if name in layer.values), None)


def _switch(layers: Sequence[Layer]) -> bool | None:
    return next((layer.enabled for layer in layers if layer.enabled is not None), None)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

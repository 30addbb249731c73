"""Tells drf-spectacular what a view has declared with `operation`. Only building the schema imports this."""

from http import HTTPStatus
from inspect import getdoc
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter

from providers.registry import registry
from search import errors
from search.doors.api.permissions import SignedInWithPassword
from search.doors.openapi.operations import operation
from search.doors.openapi.replies import reply_schema
from search.doors.openapi.requests import Schema, body_schema, field_schema
from search.replies import ErrorReply

_ANYWHERE = (errors.InvalidRequest, errors.InternalError, errors.Unavailable, errors.EncryptionKeyError)
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


class Inspector(AutoSchema):
    @property
    def handler(self) -> Any:
        return getattr(self.view, getattr(self.view, "action", self.method.lower()))

    @property
    def declared(self) -> operation:
        declared: operation = self.handler.operation
        return declared

    def get_operation(self, *arguments: Any, **options: Any) -> Schema:
        described = super().get_operation(*arguments, **options) or {}
        if body := self.declared.body:
            schema = self._component(body.__name__, body_schema(body))
            content: Schema = {"schema": schema}
            if self.declared.example:
                content["example"] = self.declared.example
            described["requestBody"] = {"required": True, "content": {"application/json": content}}
        return described | {"responses": self._successes() | self._failures()}

    def get_operation_id(self) -> str:
        words = [
            word.strip("{}").replace("-", "_") for word in self.path.split("/") if word not in ("", "api")
        ]
        return "_".join([self.method.lower(), *words])

    def get_summary(self) -> str:
        return (getdoc(self.handler) or "").partition("\n")[0]

    def get_description(self) -> str:  # type: ignore[override]
        return (getdoc(self.handler) or "").partition("\n")[2].strip()

    def get_auth(self) -> list[Schema]:
        permissions = self.view.get_permissions()
        if any(isinstance(permission, SignedInWithPassword) for permission in permissions):
            return [{"token": []}]
        return [{"apiKey": []}, {"token": []}] if permissions else []

    def get_override_parameters(self) -> list[Any]:
        fields = self.declared.query().fields if self.declared.query else {}
        parameters = [
            OpenApiParameter(name, field_schema(field), description=str(field.help_text or ""))
            for name, field in fields.items()
        ]
        if "/providers/{id}" in self.path:
            parameters.append(OpenApiParameter("id", str, "path", enum=list(registry())))
        return parameters

    def get_request_serializer(self) -> None:
        return None

    def get_response_serializers(self) -> Any:
        return {}

    def _successes(self) -> Schema:
        declared = self.declared
        replies = {declared.status: declared.reply, **declared.other_replies}
        return {
            str(status): {
                "description": HTTPStatus(status).phrase,
                **self._content(reply, declared.media_type),
            }
            for status, reply in replies.items()
        }

    def _failures(self) -> Schema:
        kinds: list[type[errors.SearchyardError]] = list(_ANYWHERE)
        kinds += [errors.Unauthenticated, errors.Forbidden] if self.get_auth() else []
        kinds += [errors.NotFound] if "{" in self.path else []
        kinds += [errors.TooLarge] if self.declared.body else []
        statuses: dict[int, int] = getattr(self.view, "error_statuses", {})
        codes: dict[int, list[str]] = {}
        for kind in dict.fromkeys([*kinds, *self.declared.errors]):
            codes.setdefault(statuses.get(kind.status, kind.status), []).append(f"`{kind.code}`")
        content = self._content(getattr(self.view, "error_reply", ErrorReply), "application/json")
        return {
            str(status): {"description": ", ".join(names), **content}
            | ({"headers": _RETRY_AFTER} if status == HTTPStatus.TOO_MANY_REQUESTS else {})
            for status, names in sorted(codes.items())
        }

    def _content(self, reply: object, media_type: str) -> Schema:
        if reply is None:
            return {}
        schema, components = reply_schema(reply)
        for name, component in components.items():
            self._component(name, component)
        return {"content": {media_type: {"schema": schema}}}

    def _component(self, name: str, schema: Schema) -> Schema:
        component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name)  # type: ignore[no-untyped-call]
        self.registry.register_on_missing(component)
        if self.registry[component].schema != schema:
            raise TypeError(f"Two different types in the API are both named {name}.")
        return dict(component.ref)

"""A `Body` as JSON Schema, for the OpenAPI document and for MCP's tools."""

from typing import Any

from rest_framework import serializers

from search.validation import Body

Schema = dict[str, Any]


def body_schema(body: type[Body], *, with_nulls: bool = True) -> Schema:
    fields = body().fields
    schema: Schema = {"type": "object", "properties": {}}
    for name, field in fields.items():
        described = field_schema(field)
        if described and with_nulls and not field.required:
            described = {"anyOf": [described, {"type": "null"}]}
        if field.help_text:
            described = {"description": field.help_text, **described}
        schema["properties"][name] = described
    if required := [name for name, field in fields.items() if field.required]:
        schema["required"] = required
    if not body.ignores_unknown_fields:
        schema["additionalProperties"] = False
    return schema


def field_schema(field: Any) -> Schema:
    """A field that takes something other than its DRF base class does has a `json_schema` of its own."""
    if hasattr(field, "json_schema"):
        return dict(field.json_schema)
    match field:
        case serializers.ChoiceField():
            return {"type": "string", "enum": [str(choice) for choice in field.choices]}
        case serializers.CharField():
            return _shape("string", minLength=None if field.allow_blank else 1, maxLength=field.max_length)
        case serializers.IntegerField():
            return _shape("integer", minimum=field.min_value, maximum=field.max_value)
        case serializers.FloatField():
            return _shape("number", minimum=field.min_value, maximum=field.max_value)
        case serializers.BooleanField():
            return _shape("boolean")
        case serializers.UUIDField():
            return _shape("string", format="uuid")
        case serializers.DateTimeField():
            return _shape("string", format="date-time")
        case serializers.DateField():
            return _shape("string", format="date")
        case serializers.JSONField():
            return _shape("object")
        case serializers.ListField():
            items = field_schema(field.child)
            return _shape("array", items=items, minItems=field.min_length or None, maxItems=field.max_length)
    raise TypeError(f"{type(field).__name__} needs a json_schema.")


def _shape(kind: str, **limits: object) -> Schema:
    return {"type": kind} | {name: limit for name, limit in limits.items() if limit is not None}

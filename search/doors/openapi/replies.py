"""A reply's type as JSON Schema."""

from collections.abc import Iterator

import msgspec
from msgspec import inspect

from search.doors.openapi.requests import Schema


def reply_schema(reply: object) -> tuple[Schema, dict[str, Schema]]:
    """The schema, and the named components that it refers to."""
    (schema,), components = msgspec.json.schema_components(
        [reply], ref_template="#/components/schemas/{name}"
    )
    # msgspec describes what it would accept. A reply also has every field that has a default.
    for struct in _structs(inspect.type_info(reply), set()):
        if not struct.cls.__struct_config__.omit_defaults:
            component = components[struct.cls.__name__]
            defaulted = [name for name, field in component["properties"].items() if "default" in field]
            component["required"] = [*component.get("required", []), *defaulted]
    return schema, components


def _structs(part: object, seen: set[int]) -> Iterator[inspect.StructType]:
    if isinstance(part, inspect.Type | inspect.Field) and id(part) not in seen:
        seen.add(id(part))
        if isinstance(part, inspect.StructType):
            yield part
        part = msgspec.structs.astuple(part)
    if isinstance(part, tuple):
        for inner in part:
            yield from _structs(inner, seen)

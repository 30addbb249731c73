"""The REST API."""

from datetime import timedelta

SIMPLE_JWT = {
    "ACCESS_TOKEN_LIFETIME": timedelta(hours=1),
    "REFRESH_TOKEN_LIFETIME": timedelta(days=14),
    "CHECK_REVOKE_TOKEN": True,
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["search.doors.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["search.doors.api.permissions.SignedInWithPassword"],
    "DEFAULT_PARSER_CLASSES": ["search.doors.api.wire.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["search.doors.api.wire.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "search.doors.api.wire.AlwaysJSON",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "search.doors.openapi.inspector.Inspector",
    "EXCEPTION_HANDLER": "search.doors.api.exceptions.handle_exception",
}

API_VERSION = "1.0"

SPECTACULAR_SETTINGS = {
    "TITLE": "Searchyard",
    "VERSION": API_VERSION,
    "DESCRIPTION": (
        "One API in front of many web-search providers. Every path also answers with a trailing slash. "
        "In a request, null is the same as leaving a field out unless the field says otherwise, and "
        "choices are taken in any letter case."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/(api|compat)?",
    "TAGS": [{"name": name} for name in ("search", "extract", "auth", "keys", "providers", "works", "usage")],
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "apiKey": {"type": "http", "scheme": "bearer", "description": "An API key from /api/keys."},
            "token": {"type": "http", "scheme": "bearer", "description": "A JWT from /api/auth/token."},
        }
    },
}

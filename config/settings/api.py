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
    "EXCEPTION_HANDLER": "search.doors.api.exceptions.handle_exception",
}

"""`Authorization: Bearer` with an API key or a JWT. A warm request reads no database."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework_simplejwt.exceptions import ExpiredTokenError, TokenError
from rest_framework_simplejwt.settings import api_settings
from rest_framework_simplejwt.tokens import AccessToken, Token
from rest_framework_simplejwt.utils import get_md5_hash_password

from search import memory
from search.doors.api.permissions import signed_in
from search.errors import Unauthenticated
from search.facade import Gateway
from search.models import ApiKey


class BearerAuthentication(BaseAuthentication):
    """Leaves the API key, if that is what was sent, in `request.auth`."""

    def authenticate(self, request: HttpRequest | Request) -> tuple[User, ApiKey | None] | None:
        token = bearer_token(request)
        if not token:
            return None
        if not token.startswith(ApiKey.PREFIX):
            return user_of(read_token(AccessToken, token)), None
        digest = ApiKey.digest_of(token)
        key = memory.current().recall(("key", digest), lambda: _load_key(digest))
        if key.is_expired:
            raise Unauthenticated("This API key has expired.")
        return key.user, key


def gateway_for(request: Request, **options: Any) -> Gateway:
    return Gateway(signed_in(request), request.auth if isinstance(request.auth, ApiKey) else None, **options)


def bearer_token(request: HttpRequest | Request) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return str(token.strip()) if scheme.lower() == "bearer" else ""


def read_token(kind: type[Token], text: str) -> Token:
    try:
        return kind(text)  # type: ignore[arg-type]
    except ExpiredTokenError:
        raise Unauthenticated("This token has expired.") from None
    except TokenError:
        raise Unauthenticated(f"This is not a valid API key or {kind.token_type} token.") from None


def user_of(token: Token) -> User:
    user_id = token.get(api_settings.USER_ID_CLAIM)
    user = memory.current().recall(
        ("user", user_id), lambda: _active(User.objects.filter(pk=user_id).first())
    )
    if token.get(api_settings.REVOKE_TOKEN_CLAIM) != get_md5_hash_password(user.password):
        raise Unauthenticated("The password has changed since this token was issued.")
    return user


def _load_key(digest: str) -> ApiKey:
    key = ApiKey.objects.select_related("user").filter(digest=digest).first()
    if key is None:
        raise Unauthenticated("This API key is unknown or has been revoked.")
    _active(key.user)
    return key


def _active(user: User | None) -> User:
    if user is None or not user.is_active:
        raise Unauthenticated("This user has been deleted or deactivated.")
    return user

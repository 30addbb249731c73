from django.conf import settings
from django.contrib.auth import authenticate, user_logged_in
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet
from rest_framework_simplejwt.tokens import AccessToken, RefreshToken

from search.doors.api.authentication import read_token, user_of
from search.doors.openapi.operations import operation
from search.errors import RateLimited, Unauthenticated
from search.replies import Reply
from search.validation import Body, Text


class CredentialsBody(Body):
    username = Text(150)
    password = Text(4096, trim_whitespace=False)


class RefreshBody(Body):
    refresh = Text(4096)


class Access(Reply):
    access: str


class TokenPair(Access):
    refresh: str


class TokenViewSet(ViewSet):
    authentication_classes = ()
    permission_classes = ()

    @operation(TokenPair, body=CredentialsBody, errors=(Unauthenticated, RateLimited))
    def obtain(self, request: Request) -> Response:
        """Sign in with a password."""
        # The lockout marks Django's request, not DRF's wrapper around it.
        plain_request = request._request
        user = authenticate(plain_request, **CredentialsBody.parse(request.data))
        if getattr(plain_request, "axes_locked_out", False):
            seconds = settings.AXES_COOLOFF_TIME.total_seconds()
            message = f"Too many wrong passwords. Try again in {seconds / 60:.0f} minutes."
            raise RateLimited(message, retry_after=seconds)
        if user is None:
            raise Unauthenticated("The user name or password is wrong.")
        user_logged_in.send(type(user), request=plain_request, user=user)  # Resets the count of failures.
        refresh = RefreshToken.for_user(user)
        return Response(TokenPair(str(refresh.access_token), str(refresh)))

    @operation(Access, body=RefreshBody, errors=(Unauthenticated,))
    def refresh(self, request: Request) -> Response:
        """Get a new access token."""
        user = user_of(read_token(RefreshToken, RefreshBody.parse(request.data)["refresh"]))
        return Response(Access(str(AccessToken.for_user(user))))

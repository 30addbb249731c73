import os
from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django takes a chunked body, which has no Content-Length, for an empty one.
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ.update({"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    if "*" in environ.get("CONTENT_TYPE", ""):
        # Django crashes, before any middleware, on an encoded parameter with an unknown charset.
        environ["CONTENT_TYPE"] = environ["CONTENT_TYPE"].replace("*=", "=")
    return _django(environ, start_response)

"""One JSON object a line, carrying the request's id."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

from providers.text import printable

# What our lines leave out need not be gathered. The logging HOWTO lists these under "Optimization".
logging._srcfile = None
logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JSONFormatter(logging.Formatter):
    """Adds `extra={"fields": {...}}`. An exception gives its type and stack but never its text, which
    may quote a query or a key."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": printable(record.getMessage()),
            "requestId": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            line["exception"] = record.exc_info[0].__qualname__
            frames = traceback.walk_tb(record.exc_info[2])
            line["stack"] = [f"{f.f_code.co_filename}:{number} {f.f_code.co_name}" for f, number in frames]
        return msgspec.json.encode(line).decode()

"""How a view says what it takes and gives. This only labels the method: the schema is built on request."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from search.errors import SearchyardError
from search.validation import Body

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class operation:
    """Decorates a view's method, whose docstring is the summary.

    `reply` is a type that msgspec can describe (`Run`, `list[Run]`, `str`), or None for no content.
    `errors` adds to those that go without saying: 400, 500 and 503; 401 and 403 behind authentication;
    404 with a path parameter; 413 with a body.
    """

    reply: object
    body: type[Body] | None = None
    query: type[Body] | None = None
    status: int = 200
    media_type: str = "application/json"
    errors: tuple[type[SearchyardError], ...] = ()
    other_replies: Mapping[int, object] = field(default_factory=dict)  # By status
    example: Mapping[str, object] | None = None  # A body that works as it stands

    def __call__(self, method: Method) -> Method:
        method.__dict__["operation"] = self
        return method

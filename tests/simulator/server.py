"""The HTTP server: records a call, applies the behaviour, and lets the vendor answer."""

import asyncio
import itertools
import json
import resource
import signal
import sys
import time
from contextlib import suppress
from urllib.parse import parse_qs
from weakref import WeakKeyDictionary

from aiohttp import web

from . import wire
from .rules import RefusalError, check
from .state import COMMANDS, State
from .vendor import Exchange, Reply, Route
from .vendors import VENDORS

FAULT_MESSAGES = {
    "down": "The service is unavailable.",
    "bad_key": "Invalid API key.",
    "out_of_credit": "This account has run out of searches.",
    "rate_limited": "Too many requests.",
    "rejected": "This query cannot be served.",
}
NO_ROUTE = Route("unknown", lambda _exchange: Reply("No such method and path.", 404))
# By the first part of the path, which for Jina's reader is not the vendor's id.
PREFIXES = {route.split("/")[1]: vendor for vendor in VENDORS.values() for route in vendor.routes}


def read_params(request, body, route):
    """The parameters of a call, or None for a body that should be a JSON object and is not."""
    if request.method == "GET" or route.form:
        fields = parse_qs(f"{request.rel_url.raw_query_string}&{body.decode(errors='replace')}", True)
        return {name: values if values[1:] else values[0] for name, values in fields.items()}
    with suppress(ValueError):
        params = json.loads(body)
        if isinstance(params, dict) and request.content_type == "application/json":
            return params
    return None


def answer(vendor, route, exchange, fault, readable):
    try:
        if fault in FAULT_MESSAGES:
            raise RefusalError(fault, FAULT_MESSAGES[fault])
        if not exchange.key and not vendor.keyless(exchange):
            raise RefusalError("no_key", "No API key was sent.")
        if exchange.key and not exchange.key.startswith("sim-"):
            raise RefusalError("bad_key", FAULT_MESSAGES["bad_key"])
        if not readable:
            raise RefusalError("malformed", "The body must be a JSON object, sent as JSON.")
        if route.schema is not None:
            check(exchange.params, route.schema, route.required)
        reply = route.handle(exchange)
    except RefusalError as refusal:
        return vendor.refuse(exchange, refusal)
    return reply if isinstance(reply, Reply) else Reply(reply)


def render(reply, headers):
    is_text = isinstance(reply.body, str)
    content_type = "text/plain; charset=utf-8" if is_text else "application/json"
    return web.Response(
        body=(reply.body if is_text else json.dumps(reply.body)).encode(errors="replace"),
        status=reply.status,
        headers={"Content-Type": content_type, **headers, **reply.headers},
    )


class Dispatcher:
    def __init__(self):
        self.state = State()
        self.serials = itertools.count(1)
        self.connections = WeakKeyDictionary()

    async def __call__(self, request):
        body = await request.content.read()
        prefix, _, rest = request.path[1:].partition("/")
        if prefix == "_control":
            return self.control(rest, body)
        if not (vendor := PREFIXES.get(prefix)):
            return web.Response(status=404, text=f"Paths start with one of: {', '.join(PREFIXES)}")
        route = vendor.routes.get(f"{request.method} /{prefix}/{rest}", NO_ROUTE)
        transport = request.transport
        self.state.held.add(transport)
        try:
            return await self.simulate(request, vendor, route, read_params(request, body, route))
        finally:
            self.state.held.discard(transport)

    def control(self, name, body):
        try:
            return web.json_response(COMMANDS[name](self.state, **json.loads(body)))
        except (KeyError, TypeError, ValueError) as error:
            return web.Response(status=400, text=f"{name}: {error}")

    async def simulate(self, request, vendor, route, params):
        exchange, call = self.arrive(request, vendor, route, params or {})
        if route is NO_ROUTE:
            call["status"] = 404
            return render(route.handle(exchange), {})
        behaviour = exchange.behaviour
        fault, delay = behaviour.next_call(exchange.kind, exchange.key)
        # Worked out on arrival, so that rate-limit headers describe the moment of the call.
        reply = answer(vendor, route, exchange, fault, readable=params is not None)
        headers = vendor.headers(exchange, reply.status)
        if fault == "rate_limited" and behaviour.retry_after is not None:
            headers["Retry-After"] = str(behaviour.retry_after)
        if wait := delay + (behaviour.stall_seconds if fault == "stall" else 0):
            await asyncio.sleep(wait)
        if fault in wire.FAULTS:
            return await wire.FAULTS[fault](request, call)
        call["status"] = reply.status
        return render(reply, headers)

    def arrive(self, request, vendor, route, params):
        serial = next(self.serials)
        key = vendor.key(request.headers, params)
        facts = {
            "vendor": vendor.id,
            "kind": route.kind(params) if callable(route.kind) else route.kind,
            "key": key,
            "params": params,
            "headers": request.headers,
        }
        connection = self.connections.setdefault(request.transport, serial)
        call = self.state.record(**facts, status=None, at=time.time(), connection=connection)
        behaviour = self.state.behaviour(vendor.id, key)
        return Exchange(**facts, serial=serial, behaviour=behaviour, corpus=self.state.corpus), call


def serve(port, until_eof):
    """Print the URL, then serve until a signal comes or, if asked, standard input closes."""
    with suppress(ValueError, OSError):  # The usual 1,024 files are too few for a benchmark.
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 65536), hard_limit))
    asyncio.run(_serve(port, until_eof))


async def _serve(port, until_eof):
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    handler = web.Server(Dispatcher(), handler_cancellation=True, access_log=None, max_line_size=65536)
    listener = await loop.create_server(handler, "127.0.0.1", port, backlog=4096)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if until_eof:
        loop.add_reader(sys.stdin, stop.set)
    print(f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}", flush=True)
    await stop.wait()
    listener.close()

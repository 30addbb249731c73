"""Faults below any vendor's format. All but `garbage` last until the connection closes."""

import asyncio

from aiohttp import web

SECONDS_PER_BYTE = 0.1
STATUS_LINE = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"


async def drop(request, _call):
    request.transport.close()
    await asyncio.Future()  # The server cancels a handler whose connection has closed.


async def garbage(_request, call):
    call["status"] = 200
    return web.Response(text="<html><h1>Back soon</h1></html>", content_type="text/html")


async def trickle(request, call):
    call["status"] = 200
    await _drip(request, STATUS_LINE + b'Connection: close\r\n\r\n{"padding": "')


async def trickle_headers(request, _call):
    await _drip(request, STATUS_LINE + b"X-Padding: ")


async def huge(request, call):
    call["status"] = 200
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    try:
        await response.write(b'{"padding": "')
        while True:
            await response.write(b"x" * 65536)
            await asyncio.sleep(0)  # A fast reader must not starve the other connections.
    except ConnectionError:
        return response


async def _drip(request, opening):
    transport = request.transport
    transport.write(opening)
    while True:
        await asyncio.sleep(SECONDS_PER_BYTE)
        transport.write(b"x")


FAULTS = {fault.__name__: fault for fault in (drop, garbage, trickle, trickle_headers, huge)}

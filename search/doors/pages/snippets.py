"""Requests written out, ready to paste."""

import json
import shlex
from typing import Any

from django.http import HttpRequest

_EXAMPLE = {"query": "how do heat pumps work"}


def curl(request: HttpRequest, body: dict[str, Any], key: str = "$SEARCHYARD_KEY") -> str:
    return " \\\n  ".join(
        [
            f"curl {shlex.quote(request.build_absolute_uri('/api/search'))}",
            f'-H "Authorization: Bearer {key}"',
            '-H "Content-Type: application/json"',
            f"-d {shlex.quote(json.dumps(body, ensure_ascii=False))}",
        ]
    )


def for_new_key(request: HttpRequest, key: str) -> dict[str, str]:
    headers = {"Authorization": f"Bearer {key}"}
    python = (
        "import requests\n\n"
        "reply = requests.post(\n"
        f"    {json.dumps(request.build_absolute_uri('/api/search'))},\n"
        f"    headers={json.dumps(headers)},\n"
        f"    json={json.dumps(_EXAMPLE)},\n"
        "    timeout=60,\n"
        ")\n"
        "print(reply.json())"
    )
    server = {"type": "http", "url": request.build_absolute_uri("/mcp"), "headers": headers}
    return {
        "curl": curl(request, _EXAMPLE, key),
        "Python": python,
        "MCP client": json.dumps({"mcpServers": {"searchyard": server}}, indent=2),
    }

"""An OpenAI-compatible chat endpoint. It understands nothing: a test scripts each reply."""

from ..rules import TEXT, Rule, forbid, integer, list_of, number, object_of, one_of
from ..vendor import Reply, Route, Vendor

COMPLETION = {
    "model": TEXT,
    "messages": list_of(object_of(role=one_of("system user assistant"), content=TEXT), least=1),
    "temperature": number(0, 2),
    "max_tokens": integer(1),
    "response_format": object_of(
        type=one_of("text json_object json_schema"),
        json_schema=Rule("a name and a schema", lambda value: {"name", "schema"} <= set(value)),
    ),
}


def complete(call):
    asked = call.params["messages"][-1]["content"]
    script = next((script for script in reversed(call.corpus.chat) if script["when"] in asked), None)
    forbid(script is None, "messages", "no reply is scripted for this")
    for name in script["refusing"]:
        forbid(name in call.params, name, "is not supported with this model")
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": script["reply"]},
        "finish_reason": "stop",
    }
    return {"id": call.id, "object": "chat.completion", "model": call.params["model"], "choices": [choice]}


def error(call, status, code, refusal):
    message = f"{refusal.message} (key {call.key})"  # Some gateways echo the key.
    return Reply({"error": {"message": message, "type": code, "param": refusal.field, "code": code}}, status)


VENDOR = Vendor(
    "chat",
    routes={"POST /chat/v1/chat/completions": Route("chat", complete, COMPLETION, ("model", "messages"))},
    refusals={
        "invalid": (400, "invalid_request_error"),
        "bad_key": (401, "invalid_api_key"),
        "out_of_credit": (429, "insufficient_quota"),
        "rate_limited": (429, "rate_limit_exceeded"),
        "down": (503, "server_error"),
    },
    error=error,
    settings={"BASE_URL": "{url}/chat/v1", "API_KEY": "sim-chat-0123456789", "MODEL": "scripted"},
)

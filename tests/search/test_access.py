"""Every route against every kind of caller. A route that is missing here fails the first test."""

import json
import re
from contextlib import nullcontext
from typing import NamedTuple

import pytest
from auditlog.models import LogEntry
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from rest_framework_simplejwt.tokens import AccessToken, RefreshToken

from benchmarks.seed import seed
from search.models import (
    AdminProviderConfig,
    ApiKey,
    Budget,
    UsageRecord,
    UserProviderConfig,
    WorkProviderConfig,
)
from tests.search.support import Api

# The API key is the manager's. The others are signed in, by cookie and by token alike.
CALLERS = ("anonymous", "key", "member", "manager", "outsider", "staff", "admin")
IN = "sign in"  # A redirect to a sign-in page
OK = "ok"  # The row's own status for success

ANYONE = (OK, OK, OK, OK, OK, OK, OK)
KEY_OR_USER = (401, OK, OK, OK, OK, OK, OK)
KEY_OR_MEMBER = (401, OK, OK, OK, 404, 404, 404)
API_USER = (401, 403, OK, OK, OK, OK, OK)
API_OWNER = (401, 403, 404, OK, 404, 404, 404)
API_MEMBER = (401, 403, OK, OK, 404, 404, 404)
API_MANAGER = (401, 403, 403, OK, 404, 404, 404)
API_ADMIN = (401, 403, 403, 403, 403, 403, OK)
USER = (IN, IN, OK, OK, OK, OK, OK)
OWNER = (IN, IN, 404, OK, 404, 404, 404)
MEMBER = (IN, IN, OK, OK, 404, 404, 404)
MANAGER = (IN, IN, 403, OK, 404, 404, 404)
STAFF = (IN, IN, IN, IN, IN, OK, OK)
ADMIN = (IN, IN, IN, IN, IN, 403, OK)
NOBODY = (IN, IN, IN, IN, IN, 403, 403)


class Row(NamedTuple):
    """`<name>` in a route or a body stands for a value from the fixture `names`."""

    method: str
    route: str
    expected: tuple
    success: object = 200
    body: dict | None = None
    query: str = ""
    calls_provider: bool = False


def calling(route, expected, body=None):
    return Row("POST", route, expected, 200, body, calls_provider=True)


def provider_rows(prefix, read, write):
    return [
        Row("GET", f"{prefix}providers", read),
        Row("GET", f"{prefix}providers/<provider>", read),
        Row("PATCH", f"{prefix}providers/<provider>", write, body={"default": True}),
        calling(f"{prefix}providers/<provider>/test", write),
    ]


def model_rows(model, name, *, add=ADMIN, delete=ADMIN, change=ADMIN, saved=200):
    """The admin site's routes for one model. An empty POST redraws a form, or confirms nothing."""
    one = f"admin/{model}/<{name}>/"
    return [
        Row("GET", f"admin/{model}/", ADMIN),
        *(Row(method, f"admin/{model}/add/", add) for method in ("GET", "POST")),
        Row("GET", one, STAFF, 302),
        Row("GET", f"{one}history/", ADMIN),
        Row("GET", f"{one}change/", ADMIN),
        Row("POST", f"{one}change/", change, saved),
        Row("GET", f"{one}delete/", delete),
        Row("POST", f"{one}delete/", delete, 302, {"post": "yes"}),
    ]


QUERY, URLS = {"query": "compost"}, {"urls": ["https://example.com/"]}
IN_WORK = {"workId": "<work>"}
API = [
    Row("GET", "healthz", ANYONE),
    Row("GET", "readyz", ANYONE),
    Row("GET", "metrics", API_ADMIN),
    Row("GET", "metrics/", API_ADMIN),
    *(Row("GET", f"api/{page}", ANYONE) for page in ("schema", "schema/", "docs", "docs/")),
    Row("POST", "api/auth/token", ANYONE, body={"username": "owner", "password": Api.PASSWORD}),
    Row("POST", "api/auth/token/refresh", ANYONE, body={"refresh": "<refresh>"}),
    calling("api/search", KEY_OR_USER, QUERY),
    calling("api/search", KEY_OR_MEMBER, QUERY | IN_WORK),
    calling("api/search/batch", KEY_OR_USER, {"queries": ["compost"]}),
    calling("api/search/batch", KEY_OR_MEMBER, {"queries": ["compost"]} | IN_WORK),
    calling("api/extract", KEY_OR_USER, URLS),
    calling("api/extract", KEY_OR_MEMBER, URLS | IN_WORK),
    Row("GET", "api/search/check-availability", KEY_OR_USER),
    Row("GET", "api/search/check-availability", KEY_OR_MEMBER, query="workId=<work>"),
    calling("mcp", KEY_OR_USER, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    calling("compat/tavily/search", KEY_OR_USER, QUERY),
    calling("compat/tavily/extract", KEY_OR_USER, URLS),
    calling("compat/perplexity/search", KEY_OR_USER, QUERY),
    calling("compat/openwebui/search", KEY_OR_USER, QUERY | {"count": 3}),
    calling("compat/openwebui/load", KEY_OR_USER, URLS),
    *provider_rows("api/", API_USER, API_USER),
    *provider_rows("api/works/<work>/", API_MEMBER, API_MANAGER),
    *provider_rows("api/admin/", API_ADMIN, API_ADMIN),
    Row("GET", "api/works", API_USER),
    Row("POST", "api/works", API_USER, 201, {"name": "Atlas"}),
    Row("GET", "api/works/<work>", API_MEMBER),
    Row("PATCH", "api/works/<work>", API_MANAGER, body={"failover": False}),
    Row("DELETE", "api/works/<work>", API_MANAGER, 204),
    Row("POST", "api/works/<work>/members", API_MANAGER, 201, {"username": "outsider"}),
    Row("DELETE", "api/works/<work>/members/<other_name>", API_MANAGER, 204),
    Row("GET", "api/works/<work>/runs", KEY_OR_MEMBER),
    Row("POST", "api/works/<work>/runs", KEY_OR_MEMBER, 202, {"queries": ["compost"]}),
    *(
        Row("GET", f"api/works/<work>/runs/<run>{part}", KEY_OR_MEMBER)
        for part in ("", "/pages", "/items.csv", "/items.json")
    ),
    Row("POST", "api/works/<work>/runs/<run>/cancel", (401, OK, 403, OK, 404, 404, 404)),
    Row("GET", "api/keys", API_USER),
    Row("POST", "api/keys", API_USER, 201, {"name": "Laptop"}),
    Row("POST", "api/keys", API_MEMBER, 201, {"name": "Laptop"} | IN_WORK),
    Row("DELETE", "api/keys/<key>", API_OWNER, 204),
    Row("GET", "api/usage", API_USER),
    Row("GET", "api/usage", API_MANAGER, query="workId=<work>"),
    Row("GET", "api/admin/usage", API_ADMIN),
    Row("GET", "api/admin/policy", API_ADMIN),
    Row("PATCH", "api/admin/policy", API_ADMIN, body={"failover": False}),
    Row("GET", "api/admin/budgets", API_ADMIN),
    Row("POST", "api/admin/budgets", API_ADMIN, 201, {"scope": "site", "period": "day", "limitUsd": 1}),
    Row("GET", "api/admin/budgets/<budget>", API_ADMIN),
    Row("PATCH", "api/admin/budgets/<budget>", API_ADMIN, body={"limitUsd": 2}),
    Row("DELETE", "api/admin/budgets/<budget>", API_ADMIN, 204),
]
PAGES = [
    Row("GET", "accounts/login/", ANYONE),
    Row("POST", "accounts/logout/", ANYONE, IN),
    *(Row("GET", route, USER) for route in ("", "settings/", "settings/password/", "works/")),
    calling("", USER, QUERY),
    Row("POST", "settings/", USER, body={"name": "Laptop"}),
    Row("POST", "settings/password/", USER),
    Row("GET", "settings/providers/<provider>/", USER),
    Row("POST", "settings/providers/<provider>/", USER, 302, {"default": "on"}),
    Row("POST", "settings/keys/<key>/revoke/", OWNER, 302),
    Row("POST", "works/", USER, 302, {"name": "Atlas"}),
    Row("GET", "works/<work>/", MEMBER),
    Row("POST", "works/<work>/", MANAGER, 302, {"name": "Renamed"}),
    Row("GET", "works/<work>/runs/", MEMBER),
    Row("POST", "works/<work>/runs/", MEMBER, 302, {"queries": "compost"}),
    *(Row("GET", f"works/<work>/runs/<run>/{part}", MEMBER) for part in ("", "items.csv", "items.json")),
    Row("POST", "works/<work>/runs/<run>/cancel/", MANAGER, 302),
    Row("GET", "works/<work>/delete/", MANAGER),
    Row("POST", "works/<work>/delete/", MANAGER, 302),
    Row("POST", "works/<work>/members/", MANAGER, 302, {"username": "outsider", "role": "member"}),
    Row("POST", "works/<work>/members/<other>/", MANAGER, 302, {"remove": ""}),
    Row("POST", "works/<work>/members/<member>/", MANAGER, 302, {"role": "manager"}),
    Row("GET", "works/<work>/providers/<provider>/", MEMBER),
    Row("POST", "works/<work>/providers/<provider>/", MANAGER, 302, {"default": "on"}),
    *(
        Row("GET", route, expected, query=f"whose={whose}")
        for route in ("usage/", "usage.csv")
        for whose, expected in (("", USER), ("<work>", OWNER), ("everyone", (IN, IN, *[404] * 4, OK)))
    ),
]
READ_ONLY = {"add": NOBODY, "change": NOBODY}
ADMIN_SITE = [
    *(
        Row("GET", f"admin/{page}", STAFF)
        for page in ("", "password_change/", "password_change/done/", "jsi18n/")
    ),
    Row("GET", "admin/login/", (OK, OK, OK, OK, OK, 302, 302)),
    Row("POST", "admin/logout/", (302, 302, 302, 302, 302, IN, IN)),
    Row("GET", "admin/autocomplete/", ADMIN, query="app_label=search&model_name=budget&field_name=user"),
    Row("GET", "admin/r/<other>/<other>/", STAFF, 404),
    Row("GET", "admin/<app>/", (IN, IN, IN, IN, IN, 404, OK)),
    Row("GET", "admin/<nothing>", STAFF, 404),
    Row("GET", "admin/search/adminproviderconfig/", ADMIN),
    Row("GET", "admin/search/adminproviderconfig/<provider>/change/", ADMIN),
    Row("POST", "admin/search/adminproviderconfig/<provider>/change/", ADMIN, 302, {"blocked": "on"}),
    Row("GET", "admin/search/adminproviderconfig/<uninstalled>/change/", ADMIN),
    Row("GET", "admin/search/adminproviderconfig/<uninstalled>/delete/", ADMIN),
    Row("POST", "admin/search/adminproviderconfig/<uninstalled>/delete/", ADMIN, 302, {"post": "yes"}),
    Row("GET", "admin/search/policy/", ADMIN),
    Row("POST", "admin/search/policy/", ADMIN, 302, {"blockedDomains": "example.com"}),
    *(Row(method, "admin/auth/user/<other>/password/", ADMIN) for method in ("GET", "POST")),
    *model_rows("auth/user", "other"),
    *model_rows("auth/group", "group"),
    *model_rows("search/work", "work"),
    *model_rows("search/budget", "budget"),
    *model_rows("search/userproviderconfig", "user_override", saved=302),
    *model_rows("search/workproviderconfig", "work_override", saved=302),
    *model_rows("search/apikey", "key", **READ_ONLY),
    *model_rows("discovery/run", "run", **READ_ONLY),
    *model_rows("axes/accessattempt", "lockout", **READ_ONLY),
    *model_rows("search/usagerecord", "record", delete=NOBODY, **READ_ONLY),
    *model_rows("auditlog/logentry", "entry", delete=NOBODY, **READ_ONLY),
]
TABLE = API + PAGES + ADMIN_SITE


def shape(route):
    return re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>", "<>", route).replace("^", "").replace("$", "")


def routes(patterns, prefix=""):
    """Each route, with its methods where the view declares them."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            methods = set(getattr(pattern.callback, "actions", ())) - {"head"}
            yield from ((method and method.upper(), shape(route)) for method in methods or [None])


def test_the_table_has_every_route():
    covered = {(method, shape(row.route)) for row in TABLE for method in (row.method, None)}
    assert [route for route in routes(get_resolver().url_patterns) if route not in covered] == []


@pytest.fixture
def people(user, teammate, outsider, admin):
    staff = User.objects.create_user("staff", is_staff=True)
    return {"member": teammate, "manager": user, "outsider": outsider, "staff": staff, "admin": admin}


@pytest.fixture
def names(people, user, teammate, work, environment):
    environment("tavily")
    seed(users=1, works=0, records=1)
    other = work.memberships.create(user=User.objects.get(username="user0")).user
    key, key_text = ApiKey.issue(user, "The manager's")
    return {
        "app": "search",
        "budget": Budget.objects.create(scope="site", limit_usd=100).pk,
        "entry": LogEntry.objects.first().pk,
        "group": Group.objects.create(name="Readers").pk,
        "key": key.pk,
        "key_text": key_text,
        "lockout": AccessAttempt.objects.create(username="guess", failures_since_start=1).pk,
        "member": teammate.pk,
        "nothing": "no/such/page",
        "other": other.pk,
        "other_name": other.username,
        "provider": "tavily",
        "record": UsageRecord.objects.get().pk,
        "refresh": RefreshToken.for_user(user),
        "run": work.runs.create(starter=user, max_queries=1, max_pages=1).pk,
        "uninstalled": AdminProviderConfig.objects.create(provider="gone").pk,
        "user_override": UserProviderConfig.objects.get().pk,
        "work": work.pk,
        "work_override": WorkProviderConfig.objects.create(work=work, provider="exa").pk,
    }


@pytest.mark.parametrize("row", TABLE, ids=lambda row: f"{row.method} /{row.route}")
def test_each_caller_gets_what_the_table_says(row, people, names):
    def filled(text):
        return re.sub(r"<(\w+)>", lambda match: str(names[match[1]]), text)

    def outcome(caller):
        person = people.get(caller)
        token = AccessToken.for_user(person) if person else names["key_text"] if caller == "key" else None
        client = Client(headers={"Authorization": f"Bearer {token}"} if token else {})
        if person:
            client.force_login(person)
        path, body = filled(f"/{row.route}?{row.query}"), filled(json.dumps(row.body or {}))
        if row.method == "POST" and row not in API:
            response = client.post(path, json.loads(body))
        else:
            response = client.generic(row.method, path, body if row.body else "", "application/json")
        return IN if "/login/" in response.get("Location", "") else response.status_code

    outcomes = {}
    for caller in CALLERS:
        # Each caller finds things as they were. Usage is written on a connection of its own, though.
        with nullcontext() if row.calls_provider else transaction.atomic():
            outcomes[caller] = outcome(caller)
            if not row.calls_provider:
                transaction.set_rollback(True)
    expected = [row.success if status == OK else status for status in row.expected]
    assert outcomes == dict(zip(CALLERS, expected, strict=True))

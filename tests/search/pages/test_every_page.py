"""What holds for all pages, the admin site's included."""

import pytest
from django.contrib import admin as admin_site
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from benchmarks.seed import seed
from search import works
from search.models import ApiKey, Budget, Work, WorkProviderConfig
from tests.search.pages.tab import Tab, count_queries

LISTS = [
    "/",
    "/settings/",
    "/works/",
    "/works/{work}/",
    "/usage/",
    "/usage/?whose=everyone",
    "/usage.csv",
] + [
    reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    for model in admin_site.site._registry
]
OTHERS = [
    "/accounts/login/",
    "/settings/password/",
    "/settings/providers/brave/",
    "/no-such-page/",
    "/admin/",
    "/admin/search/adminproviderconfig/brave/change/",
    "/admin/search/budget/add/",
    "/admin/search/work/{work}/change/",
]


@pytest.fixture
def busy(admin, work, environment):
    """Each call adds more of everything that a page lists."""
    environment("tavily", "brave")
    works.set_member(work, {"username": "admin", "role": "manager"})

    def add(count):
        for _ in range(count):
            member = User.objects.create_user(f"member{User.objects.count()}")
            works.set_member(work, {"username": member.username})
            other = works.create_work(admin, {"name": "Other"})
            key, _ = ApiKey.issue(admin, "Key", other)
            Budget.objects.create(scope="key", api_key=key, limit_usd=1)
            Budget.objects.create(scope="user", user=member, limit_usd=1)
            WorkProviderConfig.objects.create(work=other, provider="exa")

    return add


def test_lists_take_as_many_queries_with_many_rows_as_with_few(admin, work, busy):
    def counts():
        return {path: count_queries(admin, path.format(work=work.pk)) for path in LISTS}

    seed(users=1, works=1, records=1)
    User.objects.filter(username="user0").update(username="first")
    busy(1)
    few = counts()
    seed(users=30, works=10, records=200)
    busy(5)
    assert Work.objects.count() == 18
    assert counts() == few
    assert max(few.values()) <= 15


def test_no_page_has_inline_code_or_loads_from_another_host(admin, work, busy):
    seed(users=3, works=1, records=50)
    busy(1)
    for path in set(LISTS + OTHERS) - {"/usage.csv"}:
        tab = Tab.open(admin, path.format(work=work.pk))
        policy = tab.response["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        for tag, attributes in tab.tags:
            assert tag != "style", path
            assert not [name for name in attributes if name == "style" or name.startswith("on")], path
            if tag in ("script", "link", "img"):
                assert tab.client.get(attributes.get("src") or attributes["href"]).status_code == 200, path


def test_every_field_has_a_label(admin, work, busy):
    for path in [path for path in LISTS + OTHERS if not path.startswith("/admin/")]:
        tags = Tab.open(admin, path.format(work=work.pk)).tags
        labelled = {attributes.get("for") for tag, attributes in tags if tag == "label"}
        fields = [
            a for tag, a in tags if tag in ("input", "select", "textarea") and a.get("type") != "hidden"
        ]
        assert {field["id"] for field in fields} <= labelled, path


def test_a_form_without_its_csrf_token_is_refused_with_an_explanation(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    tab = Tab(client, client.post("/works/", {"name": "Forged"}))
    assert tab.status == 403
    assert "reload the page" in tab.text
    assert not Work.objects.exists()


def test_an_unexpected_fault_gets_a_page_that_reveals_nothing(user, monkeypatch):
    monkeypatch.setattr("search.doors.pages.usage.report", lambda *_: {}["private detail"])
    tab = Tab.open(user, "/usage/", raise_request_exception=False)
    assert tab.status == 500
    assert "Something went wrong on the server" in tab.text
    assert "private detail" not in tab.html

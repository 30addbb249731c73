from auditlog.models import LogEntry
from django.contrib.auth.models import Group

from search.models import ApiKey, Budget, UserProviderConfig
from tests.search.pages.tab import Tab

TRAIL = "/admin/auditlog/logentry/"
KEY = "a-secret-vendor-key"


def test_changes_through_the_api_the_pages_and_the_admin_name_who_made_them(admin, api, teammate):
    api.patch("/api/providers/brave", {"enabled": True})
    Tab.open(teammate, "/settings/providers/exa/").press("Save", {"enabled": "off"})
    Tab.open(admin, "/admin/search/policy/").press("Save", {"failover": False})
    text = Tab.open(admin, TRAIL).text
    assert "owner update user override: Brave Search for owner enabled" in text
    assert "teammate update user override: Exa.ai for teammate enabled" in text
    assert "admin update policy: Policy failover" in text


def test_the_address_is_the_connections_not_a_claimed_one(api):
    api.request("POST", "/api/works", {"name": "Atlas"}, headers={"X-Forwarded-For": "203.0.113.9"})
    assert LogEntry.objects.latest().remote_addr == "127.0.0.1"


def test_a_change_outside_a_request_is_not_put_on_the_last_caller(admin, api):
    api.get("/api/works")
    Group.objects.create(name="Scripted")
    assert "The command line create group: Scripted" in Tab.open(admin, TRAIL).text


def test_secrets_show_as_changed_and_never_as_values(admin, user, api):
    api.patch("/api/providers/brave", {"settings": {"apiKey": KEY}})
    key = api.post("/api/keys", {"name": "Laptop"}).json()["key"]
    user.set_password("another-long-password")
    user.save()
    secrets = [
        KEY,
        key,
        user.password[-16:],
        ApiKey.digest_of(key),
        UserProviderConfig.objects.get().encrypted_secrets,
    ]
    user.groups.add(Group.objects.create(name="Readers"))
    pages = " ".join(Tab.open(admin, f"{TRAIL}{entry.pk}/change/").text for entry in LogEntry.objects.all())
    assert 'secrets saved at {} {"apiKey"' in pages
    assert "password (hidden) (hidden)" in pages
    assert "groups Readers" in pages
    user.delete()
    stored = str(list(LogEntry.objects.values()))
    assert not [secret for secret in secrets if secret in stored]


def test_the_trail_keeps_the_name_of_a_deleted_user(admin, user, api):
    api.post("/api/works", {"name": "<i>Atlas</i>"})
    user.delete()
    assert "owner create work: <i>Atlas</i>" in Tab.open(admin, f"{TRAIL}?q=owner").text


def test_an_entry_shows_no_absent_values_and_replaces_djangos_history(admin):
    budget = Budget.objects.create(scope="site", limit_usd=1)
    entry = LogEntry.objects.get_for_object(budget).get()
    text = Tab.open(admin, f"/admin/auditlog/logentry/{entry.pk}/change/").text
    assert "period – month scope – site" in text
    assert "None" not in text
    assert "History" not in Tab.open(admin, f"/admin/search/budget/{budget.pk}/change/").text

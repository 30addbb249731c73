from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework_simplejwt.tokens import AccessToken

from search.models import ApiKey
from tests.search.support import Api

AVAILABILITY = "/api/search/check-availability"


def sign_in(password=Api.PASSWORD, username="owner", **options):
    return Api().request("POST", "/api/auth/token", {"username": username, "password": password}, **options)


def refresh(token):
    return Api().post("/api/auth/token/refresh", {"refresh": token})


def test_a_password_gives_tokens_that_work_and_refresh(user):
    tokens = sign_in().json()
    assert Api(tokens["access"]).get(AVAILABILITY).status_code == 200
    assert Api(refresh(tokens["refresh"]).json()["access"]).get(AVAILABILITY).status_code == 200
    assert Api(tokens["refresh"]).get(AVAILABILITY).status_code == 401
    assert refresh(tokens["access"]).status_code == 401


def test_five_wrong_passwords_lock_that_name_from_that_address(user, teammate):
    assert [sign_in("wrong").status_code for _ in range(5)] == [401, 401, 401, 401, 429]
    locked = sign_in()
    assert (locked.json()["code"], locked["Retry-After"]) == ("rate_limited", "900")
    assert sign_in(HTTP_X_FORWARDED_FOR="127.0.0.9").status_code == 429
    assert sign_in(REMOTE_ADDR="127.0.0.2").status_code == 200
    assert sign_in(username="teammate").status_code == 200


def test_a_right_password_resets_the_count(user):
    for _ in range(2):
        assert [sign_in("wrong").status_code for _ in range(4)] == [401] * 4
        assert sign_in().status_code == 200


def test_an_expired_token_says_so(user):
    token = AccessToken.for_user(user)
    token.set_exp(lifetime=-timedelta(seconds=1))
    assert Api(str(token)).get(AVAILABILITY).json()["message"] == "This token has expired."


@pytest.mark.parametrize("token", ["nonsense", "a.b.c", "sy_unknown", "sy_ünï", "é" * 5000], ids=len)
def test_nonsense_is_unauthenticated(token):
    response = Api(token).get(AVAILABILITY)
    assert (response.status_code, response.json()["code"]) == (401, "unauthenticated")


def change_password(user):
    user.set_password("another-long-password")
    user.save()


def deactivate(user):
    user.is_active = False
    user.save()


@pytest.mark.parametrize("change", [change_password, deactivate, lambda user: user.delete()])
def test_tokens_end_with_the_very_next_request(user, change):
    tokens = sign_in().json()
    assert Api(tokens["access"]).get(AVAILABILITY).status_code == 200
    change(user)
    assert Api(tokens["access"]).get(AVAILABILITY).status_code == 401
    assert refresh(tokens["refresh"]).json()["code"] == "unauthenticated"


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(api):
    made = api.post("/api/keys", {"name": "Laptop"}).json()
    assert made["key"] not in api.get("/api/keys").text + str(list(ApiKey.objects.values()))
    assert Api(made["key"]).get(AVAILABILITY).status_code == 200
    assert api.delete(f"/api/keys/{made['id']}").status_code == 204
    assert Api(made["key"]).get(AVAILABILITY).status_code == 401


def test_nobody_revokes_anothers_key(user, outsider):
    assert Api.signed_in(outsider).delete(f"/api/keys/{Api.with_key(user).key_id}").status_code == 404


def test_a_key_expires(api, monkeypatch):
    now = timezone.now()
    assert (
        api.post("/api/keys", {"name": "Old", "expiresAt": "2020-01-01"}).json()["code"] == "invalid_request"
    )
    key = api.post("/api/keys", {"name": "Short", "expiresAt": (now + timedelta(hours=1)).isoformat()}).json()
    assert Api(key["key"]).get(AVAILABILITY).status_code == 200
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=2))
    assert Api(key["key"]).get(AVAILABILITY).json()["message"] == "This API key has expired."


def test_a_key_bound_to_a_work_searches_there_and_stops_when_its_owner_leaves(api, teammate, work, sim):
    api.patch(f"/api/works/{work.pk}/providers/brave", {"settings": {"apiKey": "sim-work"}})
    other = Api.signed_in(teammate).post("/api/works", {"name": "Other"}).json()["id"]
    bound = Api.with_key(teammate, work)
    assert bound.search()["providerId"] == "brave"
    assert bound.search(workId=other)["code"] == "forbidden"
    api.delete(f"/api/works/{work.pk}/members/teammate")
    assert bound.search()["code"] == "unauthenticated"
    api.post(f"/api/works/{work.pk}/members", {"username": "teammate"})
    assert bound.search()["code"] == "unauthenticated"

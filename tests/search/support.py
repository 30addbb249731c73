import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from django.conf import settings
from django.test import Client
from rest_framework_simplejwt.tokens import AccessToken

from search.models import ApiKey
from search.spend.ledger import release_connection
from search.state import store


class Api:
    """The REST API as one caller sees it."""

    PASSWORD = "a-long-test-password"

    def __init__(self, token=None):
        self.token = token
        self.client = Client(headers={"Authorization": f"Bearer {token}"} if token else {})

    @classmethod
    def signed_in(cls, user):
        return cls(str(AccessToken.for_user(user)))

    @classmethod
    def with_key(cls, user, work=None):
        row, key = ApiKey.issue(user, "Test key", work)
        api = cls(key)
        api.key_id = str(row.pk)
        return api

    def request(self, method, path, body=None, **options):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.client.generic(method, path, data, "application/json", **options)

    def get(self, path, **query):
        return self.client.get(path, query)

    def post(self, path, body=None):
        return self.request("POST", path, body)

    def patch(self, path, body):
        return self.request("PATCH", path, body)

    def delete(self, path):
        return self.request("DELETE", path)

    def search(self, query="compost bins", **options):
        """The reply's JSON, whether a success or an error."""
        return self.post("/api/search/", {"query": query, **options}).json()


def wipe_shared_state():
    if settings.REDIS_URL:
        import redis

        with redis.Redis.from_url(settings.REDIS_URL) as client:
            client.flushdb()
    else:
        store().version()  # Makes the file if it is not there yet.
        with closing(sqlite3.connect(settings.STATE_FILE, timeout=30)) as connection:
            connection.executescript("DELETE FROM state; DELETE FROM replies")
        store().close()  # Or it would remember what it has read.


def at_once(count, work):
    def run(_):
        try:
            return work()
        finally:
            release_connection()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))

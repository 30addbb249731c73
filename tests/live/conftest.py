"""Tests in this folder start real servers."""

import itertools
import os
import uuid
from urllib.parse import urlsplit

import pytest
from django.conf import settings

from tests.server import Server


@pytest.fixture
def storage():
    """Variables for empty storage: PostgreSQL and Redis where the suite runs on those, else none."""
    url = os.environ.get("TEST_DATABASE_URL")
    if not url:
        yield {}
        return
    import psycopg
    import redis

    name = f"live_{uuid.uuid4().hex}"
    with redis.Redis.from_url(settings.SERVERS_REDIS_URL) as client:
        client.flushdb()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield {
            "DATABASE_URL": urlsplit(url)._replace(path=f"/{name}").geturl(),
            "REDIS_URL": settings.SERVERS_REDIS_URL,
            "SECRET_KEY": settings.SECRET_KEY,
            "SEARCHYARD_ENCRYPTION_KEYS": settings.ENCRYPTION_KEYS[0],
        }
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def serve(tmp_path, sim, storage):
    """serve("tavily", "brave", workers=2, SOME_VARIABLE="1") starts a server with those providers' keys."""
    servers = []
    numbers = itertools.count()

    def start(*providers, workers=1, worker=False, arguments=(), **variables):
        arguments = arguments if worker else [*arguments, "--no-worker"]
        env = sim.base_urls() | (sim.env(*providers) if providers else {}) | storage | variables
        servers.append(
            Server(tmp_path / f"server-{next(numbers)}", env, workers=workers, arguments=arguments)
        )
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()

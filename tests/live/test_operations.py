"""The procedures of docs/operations.md."""

import json
import shutil
import subprocess

import pytest
import requests
from cryptography.fernet import Fernet

from tests.live.load import add_budget, usage_total
from tests.live.services import Postgres, postgres_program
from tests.server import ADMIN_PASSWORD, Server, free_port, wait_until

HTTPS = {"SEARCHYARD_HTTPS": "true", "SEARCHYARD_TRUSTED_PROXIES": "1", "ALLOWED_HOSTS": "search.example.com"}


@pytest.fixture
def on_sqlite(tmp_path, sim):
    with Server(tmp_path / "sqlite", sim.base_urls()) as server:
        yield server


@pytest.fixture
def postgres_storage(storage):
    return storage or pytest.skip("Needs PostgreSQL and Redis: see tests/live/services.py")


def put_to_use(server):
    """A stored secret, a budget, a work, and usage by the admin and by a user who is gone."""
    token = server.token()
    server.request("PATCH", "/api/admin/providers/tavily", {"settings": {"apiKey": "sim-stored"}}, token)
    server.request("POST", "/api/works", {"name": "Größe", "blockedDomains": ["spam.example"]}, token)
    add_budget(server, 0.024)
    assert server.search().ok
    assert server.search(token=server.add_user("gone")).ok
    server.manage("shell", "-c", "User.objects.get(username='gone').delete()").check_returncode()
    return token


def everything(server, token):
    paths = ("works", "keys", "admin/budgets", "admin/providers", "admin/usage?groupBy=day,user,keyId")
    return [server.request("GET", f"/api/{path}", token=token).json() for path in paths]


def assert_has_one_search_left(server, key, sim):
    assert [server.search(query, key).status_code for query in ("one", "two")] == [200, 429]
    assert sim.calls()[-1].key == "sim-stored"


def test_a_backup_of_a_running_server_restores_everything_with_its_keys(on_sqlite, tmp_path, sim):
    token, key = put_to_use(on_sqlite), on_sqlite.key
    before = everything(on_sqlite, token)
    on_sqlite.manage("backup", tmp_path / "backup").check_returncode()
    assert "exists" in on_sqlite.manage("backup", tmp_path / "backup").stderr
    on_sqlite.kill()
    shutil.rmtree(on_sqlite.data_dir)
    shutil.copytree(tmp_path / "backup", on_sqlite.data_dir)
    assert everything(on_sqlite.start(), token) == before
    assert_has_one_search_left(on_sqlite, key, sim)


def test_pg_dump_restores_everything(postgres_storage, serve, sim):
    server = serve()
    token = put_to_use(server)
    before = everything(server, token)
    dump = subprocess.check_output(
        [postgres_program("pg_dump"), "--format=custom", server.env["DATABASE_URL"]]
    )
    server.kill()
    with Postgres() as new:
        subprocess.run([postgres_program("pg_restore"), "--dbname", new.url], input=dump, check=True)
        server.env["DATABASE_URL"] = new.url
        assert everything(server.start(), token) == before
        assert_has_one_search_left(server, server.key, sim)


def test_rotation_and_the_refusal_to_start_or_back_up_on_a_wrong_key(on_sqlite, sim):
    put_to_use(on_sqlite)
    on_sqlite.kill()
    old, new = (on_sqlite.data_dir / "encryption_key").read_text(), Fernet.generate_key().decode()
    assert "encrypted with another key" in on_sqlite.manage("serve", SEARCHYARD_ENCRYPTION_KEYS=new).stderr
    on_sqlite.manage("rotate_secrets", SEARCHYARD_ENCRYPTION_KEYS=f"{new},{old}").check_returncode()
    with_stale_key = on_sqlite.manage("backup", "backup")
    assert "encrypted with another key" in with_stale_key.stderr
    assert not (on_sqlite.folder / "backup").exists()
    on_sqlite.env["SEARCHYARD_ENCRYPTION_KEYS"] = new
    assert_has_one_search_left(on_sqlite.start(), on_sqlite.key, sim)


def test_moving_to_postgresql_keeps_every_row_and_reuses_no_id(postgres_storage, on_sqlite, sim):
    token = put_to_use(on_sqlite)
    before = everything(on_sqlite, token)
    on_sqlite.stop()
    rows = on_sqlite.manage("dumpdata").stdout
    file = on_sqlite.data_dir / "searchyard.sqlite3"
    assert "another key" in on_sqlite.manage("import_sqlite", file, **postgres_storage).stderr
    on_sqlite.env |= postgres_storage | {
        "SECRET_KEY": (on_sqlite.data_dir / "secret_key").read_text(),
        "SEARCHYARD_ENCRYPTION_KEYS": (on_sqlite.data_dir / "encryption_key").read_text(),
    }
    on_sqlite.manage("import_sqlite", file).check_returncode()
    assert json.loads(on_sqlite.manage("dumpdata").stdout) == json.loads(rows)
    assert "already has users" in on_sqlite.manage("import_sqlite", file).stderr
    moved = on_sqlite.start()
    assert everything(moved, token) == before
    assert moved.request("GET", "/api/usage", token=moved.add_user("new")).json()["rows"] == []
    assert_has_one_search_left(moved, moved.key, sim)
    assert usage_total(moved)["calls"] == 3


def test_two_servers_can_set_up_one_sqlite_folder_at_once(tmp_path, sim):
    servers = [Server(tmp_path, sim.env("tavily")).launch() for _ in range(2)]
    try:
        assert all(wait_until(server.is_up, 90) and server.search().ok for server in servers)
        assert servers[0].output.count("Sign in as admin") == 1
    finally:
        for server in servers:
            server.kill()


def test_a_bad_outside_database_is_a_clear_error(tmp_path):
    nowhere = f"postgres://searchyard:hunter2@127.0.0.1:{free_port()}/searchyard"
    server = Server(tmp_path, {"DATABASE_URL": nowhere})
    without_secrets = server.manage("serve").stderr
    assert "set SECRET_KEY and SEARCHYARD_ENCRYPTION_KEYS" in without_secrets
    unreachable = server.manage(
        "serve", SECRET_KEY="s" * 50, SEARCHYARD_ENCRYPTION_KEYS=Fernet.generate_key()
    ).stderr
    assert "The database cannot be used" in unreachable
    assert "Without REDIS_URL" in unreachable
    assert not any(text in without_secrets + unreachable for text in ("Traceback", "hunter2"))


def test_the_documented_https_set_up_is_clean_and_believes_only_its_own_proxy(serve):
    server = serve(**HTTPS)
    assert server.manage("check", "--deploy", "--fail-level", "WARNING").returncode == 0
    host = {"Host": "search.example.com"}
    plain = requests.get(f"{server.url}/accounts/login/", headers=host, allow_redirects=False)
    assert plain.headers["Location"] == "https://search.example.com/accounts/login/"

    def sign_in(password, forwarded_for):
        headers = host | {"X-Forwarded-Proto": "https", "X-Forwarded-For": forwarded_for}
        body = {"username": "admin", "password": password}
        return requests.post(
            f"{server.url}/api/auth/token", json=body, headers=headers, allow_redirects=False
        )

    for claimed in range(5):
        sign_in("wrong", f"127.0.1.{claimed}, 127.0.0.2")
    assert sign_in(ADMIN_PASSWORD, "127.0.0.2").status_code == 429
    assert sign_in(ADMIN_PASSWORD, "127.0.0.3").status_code == 200

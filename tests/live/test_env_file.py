import base64
import json

import pytest

from tests.server import Server


@pytest.mark.parametrize(
    "content",
    [
        "PLUGIN_BRAVE_API_KEY=sim-a#$1\nPLUGIN_BRAVE_MAX_RESULTS=3",
        "\ufeffPLUGIN_BRAVE_API_KEY = sim-a#$1  # Ours\r\n\r\n  export PLUGIN_BRAVE_MAX_RESULTS='3'\r\n",
    ],
    ids=["clean", "as saved on Windows"],
)
def test_a_command_reads_the_env_file_as_people_save_it_and_needs_no_earlier_serve(tmp_path, sim, content):
    (tmp_path / ".env").write_bytes(content.encode())
    done = Server(tmp_path, sim.base_urls()).manage("search", "bins", "--json")
    assert len(json.loads(done.stdout)["results"]) == 3
    assert [call.key for call in sim.calls()] == ["sim-a#$1"]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"SEARCHYARD_SEARCHES_PER_MINUTE=many", "SEARCHYARD_SEARCHES_PER_MINUTE must be a whole number"),
        (b"SEARCHYARD_ENCRYPTION_KEYS=secret", "must hold Fernet keys"),
        (b"SEARCHYARD_LOG_LEVEL=loud", "SEARCHYARD_LOG_LEVEL must be one of"),
        (b"DATABASE_URL=sqlite://data.sqlite3", "sqlite:/// and a file's path"),
        (b"DATABASE_URL=sqlite:///no/such/folder/data.sqlite3", "Cannot create no/such/folder"),
        (b"DATABASE_URL=//me:hunter2@127.0.0.1/db", "must start with postgres://"),
        (b"DATABASE_URL=postgres://me:hunter2/x@127.0.0.1/db", "Percent-encode"),
        (b"DATABASE_URL=postgres://me:1/hunter2@127.0.0.1/db", "Percent-encode"),
        (b"REDIS_URL=redis://:hunter2/x@127.0.0.1", "Percent-encode"),
        ("DEBUG=false".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_without_a_stack_or_a_password(tmp_path, content, says):
    (tmp_path / ".env").write_bytes(content)
    done = Server(tmp_path, {}).manage("apikey", "admin")
    assert (done.returncode, says in done.stderr) == (1, True)
    assert not any(text in done.stderr for text in ("Traceback", "hunter2"))


def test_an_env_file_that_is_named_but_missing_is_an_error(tmp_path):
    done = Server(tmp_path, {"SEARCHYARD_ENV_FILE": "production.env"}).manage("check")
    assert (done.returncode, "Cannot read production.env" in done.stderr) == (1, True)


def test_an_encryption_key_is_taken_as_openssl_prints_it(tmp_path):
    key = base64.b64encode(b"\xfb\xff" * 16).decode()  # With + and /
    assert Server(tmp_path, {"SEARCHYARD_ENCRYPTION_KEYS": key}).manage("check").returncode == 0


def test_a_sqlite_file_outside_the_data_folder_is_private_too(tmp_path):
    Server(tmp_path, {"DATABASE_URL": "sqlite:///own.sqlite3"}).manage("apikey", "admin").check_returncode()
    assert (tmp_path / "own.sqlite3").stat().st_mode & 0o077 == 0

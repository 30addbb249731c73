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
        ("DEBUG=false".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_without_a_stack(tmp_path, content, says):
    (tmp_path / ".env").write_bytes(content)
    done = Server(tmp_path, {}).manage("serve")
    assert (done.returncode, says in done.stderr, "Traceback" in done.stderr) == (1, True, False)

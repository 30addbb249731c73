"""The shared store, whichever the suite runs on."""

import subprocess
import sys
import time

from django.conf import settings

from search.state import store


def test_keys_expire():
    store().set("key", b"value", 0.2)
    store().cache("reply", b"value", 0.2)
    store().increment("count", 5, 0.2)
    store().get("key")  # What was read before expires too.
    time.sleep(0.3)
    assert (store().get("key"), store().cached("reply")) == (None, None)
    assert store().swap("key", None, b"new", 60)
    assert store().increment("count", 1, 60)[0] == 1


def test_a_swap_takes_only_what_it_expects():
    steps = [(b"a", b"b"), (None, b"a"), (None, b"b"), (b"b", b"c"), (b"a", b"c")]
    assert [store().swap("key", old, new, 60) for old, new in steps] == [False, True, False, False, True]
    assert store().get("key") == b"c"


def test_an_increment_does_not_put_off_the_expiry():
    store().increment("count", 1, 10)
    count, seconds_left = store().increment("count", 1, 1000)
    assert (count, seconds_left <= 10) == (2, True)


def test_a_read_sees_at_once_what_another_worker_wrote():
    other = store.__wrapped__()
    assert store().get("key") is None
    other.set("key", b"a", 60)
    assert store().get("key") == b"a"
    other.swap("key", b"a", b"b", 60)
    assert store().get_many("key", "absent") == [b"b"]
    other.delete("key")
    assert store().get("key") is None
    other.close()


def test_processes_lose_no_increment():
    code = "from search.state import store\nfor _ in range(300): store().increment('count', 1, 60)"
    env = {"DJANGO_SETTINGS_MODULE": "config.settings", "SEARCHYARD_ENV_FILE": "/dev/null"}
    env |= {"SEARCHYARD_DATA_DIR": str(settings.DATA_DIR), "REDIS_URL": settings.REDIS_URL}
    for process in [
        subprocess.Popen([sys.executable, "-c", code], cwd=settings.BASE_DIR, env=env) for _ in range(3)
    ]:
        assert process.wait() == 0
    assert store().increment("count", 0, 60)[0] == 900


def test_the_cache_keeps_the_newest_replies_that_fit_its_size(settings):
    settings.CACHE_BYTES = 10_000
    small = store.__wrapped__()
    for number in range(100):
        small.cache(f"reply {number}", b"x" * 1000, 60)
    assert [number for number in range(100) if small.cached(f"reply {number}")] == list(range(90, 100))
    small.close()

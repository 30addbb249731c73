"""Tests in this folder run the application in process, with every provider's address at the simulator."""

import pytest
from django.contrib.auth.models import User

from search import works
from search.spend import ledger, usage
from search.state import store
from tests.search.support import Api, wipe_shared_state


@pytest.fixture(scope="session", autouse=True)
def _close_ledger(django_db_setup):
    yield
    ledger.close()


@pytest.fixture(autouse=True)
def _isolated(transactional_db, sim, monkeypatch):
    # Transactional, because searches run on several threads and changes are announced on commit.
    for name, value in sim.base_urls().items():
        monkeypatch.setenv(name, value)
    wipe_shared_state()
    yield
    usage.flush_cache_hits()


@pytest.fixture
def environment(sim, monkeypatch):
    """environment("tavily", "brave", PLUGIN_BRAVE_MAX_RESULTS="3") sets those providers' keys, and more."""

    def set_variables(*providers, **variables):
        for name, value in ((sim.env(*providers) if providers else {}) | variables).items():
            monkeypatch.setenv(name, value)
        store().end_version()

    return set_variables


@pytest.fixture
def user():
    return User.objects.create_user("owner", password=Api.PASSWORD)


@pytest.fixture
def teammate():
    return User.objects.create_user("teammate", password=Api.PASSWORD)


@pytest.fixture
def outsider():
    return User.objects.create_user("outsider", password=Api.PASSWORD)


@pytest.fixture
def admin():
    return User.objects.create_superuser("admin", password=Api.PASSWORD)


@pytest.fixture
def work(user, teammate):
    """Managed by `user`, with `teammate` as a member."""
    work = works.create_work(user, {"name": "Research"})
    works.set_member(work, {"username": teammate.username})
    return work


@pytest.fixture
def api(user):
    return Api.signed_in(user)


@pytest.fixture
def admin_api(admin):
    return Api.signed_in(admin)

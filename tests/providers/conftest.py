import pytest
import responses

from providers.vendors import brightdata

from .mock import MockVendor

pytest.register_assert_rewrite("tests.providers.suite")


@pytest.fixture
def vendor():
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        yield MockVendor(mock)


@pytest.fixture(autouse=True)
def no_remembered_zones():
    brightdata._zones_of_account.clear()
